package runtime_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// ledger is a store with the plugin of that name, and a model of what it should answer.
type ledger struct {
	*store
	payments []payment
	made     int
}

type payment struct {
	id, entity, do string
	cents          int64
	offset         uint64
}

type balance struct {
	Entity string
	Cents  int64
}

func openLedger(t *testing.T, variant string) *ledger {
	l := &ledger{store: open(t)}
	l.installLedger(variant)
	return l
}

func (l *ledger) installLedger(variant string) {
	l.T.Helper()
	must(l.Install(l.t.Context(), runtime.InstallRequest{Module: plugintest.Build(l.t, "testdata/ledger", variant), Force: true}))(l.t)
}

func (l *ledger) pay(payments ...payment) {
	var events []event.Event
	for i := range payments {
		p := &payments[i]
		l.made++
		p.id = fmt.Sprint("paid-", l.made)
		events = append(events, event.Event{ID: p.id, Type: "test.paid", EntityID: p.entity, Payload: fmt.Appendf(nil, `{"cents":%d,"do":%q}`, p.cents, p.do)})
	}
	last := l.Add(events...)
	for i := range payments {
		payments[i].offset = last - uint64(len(payments)-1-i)
	}
	l.payments = append(l.payments, payments...)
}

func (l *ledger) payMany(r *rand.Rand, count int, faults ...string) {
	payments := make([]payment, count)
	for i := range payments {
		payments[i] = payment{entity: fmt.Sprint("customer:", r.IntN(40)), cents: r.Int64N(1000)}
	}
	for _, do := range faults {
		payments[r.IntN(count)].do = do
	}
	for part := range slices.Chunk(payments, 1000) {
		l.pay(part...)
	}
}

func (l *ledger) forgetPayments(request runtime.ForgetRequest, gone func(payment) bool) {
	l.T.Helper()
	featuretest.Must(l.Forget(l.T.Context(), request))(l.T)
	l.payments = slices.DeleteFunc(l.payments, gone)
}

func (l *ledger) askLedger(query, arguments string, asOf uint64) runtime.Answer {
	l.T.Helper()
	request := runtime.QueryRequest{Plugin: "ledger", Query: query, Arguments: json.RawMessage(arguments)}
	if asOf < math.MaxUint64 {
		request.AsOf = runtime.AsOfOffset(asOf)
	}
	return featuretest.Must(l.Query(l.T.Context(), request))(l.T)
}

// agrees holds the answer as of an offset to the model, in which every payment counts so many times.
func (l *ledger) agrees(asOf uint64, times int64) {
	l.T.Helper()
	sums, dead := map[string]int64{}, uint64(0)
	for _, p := range l.payments {
		switch {
		case p.offset > asOf:
		case slices.Contains([]string{"reject", "panic", "long key", "long row", "many rows"}, p.do):
			dead++
		default:
			sums[p.entity] += p.cents * times
		}
	}
	var want, got []balance
	for _, entity := range slices.Sorted(maps.Keys(sums)) {
		want = append(want, balance{entity, sums[entity]})
	}
	answer := l.askLedger("balances", "{}", asOf)
	if err := json.Unmarshal(answer.Result, &got); err != nil || !slices.Equal(got, want) || answer.DeadLetters != dead || (answer.Status == runtime.OK) != (dead == 0) {
		l.T.Fatalf("as of %d: got %v with %d dead letters (%s: %s), want %v with %d", asOf, got, answer.DeadLetters, answer.Status, answer.Reason, want, dead)
	}
}

const now = math.MaxUint64

