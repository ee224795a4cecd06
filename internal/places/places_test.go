package places

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachMemoryForgetsOnlyItsOwn(t *testing.T) {
	dir := t.TempDir()
	own, other := For(dir, "", ""), For(dir, "", "acme")
	for _, b := range []Book{own, other} {
		check(t, b.KeepCheckout(Checkout{Project: "shop", Home: "/shop"}, nil))
		check(t, b.KeepSession("s1", Session{Project: "shop"}))
		check(t, b.KeepSession("s2", Session{Project: "bank"}))
	}
	check(t, For(dir, "", "default").Forget([]string{"shop"}))
	if got := own.Projects(); !slices.Equal(got, []string{"bank"}) || len(other.Projects()) != 3 || len(own.Checkouts()) != 1 {
		t.Errorf("%q and %q are left", got, other.Projects())
	}
}

func TestTheOldestSessionsMakeRoom(t *testing.T) {
	b := For(t.TempDir(), "", "")
	check(t, b.KeepSession("old", Session{Project: "shop"}))
	check(t, os.Chtimes(b.path(sessionsDir, "old"), time.Time{}, time.Now().Add(-time.Hour)))
	for i := range maxFiles - 1 {
		check(t, os.WriteFile(b.path(sessionsDir, fmt.Sprint(i)), nil, 0o600))
	}
	check(t, b.KeepSession("new", Session{Project: "shop"}))
	_, hasOld := b.Session("old")
	_, hasNew := b.Session("new")
	if files := len(b.files(sessionsDir, "")); hasOld || !hasNew || files > maxFiles {
		t.Errorf("there are %d files; the old is kept: %t, the new: %t", files, hasOld, hasNew)
	}
}
