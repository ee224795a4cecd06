package broker_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

func TestTakingOverAbortsAndFencesTheLastProducer(t *testing.T) {
	b := brokertest.Start(t)
	direct, proxy := b.Create(t, 1, map[string]string{"cleanup.policy": "compact"}), b.Proxy(t)
	name := direct.Address().Topic
	write := func(p *broker.Producer, value string) error {
		return p.Commit(t.Context(), map[int][][]broker.Record{0: {{{Key: []byte("k"), Value: []byte(value)}}}})
	}
	old, err := brokertest.Client(t, proxy.Route(direct.Address())).TakeOver(t.Context(), name)
	check(t, err)
	check(t, write(old, "first"))
	proxy.DropAcks(1)
	if err := write(old, "unanswered"); err == nil {
		t.Fatal("a write with no answer succeeded")
	}

	next, err := direct.TakeOver(t.Context(), name)
	check(t, err)
	check(t, write(next, "new"))
	if err := write(old, "stale"); !errors.Is(err, broker.ErrFenced) {
		t.Errorf("the old producer got %v", err)
	}
	before, err := direct.End(t.Context(), 0)
	check(t, err)
	check(t, next.Commit(t.Context(), map[int][][]broker.Record{0: nil}))
	check(t, write(next, "last"))
	_, err = direct.TakeOver(t.Context(), name) // It waits for the last marker.
	check(t, err)

	all, err := direct.FetchAborted(t.Context(), 0, 0, 0)
	check(t, err)
	if got := values(all.Records); !slices.Equal(got, []string{"first", "unanswered", "new", "last"}) || !all.Records[1].Aborted || all.End < before+3 {
		t.Errorf("the partition has %q up to %d", got, all.End)
	}
	if got := values(brokertest.ReadAll(t, direct, 0)); !slices.Equal(got, []string{"first", "new", "last"}) {
		t.Errorf("%q is committed", got)
	}
}
