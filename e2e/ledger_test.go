package e2e_test

import (
	"encoding/json"
	"hash/crc32"
	"sync"
	"testing"

	"github.com/memrt/memrt/internal/samejson"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// batch is an append that was attempted. It has no acks if its answer was lost.
type batch struct {
	tenant string
	events []event.Event
	acks   []event.Ack
}

// ledger is what the writers know, against which the log is checked.
type ledger struct {
	mu      sync.Mutex
	batches []*batch
}

func (l *ledger) add(b *batch) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.batches = append(l.batches, b)
}

// tally is the answer of the plugin in testdata/tally.
type tally struct {
	Events int
	Hash   uint32
}

// position is how far a tenant's log has been audited, and what it held so far.
type position struct {
	offset uint64
	tally  tally
}

// audit reads each tenant's log on from its position, and checks that it holds
// the batches and nothing else. It returns those that are not there, none of
// which was acknowledged.
func audit(t *testing.T, d *daemon, batches []*batch, positions map[string]position) (absent map[*batch]bool) {
	t.Helper()
	absent = map[*batch]bool{}
	for _, tenant := range tenants {
		var stored map[string]event.Event
		stored, positions[tenant] = readLog(t, d, tenant, positions[tenant])
		for _, b := range batches {
			if b.tenant == tenant && !b.takeFrom(t, stored) {
				absent[b] = true
			}
		}
		for id := range stored {
			t.Fatalf("%s holds %s twice, or without anyone having written it there", tenant, id)
		}
	}
	return absent
}

func readLog(t *testing.T, d *daemon, tenant string, at position) (map[string]event.Event, position) {
	t.Helper()
	stored := map[string]event.Event{}
	for page := (runtime.EventsPage{Cursor: at.offset, More: true}); page.More; {
		var err error
		page, err = d.Events(t.Context(), runtime.EventsRequest{Tenant: tenant, Cursor: page.Cursor, Limit: 10_000})
		must(t, err)
		for _, e := range page.Events {
			if _, twice := stored[e.ID]; twice || e.Offset <= at.offset {
				t.Fatalf("%s holds %s twice or out of order, at offset %d after %d", tenant, e.ID, e.Offset, at.offset)
			}
			stored[e.ID] = e
			at = position{e.Offset, tally{at.tally.Events + 1, crc32.Update(at.tally.Hash, crc32.IEEETable, []byte(e.ID))}}
		}
	}
	return stored, at
}

// takeFrom checks the batch's events and removes them from stored. It reports
// whether they were there.
func (b *batch) takeFrom(t *testing.T, stored map[string]event.Event) bool {
	t.Helper()
	found := 0
	for i, sent := range b.events {
		got, ok := stored[sent.ID]
		if !ok {
			continue
		}
		found++
		delete(stored, sent.ID)
		if got.Type != sent.Type || got.EntityID != sent.EntityID || !samejson.Equal(got.Payload, sent.Payload) || !samejson.Equal(got.Metadata, sent.Metadata) {
			t.Fatalf("%s was changed:\nsent   %+v\nstored %+v", sent.ID, sent, got)
		}
		if b.acks != nil && b.acks[i].Offset != got.Offset {
			t.Fatalf("%s was acknowledged at offset %d, and is at %d", sent.ID, b.acks[i].Offset, got.Offset)
		}
	}
	if found != len(b.events) && (found > 0 || b.acks != nil) {
		t.Fatalf("the log has %d of the %d events from %s on (acknowledged: %t)", found, len(b.events), b.events[0].ID, b.acks != nil)
	}
	return found > 0
}

// checkTallies checks that the plugin has folded each event once, in order.
func checkTallies(t *testing.T, d *daemon, positions map[string]position) {
	t.Helper()
	for tenant, at := range positions {
		answer, err := d.Query(t.Context(), runtime.QueryRequest{Tenant: tenant, Plugin: "tally", Query: "total"})
		must(t, err)
		var got tally
		must(t, json.Unmarshal(answer.Result, &got))
		if answer.Status != runtime.OK || got != at.tally {
			t.Fatalf("the tally of %s is %+v (%s %s), and its log gives %+v", tenant, got, answer.Status, answer.Reason, at.tally)
		}
	}
}
