package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

const (
	ordersPerCustomer = 10
	tableReads        = 2000
)

// order is the payload of an order, and also a customer's total.
type order struct {
	Cents int64  `json:"cents"`
	Note  string `json:"note"`
}

type placed struct {
	customer string
	order
}

// orders returns as many as the corpus has events, each by a random customer.
func (r *run) orders() []placed {
	random, orders := rand.New(rand.NewPCG(r.seed, 3)), make([]placed, len(r.corpus.Events))
	for i := range orders {
		customer := fmt.Sprint("customer:", random.IntN(len(orders)/ordersPerCustomer))
		orders[i] = placed{customer, order{Cents: 1 + random.Int64N(100_000), Note: fmt.Sprint("order number ", i)}}
	}
	return orders
}

func (total order) plus(next order) order { return order{total.Cents + next.Cents, next.Note} }

// installPlugin builds the plugin in a directory, and installs it in a store.
func (r *run) installPlugin(dir string, options runtime.Options) {
	module := r.path(filepath.Base(dir) + ".wasm")
	build := exec.CommandContext(r.ctx, "go", "build", "-C", dir, "-buildmode=c-shared", "-o", module)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	output(build)
	withStore(r.ctx, options, func(s store) {
		must(s.Install(r.ctx, runtime.InstallRequest{Module: must(os.ReadFile(module))}))
		s.awaitCompiled()
	})
}

// row asks a plugin's query for the row of one id.
func (s store) row(plugin, query, id string, asOf runtime.AsOf, into any) {
	arguments := must(json.Marshal(map[string]string{"id": id}))
	answer := must(s.Query(s.ctx, runtime.QueryRequest{Plugin: plugin, Query: query, Arguments: arguments, AsOf: asOf}))
	require(answer.Status == runtime.OK, "%s is %s: %s", plugin, answer.Status, answer.Reason)
	check(json.Unmarshal(answer.Result, into))
}

func (s store) total(customer string, asOf runtime.AsOf) (total order) {
	s.row("totals", "total", customer, asOf, &total)
	return total
}

func benchTableAsOf(r *run) {
	options := r.options("table-as-of")
	defer finally(removing(options.Dir))
	r.installPlugin("examples/totals", options)
	s := open(r.ctx, options)
	defer finally(s.Close)
	orders, byCustomer := r.orders(), map[string][]int{}
	events := make([]event.Event, len(orders))
	for i, o := range orders {
		events[i] = event.Event{Type: "order.placed", EntityID: o.customer, Payload: must(json.Marshal(o.order))}
		byCustomer[o.customer] = append(byCustomer[o.customer], i)
	}
	offsets := s.appendAll(events)
	s.catchUp()

	random := rand.New(rand.NewPCG(r.seed, 4))
	reads := func(past bool) measure.Turn {
		return func(_ int, seconds *measure.Samples) {
			for range tableReads / appendRounds {
				customer, last, asOf := orders[random.IntN(len(orders))].customer, len(orders)-1, runtime.AsOf{}
				if past {
					last = random.IntN(len(orders))
					asOf = runtime.AsOfOffset(offsets[last])
				}
				var got, want order
				seconds.Time(func() { got = s.total(customer, asOf) })
				for _, i := range byCustomer[customer] {
					if i <= last {
						want = want.plus(orders[i].order)
					}
				}
				require(got == want, "as of offset %d, %s has %+v, want %+v", offsets[last], customer, got, want)
			}
		}
	}
	seconds := measure.Interleave(appendRounds, reads(true), reads(false))
	r.report(measure.Row{
		Work: "A table's row as of a random offset", Figure: seconds[0].Median(), Unit: measure.Seconds,
		Peer: "A live one", PeerFigure: seconds[1].Median(), Target: measure.AtMost(5),
		Check: fmt.Sprintf("every total is right; at p99, %s against %s", measure.Seconds(seconds[0].Quantile(0.99)), measure.Seconds(seconds[1].Quantile(0.99))),
	})
}