func TestEveryWayOfKeepingStateAgreesWithAModel(t *testing.T) {
	t.Parallel()
	for _, variant := range []string{"tables", "entities", "segments"} {
		t.Run(variant, func(t *testing.T) {
			t.Parallel()
			l, r := openLedger(t, variant), rand.New(rand.NewPCG(1, 2))
			l.payMany(r, 300)
			for range 40 {
				some := l.payments[r.IntN(len(l.payments))]
				switch r.IntN(9) {
				case 0:
					l.payMany(r, 8000+r.IntN(12_000))
				case 1:
					l.payMany(r, 1+r.IntN(600), "reject", "panic")
				case 2:
					l.payMany(r, 1+r.IntN(5))
				case 3:
					l.forgetPayments(runtime.ForgetRequest{IDs: []string{some.id}}, func(p payment) bool { return p == some })
				case 4:
					l.forgetPayments(runtime.ForgetRequest{EntityID: some.entity}, func(p payment) bool { return p.entity == some.entity })
				case 5:
					l.restart()
				case 6:
					l.Say(fmt.Sprint("other-", r.Int()), "not for this plugin")
					continue
				default:
					l.agrees(some.offset, 1)
				}
				l.agrees(now, 1)
			}
			if warnings := l.projection("ledger").Warnings; len(warnings) > 0 {
				t.Errorf("it warned: %q", warnings)
			}
			must(l.Rebuild(t.Context(), "ledger"))(t)
			l.agrees(now, 1)
			l.restart()
			l.agrees(now, 1)
		})
	}
}

func TestAForgetFoldsOnlyOneSegmentOrEntityAgain(t *testing.T) {
	t.Parallel()
	for _, variant := range []string{"entities", "segments"} {
		l, r := openLedger(t, variant), rand.New(rand.NewPCG(3, 4))
		l.pay(payment{entity: "first", cents: 1}, payment{entity: "first", cents: 2, do: "print"})
		l.payMany(r, 50_000)
		l.agrees(now, 1)
		l.restart()
		files := func() (later []os.FileInfo) {
			paths, _ := filepath.Glob(filepath.Join(l.options.Dir, "projections", "ledger.*", "*", "*.part"))
			for _, path := range paths {
				later = append(later, must(os.Stat(path))(t))
			}
			return later
		}
		before, fuel := files(), l.projection("ledger").Fuel
		l.forgetPayments(runtime.ForgetRequest{IDs: []string{"paid-1"}}, func(p payment) bool { return p.id == "paid-1" })
		l.agrees(now, 1)
		if variant == "entities" {
			// A fold from the start would count its fuel anew.
			if after := l.projection("ledger").Fuel; after != fuel {
				t.Errorf("it had burnt %d fuel, and now has %d", fuel, after)
			}
			continue
		}
		after := files()
		if len(before) < 4 || len(after) != len(before) || after[0].ModTime().Equal(before[0].ModTime()) ||
			!slices.EqualFunc(before[1:], after[1:], func(a, b os.FileInfo) bool { return a.ModTime().Equal(b.ModTime()) }) {
			t.Errorf("%d segments became %d, or not just the first was written again", len(before), len(after))
		}
	}
}

func TestArrivalsLeaveOutWhatWasForgotten(t *testing.T) {
	t.Parallel()
	l := openLedger(t, "entities")
	counts := func() string {
		inspection := must(l.Inspect(t.Context(), runtime.ProjectionRequest{Plugin: "ledger"}))(t)
		return fmt.Sprintf("%d folded of %+v", inspection.Projection.Folded, inspection.Arrivals)
	}
	l.payMany(rand.New(rand.NewPCG(15, 16)), 300, "reject")
	l.pay(payment{entity: "a", do: "print"}, payment{entity: "a", do: "reject"}, payment{entity: "a"}, payment{entity: "b", do: "reject"})
	l.Add(event.Event{Type: "test.paid", EntityID: "a", Payload: []byte(`{"cents":"one"}`)}, event.Event{Type: "test.paid", EntityID: "b", Payload: []byte(`{"cents":1}`)})
	for _, request := range []runtime.ForgetRequest{{IDs: []string{"paid-301"}}, {EntityID: "a"}, {EntityID: "b"}} {
		before := counts()
		must(l.Forget(t.Context(), request))(t)
		after := counts()
		l.restart()
		restarted := counts()
		must(l.Rebuild(t.Context(), "ledger"))(t)
		if rebuilt := counts(); after == before || after != rebuilt || restarted != rebuilt {
			t.Errorf("before %+v: %s\nafter it: %s\nrestarted: %s\nrebuilt: %s", request, before, after, restarted, rebuilt)
		}
	}
}

func TestAPluginThatFailsOnSegmentsIsGivenEvents(t *testing.T) {
	t.Parallel()
	for variant, reason := range map[string]string{"unsealable": "told not to seal", "unloadable": "told not to load"} {
		l := openLedger(t, variant)
		l.payMany(rand.New(rand.NewPCG(5, 6)), 600)
		l.agrees(now, 1)
		featuretest.Mentions(t, fmt.Sprint(l.projection("ledger").Warnings), "a restart will fold its events again", reason)
		l.restart()
		l.agrees(now, 1)
	}
}

