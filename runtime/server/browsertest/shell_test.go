package browsertest_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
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
