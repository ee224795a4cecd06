package browsertest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/provider"
)

func TestPluginsShowArrivalsDeadLettersAndAForm(t *testing.T) {
	d := newDaemon(t)
	d.story()
	vector := d.event("vec:node:service:ledger", event.VectorStored{Text: "the ledger"})
	vector.Metadata = fmt.Appendf(nil, `{"embedding":[1,0],"model":%q}`, strings.Repeat("m", 2000))
	d.write(vector)
	_, err := d.Sync(t.Context(), runtime.StatusRequest{})
	check(t, err)
	p := openTab(t, d.url+"#view=plugins")
	p.choose("tbody a", "vector")
	p.sees("tr[aria-current] .alarm", "1")
	p.sees(".letters", "prime.vector.stored", "model is 2000 bytes long")

	p.choose("tbody a", "graph")
	p.sees(".reads li", "payload.source string100%", "payload.weight number or null, optional0%")
	p.choose(".query .chips a", "neighbors")
	p.sees(".query form", "depth integer, optional")
	p.enter(".query [name=id]", " gateway ")
	p.sees(".answer", "node:service:ledger")
	p.expectLog("400")
	p.enter(".query [name=depth]", "0")
	p.sees(".answer [role=alert]", "depth")
}

func (d *daemon) install(dir, variant string) {
	d.t.Helper()
	_, err := d.Install(d.t.Context(), runtime.InstallRequest{Module: plugintest.Build(d.t, dir, variant)})
	check(d.t, err)
}

func (d *daemon) writeMany(n int, eventType, entity, payload string) {
	d.t.Helper()
	d.write(slices.Repeat([]event.Event{{Type: eventType, EntityID: entity, Payload: []byte(payload)}}, n)...)
}

// moreThanATestLasts is a backlog of chores that the slow plugin never gets through.
const moreThanATestLasts = 10_000

// follows waits until the lag in a row of plugins has fallen, and its dead letters have risen.
func (p *tab) follows(row string) {
	p.t.Helper()
	cell := func(n int) string {
		return fmt.Sprintf(`Number(document.querySelector(%q)?.cells[%d].textContent.replaceAll(",", ""))`, row, n)
	}
	p.await(`%s > 0`, cell(2))
	lag, letters := eval[int](p, "%s", cell(2)), eval[int](p, "%s", cell(3))
	p.await(`%[1]s > 0 && %[1]s < %d && %s > %d`, cell(2), lag, cell(3), letters)
}

func TestLagAndDeadLettersFollowASlowPlugin(t *testing.T) {
	d := newDaemon(t)
	d.install(plugintest.InModule("runtime/testdata/slow"), "")
	p := openTab(t, d.url+"#view=plugins&plugin=slow")
	p.enter(".query [name=note]", "asked")
	p.sees(".answer", "asked")
	d.writeMany(30, "test.chore", "chores", `{}`)
	p.sees(".inside", "the latest 20 of 30", "The answer at offset 30")
	p.sees("tr[aria-current]", "partial 030")

	p.do(chromedp.EmulateViewport(360, 780))
	eval[bool](p, `window.queries = 0
		const send = fetch
		window.fetch = (url, options) => (queries += url.includes("projections/"), send(url, options))
		document.querySelector(".projections .scroll").scrollLeft = 100
		document.querySelector(".query [name=note]").select(), true`)
	p.await(`(document.querySelector(".query [name=note]").focus(), true)`)
	p.press("half typed")
	d.writeMany(moreThanATestLasts, "test.chore", "chores", `{}`)
	p.follows("tr[aria-current]")
	p.sees(".inside", "so more may come")
	listed := eval[string](p, "%s", textOf(".letters a"))
	p.await(`%s !== %q`, textOf(".letters a"), listed)
	p.await(`document.activeElement.value === "half typed" && queries === 0 && document.querySelector(".projections .scroll").scrollLeft === 100`)
	p.fitsAPhone("plugins-behind")
}

func TestAPluginShowsWhileItIsInstalled(t *testing.T) {
	d := newDaemon(t)
	module := plugintest.Build(t, plugintest.InModule("runtime/testdata/slow"), "")
	d.writeMany(moreThanATestLasts, "test.chore", "chores", `{}`)
	p := openTab(t, d.url+"#view=plugins")
	p.sees(".projections", "bm25")
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- featuretest.ErrOf(d.Install(ctx, runtime.InstallRequest{Module: module})) }()
	p.sees(".installing", "slow 1.0.0", "installing")
	p.follows(".installing")
	p.fitsAPhone("plugins-installing")
	printed, err := program(t, d.dir, "status", "--wait", "1ms").Output()
	check(t, err)
	if !regexp.MustCompile(`Installing +slow 1.0.0, with \d+ events to read and \d+ dead letters so far`).Match(printed) {
		t.Errorf("memrt status printed:\n%s", printed)
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	p.counts(".installing", 0)
}