func TestAnEventPastALimitOfTablesIsADeadLetterThatWroteNothing(t *testing.T) {
	t.Parallel()
	l := openLedger(t, "tables")
	reasons := map[string]string{
		"long key":  "a key of the table notes is 5000 bytes, and the limit is 4096",
		"long row":  "and the limit is 1048576",
		"many rows": "more than 16 MiB",
	}
	for do, reason := range reasons {
		l.pay(payment{entity: "a", cents: 1}, payment{entity: "a", cents: 100, do: do}, payment{entity: "a", cents: 1, do: "print"})
		l.agrees(now, 1)
		letters := must(l.DeadLetters(t.Context(), runtime.ProjectionRequest{Plugin: "ledger"}))(t).Letters
		featuretest.Mentions(t, fmt.Sprint(letters[len(letters)-1]), "over_limit", reason)
	}
	featuretest.Mentions(t, must(l.PluginLog(t.Context(), runtime.ProjectionRequest{Plugin: "ledger"}))(t).Text, "told to print")
	if carried := l.askLedger("carried", "{}", now); string(carried.Result) != "0" {
		t.Errorf("a variable outlived its batch: %s", carried.Result)
	}
	answer := l.askLedger("balances", `{"do":"note"}`, now)
	featuretest.Mentions(t, answer.Reason, "a query cannot write", "notes")
	if notes := l.askLedger("notes", "{}", now); answer.Status != runtime.Unavailable || string(notes.Result) != "null" {
		t.Errorf("a query that wrote was %s, and left %s", answer.Status, notes.Result)
	}
}

func TestAHandlerSeesOnlyItsEntitysRows(t *testing.T) {
	t.Parallel()
	l := openLedger(t, "entities")
	l.pay(payment{entity: "a", do: "note"}, payment{entity: "b", do: "note"}, payment{entity: "a", do: "note"})
	if notes := l.askLedger("notes", "{}", now); string(notes.Result) != `["x","xx"]` {
		t.Errorf("got %s", notes.Result)
	}
	featuretest.Mentions(t, l.askLedger("balances", `{"do":"read note"}`, now).Reason, "several entities", "put the entity in the key")
}

func TestTablesHaltAtTheTenantsQuotaUntilItIsRaised(t *testing.T) {
	t.Parallel()
	l := openLedger(t, "tables")
	limit := func(bytes uint64) {
		must(l.SetLimits(t.Context(), runtime.TenantLimits{Limits: runtime.Limits{TableBytes: bytes}}))(t)
	}
	limit(1 << 20)
	l.pay(slices.Repeat([]payment{{entity: "a", cents: 1, do: "bulk"}}, 5)...)
	answer := l.askLedger("balances", "{}", now)
	featuretest.Mentions(t, answer.Reason, "has halted", "out of disk", "1 MiB", "--table-disk")
	if used := l.projection("ledger").TableBytes; string(answer.Result) != `[{"entity":"a","cents":3}]` || used < 900<<10 || used > 1<<20 {
		t.Errorf("got %s in %d bytes", answer.Result, used)
	}
	l.Write("tea", "user:1", event.MemoryObserved{Key: "drink", Value: json.RawMessage(`"tea"`)})
	if facts := must(l.Query(t.Context(), runtime.QueryRequest{Plugin: "facts", Query: "current", Arguments: []byte(`{"entity_id":"user:1"}`)}))(t); facts.Status != runtime.OK {
		t.Errorf("another plugin was crowded out: %+v", facts)
	}
	limit(2 << 20)
	l.agrees(now, 1)
}

