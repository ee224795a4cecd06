package segment

import (
	"testing"
	"testing/synctest"
)

func TestTheLeadPassesOnceTheWholeGroupHasLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue
		q.join(t.Context(), new(request))
		slow := &request{signal: make(chan bool, 1)}
		group, led := append(q.take(), slow), make(chan bool, 1)
		go func() { led <- q.join(t.Context(), new(request)) }()
		synctest.Wait()
		q.finish(group)
		if synctest.Wait(); len(led) > 0 {
			t.Fatal("the next group began before a member had woken")
		}
		if q.leave(); !<-led {
			t.Fatal("the next request does not lead")
		}
	})
}
