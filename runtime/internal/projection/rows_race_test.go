package projection_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/storage"
)

func TestMain(m *testing.M) { plugintest.Main(m) }

// stallingLog holds up a fold that is about to commit, which then reads backwards for its last event.
type stallingLog struct {
	log.Log
	armed            atomic.Bool
	stalled, release chan struct{}
}

func (l *stallingLog) Read(ctx context.Context, tenant string, filter log.Filter) iter.Seq2[event.Event, error] {
	if filter.Reverse && l.armed.Swap(false) {
		close(l.stalled)
		<-l.release
	}
	return l.Log.Read(ctx, tenant, filter)
}

// An erasure waits for the projections that it ends, but not for one that something else is ending.
func TestACommitThatRacesAnErasureLeavesNothingErased(t *testing.T) {
	const tenant = event.DefaultTenant
	order := func(customer string) event.Event {
		return event.Event{Type: "order.placed", EntityID: customer, Payload: []byte(`{"cents":1,"note":"tea"}`)}
	}
	for _, variant := range []string{"tables", "entities"} {
		for _, first := range []bool{true, false} {
			t.Run(fmt.Sprint(variant, ", first commit ", first), func(t *testing.T) {
				b, ctx := featuretest.New(t, storage.Config{Dir: t.TempDir()}), t.Context()
				stalling := &stallingLog{Log: b.Log, stalled: make(chan struct{}), release: make(chan struct{})}
				b.Engine.Log = stalling
				module := plugintest.Build(t, plugintest.InModule("runtime/testdata/totals"), variant)
				plugin := featuretest.Must(projection.Load(ctx, b.Engine.Sandbox, module, 1<<30))(t)
				b.Add(order("ana"))
				if !first {
					featuretest.Must(b.Engine.CatchUp(ctx, plugin, tenant, time.Time{}))(t)
				}
				at := projection.Point{Tenant: tenant, Offset: b.Add(order("zanzibar"), order("ana"))}

				stalling.armed.Store(true)
				var racing sync.WaitGroup
				racing.Go(func() {
					<-stalling.stalled
					_ = b.Engine.Reload(plugin, tenant, math.MaxUint64) // It only ends the projection.
				})
				// A wait for what never comes ends when the projection does.
				if err := b.Engine.ReadTables(ctx, plugin, projection.Point{Tenant: tenant, Offset: at.Offset + 1}, nil); !errors.Is(err, projection.ErrRetired) {
					t.Fatalf("the projection was not ended: %v", err)
				}
				var erased error
				erase := func() {
					selection := erasure.Selection{Events: b.Log.Read(ctx, tenant, log.Filter{EntityID: "zanzibar"})}
					_, erased = b.Eraser.Erase(ctx, eraser.Request{
						Tenant: tenant, Cause: "forget", Selections: []erasure.Selection{selection}, Planned: func(*erasure.Plan) error { return nil },
					})
				}
				if first {
					erase() // It finds no rows to wait for.
				} else {
					racing.Go(erase)
					for featuretest.Must(b.Log.Purge(ctx, tenant))(t) == 0 {
						time.Sleep(time.Millisecond)
					}
				}
				close(stalling.release)
				racing.Wait()
				featuretest.Check(t, erased)

				b.Restart()
				if files := featuretest.FilesWith(t, b.Storage.Dir, "zanzibar"); files != nil {
					t.Errorf("the erased key is in %q", files)
				}
				plugin = plugin.Fresh()
				request := featuretest.Must(plugin.QueryRequest("total", []byte(`{"id":"ana"}`), nil))(t)
				featuretest.Mentions(t, string(featuretest.Must(b.Engine.Query(ctx, plugin, at, request))(t).Result), `"cents":2`)
			})
		}
	}
}
