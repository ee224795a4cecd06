package browsertest_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestTheSliderTakesEveryViewBackPastACorrection(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url+"#view=entity&entity=team:ops")
	for _, view := range []struct{ link, selector, now, then string }{
		{"view=graph", ".node", "Deploy after dusk", "Deploy before noon"},
		{"view=entity&entity=team:ops", ".value", "Thursday", "Tuesday"},
		{"view=recall&q=deploy+day", ".hit", "Thursday", "Tuesday"},
		{"view=provenance&id=ship", ".memory .badge", "superseded", "current"},
		{"view=timeline&type=agent.*", ".day + .event", "agent.memory.corrected", "ship the release"},
		{"view=plugins&plugin=facts&query=current&args=" + url.QueryEscape(`{"entity_id":"team:ops"}`), ".answer", "Thursday", "Tuesday"},
	} {
		p.visit(view.link)
		p.sees(view.selector, view.now)
		p.lacks(view.selector, view.then)

		// A real click on the track, at offset 7: the decision and its recall, and no correction yet.
		p.await(`document.querySelector("#time").max > 7`)
		spot := eval[[]float64](p, `((range, box) => [box.x + 9 + (box.width - 18) * 7 / range.max, box.y + box.height / 2])(time, time.getBoundingClientRect())`)
		p.do(chromedp.MouseClickXY(spot[0], spot[1]))
		p.sees(".reading", "Offset 7 of")
		p.sees(view.selector, view.then)
		p.lacks(view.selector, view.now)

		p.press("n")
		p.sees(view.selector, view.now)
	}
}

func TestStoredMarkupStaysText(t *testing.T) {
	d := newDaemon(t)
	d.observe(markup, markup, markup, markup)
	d.write(d.node("odd", markup, markup))
	d.decide("act", markup, "script")
	p, odd := openTab(t, d.url), url.QueryEscape(markup)
	for _, view := range [][2]string{
		{"view=timeline&event=" + odd, ".event .text"},
		{"view=entity&entity=" + odd, ".value"},
		{"view=recall&q=script&expect=" + odd, ".hit"},
		{"view=graph&node=node:service:odd", ".properties"},
		{"view=provenance", ".action"},
	} {
		p.visit(view[0])
		p.sees(view[1], markup)
		p.await(`!window.ran && !document.querySelector("main script, main img")`)
	}

	p.expectLog("TrustedHTML")
	p.await(`(() => { try { document.body.innerHTML = "<b>" } catch { return true } })()`)
}

func TestTheTimelineIsLiveFilteredAndPaged(t *testing.T) {
	d := newDaemon(t)
	p := openTab(t, d.url)
	p.sees(".empty", "memrt remember")
	d.write(event.Event{Type: "meter.read", EntityID: "meter:1", Payload: json.RawMessage(`{"reading":9007199254740993}`)})
	p.choose(".event", "meter.read")
	p.sees(".panel pre", "9007199254740993")

	var messages []event.Event
	for i := range 150 {
		messages = append(messages, d.event("chat:1", event.MessageRecorded{Speaker: "user", Text: fmt.Sprintf("message %d.", i)}))
	}
	d.write(messages...)
	p.sees(".event", "message 149.")
	p.counts(".event", 100)
	p.choose(".pages a", "Older")
	p.counts(".event", 51)

	p.enter("[name=type]", "meter.*")
	p.counts(".event", 1)
	p.await(`document.activeElement.name === "type"`)
	p.enter("[name=type]", "a*b")
	p.expectLog("400")
	p.sees("[role=alert]", "is not an event type")

	p.enter("#user", "zoë")
	p.sees(".empty", "Nothing has been recorded")
	p.enter("#user", kb.Backspace)
	p.await(`document.querySelector(".event") !== null`)
	p.enter("#tenant", "other")
	p.sees(".empty", "Nothing has been recorded")
}

