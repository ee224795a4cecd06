package claims

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
)

func fold(l *Ledger, e event.Event) error {
	switch e.Type {
	case event.TypeAuthoritySet:
		var a rules.Authority
		if err := json.Unmarshal(e.Payload, &a); err != nil {
			return err
		}
		return l.SetAuthority(a)
	case event.TypeMessageRecorded:
		return nil
	}
	read := rules.Event{Link: rules.Link{Type: e.Type, EntityID: e.EntityID}, ID: e.ID, Offset: e.Offset}
	read.Stamp = rules.Stamp{Standing: string(e.Standing()), Source: e.Stamp.Source}
	err := errors.Join(json.Unmarshal(e.Payload, &read), json.Unmarshal(e.Metadata, &read))
	l.Fold(&read)
	return err
}

func TestTheLedgerFollowsTheModel(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		var l Ledger
		var m plugintest.Claims
		for step := range 80 {
			if err := fold(&l, m.Next(r)); err != nil {
				t.Fatal(err)
			}
			overruled := slices.Collect(l.Overruled())
			for _, s := range m.Said {
				if e := l.FindEntry(s.ID); e != 0 {
					got, want := l.Status(e, l.Ranks(l.FactOf(e)), true), m.Status(s)
					if got != want || slices.Contains(overruled, e) != (want == "overruled") {
						t.Fatalf("seed %d, step %d: %s is %q, want %q; %v are overruled", seed, step, s.ID, got, want, overruled)
					}
				}
			}
		}
	}
}
