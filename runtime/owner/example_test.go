package owner_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// The two connections could be in different processes. The first owns the directory,
// and the second takes it over when the first has gone.
func ExampleConnect() {
	dir, err := os.MkdirTemp("", "memory")
	check(err)
	defer os.RemoveAll(dir)
	ctx, config := context.Background(), owner.Config{Store: runtime.Options{Dir: dir, Lazy: true}}

	first, err := owner.Connect(ctx, config)
	check(err)
	second, err := owner.Connect(ctx, config)
	check(err)
	defer second.Close()

	note, err := second.Remember(ctx, runtime.RememberRequest{Text: "We deploy on Tuesdays."})
	check(err)
	check(first.Close())
	stored, err := second.Event(ctx, "", note.ID)
	check(err)
	fmt.Println(stored.Type)
	// Output: prime.node.created
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