func TestRecallShowsItsCutsAndWhyNot(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url+"#view=recall")
	p.enter("[name=q]", "deploy")
	p.sees(".arm", "bm25", "Deploy after dusk", "unavailable")
	p.lacks(".fused", "Past the limit")
	p.enter("[name=limit]", "1")
	p.sees(".cut-line", "Past the limit of 1")
	p.counts(".hit", 1)
	p.choose(".cut a", "Why not?")
	p.sees(".verdict .badge", "below limit")
	p.enter("[name=expect]", "Tuesday")
	p.sees(".verdict", "superseded", "Thursday")
	p.enter("[name=limit]", "5")
	p.enter("[name=budget]", "5")
	p.sees(".cut-line", "Over the budget of 5 tokens")
}

func TestTheGraphDrawsAPartOfALargeOne(t *testing.T) {
	d := newDaemon(t)
	var events []event.Event
	for i := range 1000 {
		events = append(events, d.node(fmt.Sprint(i), fmt.Sprintf("service %d.", i), fmt.Sprint("domain ", i%4)), d.edge(fmt.Sprint(i), fmt.Sprint(i/10)))
	}
	d.write(events...)
	p := openTab(t, d.url+"#view=graph")
	p.sees(".canvas header", "80 of 1,000 nodes")
	p.counts(".node", 80)
	p.counts(".ring circle", 4)
	p.choose(".domains a", "domain 2")
	p.sees(".canvas header", "of 250 nodes")
	p.enter("[name=match]", "SERVICE 998")
	p.counts(".node", 1)
	p.choose(".node", "service 998.")
	p.choose(".links a", "Draw around it")
	p.counts(".node", 12) // Itself, 99, the nine others that call 99, and 9.
	p.counts(".edge", 11)
}

func TestProvenanceRunsFromSourceToAction(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url+"#view=provenance")
	p.sees(".source", "A user's statement", "from conversation")
	p.sees(".memory", "Tuesday", "Ended after the decision", "Thursday")
	p.sees(".action", "ship the release")
	p.counts(".flow .broken", 2)
	p.sees(".properties", "Selects the same memories")
	p.choose(".memory .text a", "Tuesday")
	p.sees(".action", "The memory ended after this decision")
	p.expectLog("404")
	p.visit("view=provenance&id=day&at=1")
	p.sees(".empty", "No event has this id", "Return to now")
}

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
	p.enter(".query [name=id]", "gateway")
	p.sees(".answer", "node:service:ledger")
	p.expectLog("400")
	p.enter(".query [name=depth]", "0")
	p.sees(".answer [role=alert]", "depth")
}

func TestKeysThemeAndANarrowWindow(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url)
	p.do(chromedp.EmulateViewport(390, 800))
	p.sees(".reading", "Live")
	p.await(`time.max > 0`)
	p.press("[")
	p.sees(".reading", "Offset")
	link := eval[string](p, `new URLSearchParams(location.hash.slice(1)).get("at")`)
	for i, name := range []string{"Timeline", "Entity", "Recall", "Graph", "Provenance", "Plugins"} {
		p.press(fmt.Sprint(i + 1))
		p.sees("h1", name)
		p.await(`[document.documentElement, document.querySelector("main")].every((e) => e.scrollWidth <= e.clientWidth)`)
	}
	light := eval[string](p, `getComputedStyle(document.body).backgroundColor`)
	p.choose("#theme", "")
	p.do(chromedp.Reload())
	p.sees("h1", "Plugins")
	p.sees(".reading", "Offset "+link+" of")
	p.await(`getComputedStyle(document.body).backgroundColor !== %q`, light)
}

func TestThePageOutlivesItsServer(t *testing.T) {
	d := newDaemon(t)
	p := openTab(t, d.url)
	p.sees(".empty", "Nothing has been recorded")
	p.expectLog("Failed to load resource")
	d.stop()
	p.sees("[role=alert]", "memrt does not answer", "memrt serve")
	d.remember("later", "written meanwhile")
	d.serve(d.front.Address())
	p.sees(".event", "written meanwhile")
	p.counts("[role=alert]", 0)
}
