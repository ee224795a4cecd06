package segment

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/memrt/memrt/runtime/event"
)

// maxGroupBytes ends a commit group. The batch that passes it still belongs.
const maxGroupBytes = 4 << 20

// A request is one call of Append.
type request struct {
	tenant    string
	events    []event.Event
	sizeBytes int

	acks []event.Ack
	err  error
	// signal gets true if the request is to lead a group, and false once it has
	// its outcome from another leader.
	signal chan bool
}

// The queue forms commit groups. One caller at a time leads: it commits all
// that are waiting, then hands the lead to the next. So a lone writer never
// waits for another goroutine, and an idle log runs none.
//
// The lead passes only once every member of the group has woken. Those that
// append again at once then share the next sync, where they would just miss it.
type queue struct {
	mu      sync.Mutex
	waiting []*request // the first is the next leader
	led     bool
	// asleep counts the members of the last group that have yet to leave.
	asleep atomic.Int32
}

// join returns once the request leads, has its outcome, or has been withdrawn.
func (q *queue) join(ctx context.Context, r *request) (leads bool) {
	q.mu.Lock()
	q.waiting = append(q.waiting, r)
	if !q.led {
		q.led = true
		q.mu.Unlock()
		return true
	}
	r.signal = make(chan bool, 1)
	q.mu.Unlock()
	select {
	case leads = <-r.signal:
	case <-ctx.Done():
		if q.withdraw(r) {
			r.err = ctx.Err()
			return false
		}
		leads = <-r.signal
	}
	if !leads {
		q.leave()
	}
	return leads
}

// withdraw fails if a leader has taken the request, or has made it the next.
func (q *queue) withdraw(r *request) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.waiting, r)
	if i < 0 || len(r.signal) > 0 {
		return false
	}
	q.waiting = slices.Delete(q.waiting, i, i+1)
	return true
}

// take returns the leader's group, the leader first.
func (q *queue) take() []*request {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := 0
	for size := 0; n < len(q.waiting) && size < maxGroupBytes; n++ {
		size += q.waiting[n].sizeBytes
	}
	group := q.waiting[:n]
	q.waiting = slices.Clone(q.waiting[n:])
	return group
}

// finish releases the group.
func (q *queue) finish(group []*request) {
	q.asleep.Store(int32(len(group)))
	for _, r := range group[1:] {
		r.signal <- false
	}
	q.leave()
}

// leave passes on the lead, if the caller is the last of its group.
func (q *queue) leave() {
	if q.asleep.Add(-1) > 0 {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.led = len(q.waiting) > 0
	if q.led {
		q.waiting[0].signal <- true
	}
}