func TestTablesAreUpgradedRolledBackAndRetriedWithNoCodeInThePlugin(t *testing.T) {
	t.Parallel()
	l, r := openLedger(t, "tables"), rand.New(rand.NewPCG(7, 8))
	l.payMany(r, 9000, "reject")
	l.installLedger("doubled")
	l.payMany(r, 300)
	l.agrees(now, 2)
	l.restart()
	l.forgetPayments(runtime.ForgetRequest{IDs: []string{"paid-8999"}}, func(p payment) bool { return p.id == "paid-8999" })
	must(l.Rollback(t.Context(), "ledger"))(t)
	l.agrees(now, 1)
	l.agrees(100, 1)
	for _, revisit := range []func() (runtime.ProjectionStatus, error){
		func() (runtime.ProjectionStatus, error) {
			i := slices.IndexFunc(l.payments, func(p payment) bool { return p.do != "" })
			return l.Skip(t.Context(), runtime.DeadLetterRequest{Plugin: "ledger", Offset: l.payments[i].offset})
		},
		func() (runtime.ProjectionStatus, error) {
			return l.Retry(t.Context(), runtime.DeadLetterRequest{Plugin: "ledger"})
		},
	} {
		if status := must(revisit())(t); len(status.Warnings) > 0 {
			t.Errorf("it warned: %q", status.Warnings)
		}
		l.agrees(now, 1)
	}
}

func TestAMissingTableStoreIsFoldedAgainAndSaysSo(t *testing.T) {
	t.Parallel()
	l := openLedger(t, "tables")
	l.payMany(rand.New(rand.NewPCG(9, 10)), 600)
	l.agrees(now, 1)
	l.close()
	featuretest.Check(t, os.RemoveAll(filepath.Join(l.options.Dir, "projections", "tables")))
	l.restart()
	l.agrees(now, 1)
	featuretest.Mentions(t, fmt.Sprint(l.projection("ledger").Warnings), "the table store had lost its rows")
}

func TestAForgetAtTheQuotaKeepsTheOtherRows(t *testing.T) {
	t.Parallel()
	l := openLedger(t, "entities")
	l.pay(slices.Repeat([]payment{{entity: "a", cents: 1, do: "bulk"}}, 6)...)
	l.agrees(now, 1)
	must(l.SetLimits(t.Context(), runtime.TenantLimits{Limits: runtime.Limits{TableBytes: 1 << 20}}))(t)
	l.forgetPayments(runtime.ForgetRequest{IDs: []string{"paid-1"}}, func(p payment) bool { return p.id == "paid-1" })
	l.agrees(now, 1)
}

func TestTablesPastHalfTheQuotaAreRebuiltAndUpgraded(t *testing.T) {
	t.Parallel()
	l := openLedger(t, "tables")
	must(l.SetLimits(t.Context(), runtime.TenantLimits{Limits: runtime.Limits{TableBytes: 1 << 20}}))(t)
	l.pay(slices.Repeat([]payment{{entity: "a", cents: 1, do: "bulk"}}, 3)...)
	l.agrees(now, 1)
	must(l.Rebuild(t.Context(), "ledger"))(t)
	l.agrees(now, 1)
	l.installLedger("doubled")
	l.agrees(now, 2)
}

func TestWhatAHaltingEventPrintedGoesWithIt(t *testing.T) {
	t.Parallel()
	for _, variant := range []string{"tables", "entities", "segments"} {
		l := &ledger{store: open(t, func(o *runtime.Options) { o.PluginMemoryBytes = 64 << 20 })}
		l.installLedger(variant)
		l.payMany(rand.New(rand.NewPCG(11, 12)), 300)
		l.pay(payment{entity: "a", do: "hoard xyzzy"})
		featuretest.Mentions(t, l.askLedger("balances", "{}", now).Reason, "has halted")
		l.restart()
		l.forgetPayments(runtime.ForgetRequest{IDs: []string{"paid-301"}}, func(p payment) bool { return p.id == "paid-301" })
		l.agrees(now, 1)
		l.restart()
		if files := l.filesWith("xyzzy"); files != nil {
			t.Errorf("with %s, %v still hold it", variant, files)
		}
	}
}

func TestTablesGiveWayToTheLogAndGoOnInMemory(t *testing.T) {
	t.Parallel()
	disk := vfs.NewMem()
	l, r := &ledger{store: openBare(t, disk)}, rand.New(rand.NewPCG(13, 14))
	l.installLedger("tables")
	l.payMany(r, 2000)
	l.agrees(now, 1)
	l.restart()
	l.agrees(now, 1)
	leaveFree(disk, 0)
	l.payMany(r, 3)
	l.agrees(now, 1)
	featuretest.Mentions(t, fmt.Sprint(l.projection("ledger").Warnings), "the log needed its room")
}
