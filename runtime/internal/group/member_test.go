package group

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/kafka"
)

// runner is a member that is warm for nothing.
type runner struct {
	*Member
	plan  atomic.Pointer[Plan]
	leave func()
}

func run(t *testing.T, address kafka.Address, group, name string, timeout time.Duration) *runner {
	r := &runner{}
	r.Member = New(Config{
		Client: *brokertest.Client(t, address).API, Group: group, Topic: address.Topic, Partitions: 6, Timeout: timeout,
		Claim:   func() Claim { return Claim{Address: name, Standbys: 1} },
		Planned: func(p *Plan) { r.plan.Store(p) }, Logger: slog.New(slog.DiscardHandler),
	})
	ctx, cancel := context.WithCancel(t.Context())
	left := make(chan struct{})
	go func() {
		defer close(left)
		r.Run(ctx)
	}()
	r.leave = func() {
		cancel()
		<-left
	}
	t.Cleanup(r.leave)
	return r
}

// agree waits until the members have one plan, which shares the partitions evenly.
func agree(t *testing.T, members ...*runner) {
	t.Helper()
	brokertest.Eventually(t, func() error {
		owners := map[int]int{}
		for _, m := range members {
			plan, owned := m.plan.Load(), 0
			if plan == nil || len(plan.Addresses) != len(members) || m.Trouble() != nil {
				return fmt.Errorf("a member has the plan %+v, and the trouble %w", plan, m.Trouble())
			}
			for partition := range plan.Duties {
				if plan.Owns(partition) {
					owners[partition]++
					owned++
				}
			}
			if owned != 6/len(members) {
				return fmt.Errorf("a member owns %d partitions", owned)
			}
		}
		if len(owners) != 6 {
			return fmt.Errorf("the owned partitions are %v", owners)
		}
		return nil
	})
}

func TestKafkaMembersShareThePartitionsAsTheyComeAndGo(t *testing.T) {
	broker := brokertest.Start(t)
	address, proxy := broker.Create(t, 6, nil).Address(), broker.Proxy(t)
	// A time-out past Eventually's, so that only leaving can explain a new plan.
	a, b := run(t, address, address.Topic, "a", 2*time.Minute), run(t, address, address.Topic, "b", 2*time.Minute)
	agree(t, a, b)
	c := run(t, proxy.Route(address), address.Topic, "c", 2*time.Second)
	agree(t, a, b, c)
	b.leave()
	agree(t, a, c)

	proxy.SetDown(true)
	agree(t, a)
	if c.Trouble() == nil {
		t.Error("the member that was cut off knows of no trouble")
	}
	proxy.SetDown(false)
	agree(t, a, c)
}

func TestHeartbeatsReachTheCoordinatorAmongSeveralBrokers(t *testing.T) {
	address := brokertest.StartFake(t, kfake.NumBrokers(3)).Create(t, 6, nil).Address()
	address.Brokers = address.Brokers[:1]
	var members []*runner
	for group := range 8 { // Some of them have another coordinator than the first broker.
		members = append(members, run(t, address, fmt.Sprint("group-", group), "a", time.Minute))
	}
	for _, m := range members {
		agree(t, m)
	}
	time.Sleep(3 * heartbeatEvery)
	for _, m := range members {
		if generation := m.plan.Load().Generation; generation != 1 || m.Trouble() != nil {
			t.Errorf("a lone member is at generation %d, with the trouble %v", generation, m.Trouble())
		}
	}
}

func TestKafkaRefusalsNameTheirRemedy(t *testing.T) {
	broker := brokertest.Start(t)
	address, other := broker.Create(t, 6, nil).Address(), broker.Create(t, 6, nil).Address()
	agree(t, run(t, address, address.Topic, "a", time.Minute))
	for remedy, m := range map[string]*runner{
		"group.min.session.timeout.ms": run(t, address, address.Topic, "b", 500*time.Millisecond),
		"a group of their own":         run(t, other, address.Topic, "c", time.Minute),
	} {
		brokertest.Eventually(t, func() error {
			if trouble := m.Trouble(); trouble == nil || !strings.Contains(trouble.Error(), remedy) {
				return errors.Join(errors.New("want "+remedy), trouble)
			}
			return nil
		})
	}
}
