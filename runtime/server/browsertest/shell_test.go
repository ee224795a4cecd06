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
	p.sees(".reading", "Live")
	p.await(`time.max > 0`)
	p.press("[")
	p.sees(".reading", "Offset")
	link := eval[string](p, `new URLSearchParams(location.hash.slice(1)).get("at")`)
	for i, name := range []string{"Memories", "Timeline", "Entity", "Recall", "Graph", "Provenance", "Plugins"} {
		p.press(fmt.Sprint(i + 1))
		p.sees("h1", name)
		p.fitsAPhone("past-" + name)
	}
	light := eval[string](p, `getComputedStyle(document.body).backgroundColor`)
	p.choose("#theme", "")
	p.do(chromedp.Reload())
	p.sees("h1", "Plugins")
	p.sees(".reading", "Offset "+link+" of")
	p.await(`getComputedStyle(document.body).backgroundColor !== %q`, light)
}

func TestAPinnedPageSaysSoAndBackUndoesTheSlider(t *testing.T) {
	d := newDaemon(t)
	d.observe("day", "team:ops", "deploy_day", "Tuesday")
	d.observe("hour", "team:ops", "deploy_hour", "noon")
	p := openTab(t, d.url+"#view=timeline&event=hour")
	p.choose(".panel a", "Go to this moment")
	p.sees(".reading strong", "Offset 2 of 2")
	p.choose("#now", "Now")
	p.sees(".reading strong", "Live")

	p.visit("view=entity&entity=team:ops")
	p.sees(".value", "noon")
	p.press("[")
	p.sees(".reading", "Offset 1 of 2")
	eval[bool](p, `(history.back(), true)`)
	p.sees(".value", "noon")
	p.sees("h1", "Entity")
}

func TestACommandInAMessageIsShownAsCode(t *testing.T) {
	d := newDaemon(t)
	d.story()
	d.token("reader")
	p := openTab(t, d.url)
	p.expectLog("401")
	p.sees(".gate code", "--rights read,write")
	p.lacks("body", "`")
	p.fitsAPhone("token")
}

func TestADamagedLinkIsNoBug(t *testing.T) {
	d := newDaemon(t)
	d.story()
	secret := d.token("reader")
	p := openTab(t, d.url+"#token="+url.QueryEscape(secret[:12]+"…"))
	p.expectLog("401")
	p.sees("h1", "needs a token")
	p.enter("#token", secret)
	p.sees(".memory", "Deploy after dusk")
	p.visit("tenant=default&at=&project=")
	p.sees(".reading strong", "Live")
	p.counts("body.past", 0)
}

func TestAPhoneShowsTheTenantsName(t *testing.T) {
	d := newDaemon(t)
	p := openTab(t, d.url+"#token="+d.token("reader"))
	p.sees("#sign-out", "Sign out")
	p.do(chromedp.EmulateViewport(360, 780))
	p.await(`tenant.value === "default" && tenant.scrollWidth <= tenant.clientWidth`)
	p.fitsAPhone("signed-in")
}
