package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
)

const (
	// clientPause leaves the daemons the processor that they need to come back.
	clientPause = 25 * time.Millisecond
	counters    = 2
)

// clients write through whichever daemon they pick, and remember what they were told.
type clients struct {
	t       *testing.T
	daemons [3]atomic.Pointer[client.Client]
	ledger  ledger
	// acked counts the batches, and swapped the conditional writes, that were stored.
	acked, swapped, retried atomic.Int64

	mu      sync.Mutex
	history []porcupine.Operation
}

// swap is a write of one entity with an expected offset. Its outcome is the
// offset that it was given, or 0 if it was refused.
type swap struct {
	tenant, entity string
	expected       uint64
}

func (c *clients) any(random *rand.Rand) *client.Client {
	return c.daemons[random.IntN(len(c.daemons))].Load()
}

func undecided(err error) bool {
	return errors.Is(err, client.ErrUnreachable) || errors.Is(err, client.ErrInterrupted) ||
		errors.Is(err, runtime.ErrUnavailable) || errors.Is(err, runtime.ErrClosed)
}

// send repeats a batch, with the same ids, until it has a verdict.
func (c *clients) send(random *rand.Rand, b *batch) error {
	for {
		appended, err := c.any(random).Append(c.t.Context(), b.tenant, b.events...)
		if b.acks = appended.Events; !undecided(err) {
			return err
		}
		c.retried.Add(1)
		time.Sleep(4 * clientPause)
	}
}

// write appends batches until ctx ends, and reads each back through any daemon.
func (c *clients) write(ctx context.Context, w *writer) {
	for ; ctx.Err() == nil; time.Sleep(clientPause) {
		b, err := w.batch(pick(w.random, tenants))
		if err == nil {
			c.ledger.add(b)
			err = c.send(w.random, b)
		}
		if err != nil {
			c.fail("%s: %v", w.name, err)
			return
		}
		c.acked.Add(1)
		written := b.acks[len(b.acks)-1].Offset
		answer, err := c.any(w.random).Query(c.t.Context(), runtime.QueryRequest{Tenant: b.tenant, Plugin: "tally", Query: "total"})
		if err != nil && !undecided(err) || answer.Status == runtime.OK && answer.Offset < written {
			c.fail("after offset %d of %s was acknowledged, a query gave %+v, %v", written, b.tenant, answer, err)
		}
	}
}

// contend races others to move a few entities on, until ctx ends.
func (c *clients) contend(ctx context.Context, id int, random *rand.Rand, epoch time.Time) {
	for n := 0; ctx.Err() == nil; n++ {
		time.Sleep(clientPause)
		counter := random.IntN(counters)
		s := swap{tenant: tenants[counter], entity: fmt.Sprint("counter:", counter)}
		page, err := c.any(random).Events(ctx, runtime.EventsRequest{Tenant: s.tenant, EntityID: s.entity, Reverse: true, Limit: 1})
		if err != nil {
			continue
		}
		if len(page.Events) > 0 {
			s.expected = page.Events[0].Offset
		}
		b := &batch{tenant: s.tenant, events: []event.Event{{
			ID: fmt.Sprint("swap-", id, "-", n), Type: "agent.counter.moved", EntityID: s.entity,
			Payload: []byte(`{}`), Metadata: []byte(`{"by":"test"}`), ExpectedOffset: &s.expected,
		}}}
		operation := porcupine.Operation{ClientId: id, Input: s, Output: uint64(0), Call: int64(time.Since(epoch))}
		switch err := c.send(random, b); {
		case err == nil:
			operation.Output = b.acks[0].Offset
			c.ledger.add(b) // One that was refused stays out, so the audit fails if it is stored.
			c.swapped.Add(1)
		case !errors.Is(err, runtime.ErrConflict):
			c.fail("a conditional write: %v", err)
			return
		}
		operation.Return = int64(time.Since(epoch))
		c.mu.Lock()
		c.history = append(c.history, operation)
		c.mu.Unlock()
	}
}

// fail keeps quiet about what the end of a failed test causes.
func (c *clients) fail(format string, args ...any) {
	if c.t.Context().Err() == nil {
		c.t.Errorf(format, args...)
	}
}

// swapModel has as its state the offset of an entity's last event.
var swapModel = porcupine.Model{
	Partition: func(history []porcupine.Operation) (parts [][]porcupine.Operation) {
		byEntity := map[string][]porcupine.Operation{}
		for _, operation := range history {
			entity := operation.Input.(swap).entity
			byEntity[entity] = append(byEntity[entity], operation)
		}
		for _, part := range byEntity {
			parts = append(parts, part)
		}
		return parts
	},
	Init: func() any { return uint64(0) },
	Step: func(state, input, output any) (bool, any) {
		last, expected, given := state.(uint64), input.(swap).expected, output.(uint64)
		if given == 0 {
			return last > expected, last
		}
		return last <= expected && given > last, given
	},
}

func TestTheModelOfConditionalWritesRefusesBadHistories(t *testing.T) {
	at := func(moment int64, expected, given uint64) porcupine.Operation {
		return porcupine.Operation{Input: swap{expected: expected}, Output: given, Call: moment, Return: moment + 1}
	}
	for fault, history := range map[string][]porcupine.Operation{
		"two winners":             {at(0, 0, 1), at(0, 0, 2)},
		"a refusal with no cause": {at(0, 0, 1), at(2, 1, 0)},
	} {
		if porcupine.CheckOperations(swapModel, history) {
			t.Errorf("the model allows %s", fault)
		}
	}
}
