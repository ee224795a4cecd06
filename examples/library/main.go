// Command library keeps an agent's memory in a directory, with no daemon and no
// model. Each run adds a note, and recalls from all of them.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/memrt/memrt/runtime"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: library NOTE QUESTION")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, note, question string) (err error) {
	store, err := runtime.Open(ctx, runtime.Options{Dir: "memory", Lazy: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()

	if _, err := store.Remember(ctx, runtime.RememberRequest{Text: note}); err != nil {
		return err
	}
	// The first run on a machine compiles the plugins.
	recalled, err := store.Recall(ctx, runtime.RecallRequest{Query: question, Wait: 2 * time.Minute})
	if err != nil {
		return err
	}
	if keywords := recalled.Arms["bm25"]; keywords.Status != runtime.OK {
		log.Printf("the answer is %s: %s", keywords.Status, keywords.Reason)
	}
	for _, hit := range recalled.Hits {
		fmt.Printf("%d: %s\n", hit.Offset, hit.Text)
	}
	return nil
}