func TestPluginsShowTablesAndDrift(t *testing.T) {
	d := newDaemon(t)
	d.install(plugintest.InModule("examples/totals"), "")
	for i := range 25 {
		d.writeMany(1, "order.placed", fmt.Sprint("customer:", 10+i), fmt.Sprintf(`{"cents":%d,"note":"order %d"}`, 9007199254740993+i, 10+i))
	}
	p := openTab(t, d.url+"#view=plugins&plugin=totals")
	p.sees(".tables", "1 table", "KiB", "The first 20 rows", `customer:10{"cents":9007199254740993,"note":"order 10"}`)
	p.enter(".query [name=id]", "customer:10")
	p.sees(".answer", "order 10")
	p.await(`(document.querySelector(".tables").scrollIntoView(), true)`)
	p.fitsAPhone("plugins-tables")
	_, err := d.Forget(t.Context(), runtime.ForgetRequest{EntityID: "customer:10"})
	check(t, err)
	p.loses("order 10")
	p.sees(".tables", "customer:30")

	p.visit(`view=plugins&plugin=totals&at=5&args={"id":"customer:11"}`)
	p.sees(".answer", "order 11")
	p.counts(".tables td", 0)
	_, err = d.Forget(t.Context(), runtime.ForgetRequest{EntityID: "customer:11"})
	check(t, err)
	p.loses("order 11")

	d.install(plugintest.InModule("runtime/testdata/shop"), "plain")
	_, err = d.Append(t.Context(), "acme", event.Event{Type: "order.refund", EntityID: "customer:11", Payload: []byte(`{"cents":1}`)})
	check(t, err)
	p.visit("view=plugins&tenant=acme")
	p.choose("tbody a", "shop")
	p.sees(".command", "memrt plugin dismiss shop --all --tenant acme")
	p.sees("tr[aria-current]", "drift")
	p.sees(".drift", "order.refunded has never arrived, but order.refund has")
	p.fitsAPhone("plugins-drift")
}

// heldExtractor finds no facts, once it is closed.
type heldExtractor chan struct{}

func (held heldExtractor) Extract(ctx context.Context, _, _ string, _ json.RawMessage) (provider.Extraction, error) {
	select {
	case <-held:
	case <-ctx.Done():
	}
	return provider.Extraction{Text: `{"facts": []}`, Model: "held"}, ctx.Err()
}

func TestPluginsShowWhatWaitsForAModel(t *testing.T) {
	needBrowser(t)
	model, extractor := featuretest.NewModel("topics", 4), make(heldExtractor)
	d := startDaemon(t, runtime.Options{Embedder: model, Extractor: extractor}, nil)
	model.Down.Store(true)
	d.remember("cat", "The cat sleeps")
	_, err := d.AddMemories(t.Context(), runtime.AddMemoriesRequest{UserID: "ana", Messages: []byte(`[{"role":"user","content":"I live in Lisbon"}]`)})
	check(t, err)
	p := openTab(t, d.url+"#view=plugins")
	p.sees(".backlogs", "1 event waiting for topics", "the model is down", "1 message waiting")
	p.lacks("main", "`")
	p.fitsAPhone("plugins-backlogs")
	close(extractor)
	p.sees(".backlogs", "0 messages waiting")
	model.Down.Store(false)
	p.sees(".backlogs", "0 events waiting")
}

func TestALongAnswerKeepsItsPlaceUnderWrites(t *testing.T) {
	d := newDaemon(t)
	d.hub(30)
	p := openTab(t, d.url+`#view=plugins&plugin=graph&query=overview&args={}`)
	p.sees(".answer", "The answer at offset 62")
	const text = `document.querySelector(".answer pre")`
	p.await(`(%[1]s.focus(), %[1]s.scrollTop = 200)`, text)
	d.remember("news", "Something else")
	p.sees(".answer", "The answer at offset 63")
	p.await(`document.activeElement === %[1]s && %[1]s.scrollTop === 200`, text)
}
