package runtime_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/summed"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

func TestKafkaForgettingReachesAnEntityThatWasOnlyRefused(t *testing.T) {
	b := brokertest.Start(t)
	address := b.Topic(t)
	s := open(t, logIn(address))
	s.Say("kept", "text")
	_, err := s.Append(t.Context(), "", event.Event{Type: "noted", EntityID: "quetzalcoatlus"}, event.Event{Type: "noted", EntityID: "chat:kept", ExpectedOffset: new(uint64(0))})
	if !errors.Is(err, runtime.ErrConflict) {
		t.Fatalf("a stale write gave %v", err)
	}
	must(s.Forget(t.Context(), runtime.ForgetRequest{EntityID: "quetzalcoatlus"}))(t)
	client := brokertest.Client(t, address)
	brokertest.Eventually(t, func() error {
		if b.Fake != nil {
			b.Fake.Compact()
		}
		for _, r := range brokertest.ReadAll(t, client, 0) {
			if bytes.Contains(r.Value, []byte("quetzalcoatlus")) {
				return fmt.Errorf("the topic has %s", r.Value)
			}
		}
		return nil
	})
	if got, want := open(t, logIn(address)).transcript(), s.transcript(); got != want {
		t.Fatalf("a rebuilt daemon has\n%s\nand one that stayed up\n%s", got, want)
	}
}

// Two daemons each forget one of a chain of corrections, while a third derives from one of them.
func TestKafkaDaemonsThatForgetAtOnceReviveAndLeaveNothing(t *testing.T) {
	address := brokertest.Start(t).Topic(t)
	daemons, ctx := []*store{open(t, logIn(address)), open(t, logIn(address)), open(t, logIn(address))}, t.Context()
	for round := range 12 {
		tenant := fmt.Sprint("t", round/3)
		id := func(name string) string { return fmt.Sprint(name, round) }
		fact := func(eventType, name, members string) event.Event {
			return event.Event{ID: id(name), Type: eventType, EntityID: id("user"), Payload: fmt.Appendf(nil, `{"key":"k","value":%q%s}`, name, members)}
		}
		must(daemons[0].Append(ctx, tenant, fact(event.TypeMemoryObserved, "a", "")))(t)
		must(daemons[0].Append(ctx, tenant, fact(event.TypeMemoryCorrected, "b", fmt.Sprintf(`,"supersedes":%q`, id("a")))))(t)
		must(daemons[0].Append(ctx, tenant, fact(event.TypeMemoryCorrected, "c", fmt.Sprintf(`,"supersedes":%q`, id("b")))))(t)
		var racers sync.WaitGroup
		for i, name := range []string{"b", "c"} {
			racers.Go(func() {
				if _, err := daemons[i].Forget(ctx, runtime.ForgetRequest{Tenant: tenant, IDs: []string{id(name)}}); err != nil {
					t.Error(err)
				}
			})
		}
		for n := range 4 {
			time.Sleep(time.Duration(n*round) * time.Millisecond / 4)
			summary := event.Event{Type: "summarised", EntityID: "s", Metadata: fmt.Appendf(nil, `{"derived_from":[%q]}`, id("c"))}
			if _, err := daemons[2].Append(ctx, tenant, summary); err != nil && !errors.Is(err, runtime.ErrConflict) {
				t.Error(err)
			}
		}
		racers.Wait()
		hidden := false
		for e, err := range runtime.Exported(ctx, daemons[2].Export, runtime.ExportRequest{Tenant: tenant}) {
			if must(e, err)(t).Type == "summarised" {
				t.Fatalf("in round %d, a summary outlived its source", round)
			}
			hidden = hidden || e.Type == event.TypeMemoryRetracted && strings.Contains(string(e.Payload), `"`+id("a")+`"`)
		}
		if !hidden {
			t.Fatalf("in round %d, nothing hides the first value any more", round)
		}
	}
}

func TestKafkaForgettingFailsOnAStaleCopy(t *testing.T) {
	b := brokertest.Start(t)
	proxy := b.Proxy(t)
	s := open(t, logIn(proxy.Route(b.Topic(t))), func(o *runtime.Options) { o.Kafka.Timeout = 2 * time.Second })
	s.Say("kept", "text")
	proxy.SetDown(true)
	if result, err := s.Forget(t.Context(), runtime.ForgetRequest{EntityID: "written elsewhere"}); !errors.Is(err, runtime.ErrUnavailable) {
		t.Errorf("with no broker, forgetting gave %+v, %v", result, err)
	}
	for _, asOf := range []runtime.AsOf{{}, runtime.AsOfTime(time.Now())} {
		page := must(s.Events(t.Context(), runtime.EventsRequest{AsOf: asOf}))(t)
		if page.Count != 1 || page.Status != runtime.Partial || !strings.Contains(page.Reason, "stale") {
			t.Errorf("with no broker, the events are %+v", page)
		}
	}
	if tenants, err := s.Tenants(t.Context()); !errors.Is(err, runtime.ErrUnavailable) {
		t.Errorf("with no broker, a backup would take the tenants %v, %v", tenants, err)
	}
}

func TestKafkaAnUnfinishedErasureWaitsForTheBrokers(t *testing.T) {
	b := brokertest.Start(t)
	proxy := b.Proxy(t)
	s := open(t, logIn(proxy.Route(b.Topic(t))), func(o *runtime.Options) { o.Kafka.Timeout = 2 * time.Second })
	s.Say("kept", "text")
	s.close()
	var origin struct{ Log string }
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(s.options.Dir, "kafka", "origin.json")))(t), &origin))(t)
	receipt := must(json.Marshal(must(log.Receipt{First: 1}.Event("r:1", "memrt:erasure:r"))(t)))(t)
	intent := fmt.Appendf(nil, `{"format":1,"log":%q,"tenant":"default","basis":1,"receipts":[%s]}`, origin.Log, receipt)
	must(0, os.WriteFile(filepath.Join(s.options.Dir, "erasing"), summed.Object(intent), 0o600))(t)
	proxy.SetDown(true)
	stale := open(t, func(o *runtime.Options) { *o = s.options })
	proxy.SetDown(false)
	eventually(t, "the receipt is stored", func() bool { return len(must(stale.Receipts(t.Context(), ""))(t).Receipts) == 1 })
}

// afterIntent is a disk that tells when an erasure has been written down.
type afterIntent struct {
	vfs.FS
	then func()
}

func (d afterIntent) Rename(from, to string) error {
	if filepath.Base(to) == "erasing" {
		defer d.then()
	}
	return d.FS.Rename(from, to)
}

func TestKafkaAnErasureThatAnOutageCutsOffFinishesByItself(t *testing.T) {
	b := brokertest.Start(t)
	proxy := b.Proxy(t)
	s := open(t, logIn(proxy.Route(b.Topic(t))), func(o *runtime.Options) {
		o.Kafka.Timeout = 2 * time.Second
		o.SetFiles(afterIntent{vfs.OS(), func() { proxy.SetDown(true) }})
	})
	s.Say("doomed", "text")
	if _, err := s.Forget(t.Context(), runtime.ForgetRequest{All: true}); !errors.Is(err, runtime.ErrUnavailable) {
		t.Fatalf("with no broker, forgetting gave %v", err)
	}
	proxy.SetDown(false)
	eventually(t, "the event is gone", func() bool {
		page := must(s.Events(t.Context(), runtime.EventsRequest{}))(t)
		return page.Count == 0 && page.Status == runtime.OK
	})
}
