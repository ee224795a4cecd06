package browsertest_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/server"
)

// otherSiteTries writes in each way that a page has without being allowed to.
// A form of the type text/plain sends its one field as JSON.
const otherSiteTries = `(async (base) => {
	const frame = (set) => new Promise((done) => {
		const element = document.createElement("iframe");
		element.name = String(Math.random());
		document.body.append(element);
		element.onload = () => done(element);
		set(element);
	});
	const writes = {
		pin: { id: "a" }, correct: { supersedes: "a", value: "x=y" }, retract: { supersedes: "a", reason: "x=y" }, forget: { ids: ["a"] },
		approve: { name: "n", kind: "decision", owner: "o", text: "x=y" },
	};
	for (const [route, write] of Object.entries(writes)) {
		const [action, body] = [base + "api/v1/" + route, JSON.stringify(write)];
		await fetch(action, { method: "POST", mode: "no-cors", credentials: "include", body }).catch(() => {});
		await fetch(action, { method: "POST", mode: "no-cors", referrerPolicy: "no-referrer", body }).catch(() => {});
		const [name, value] = body.split("=");
		if (value) await frame(({ name: target }) => {
			const form = Object.assign(document.createElement("form"), { method: "post", enctype: "text/plain", action, target });
			form.append(Object.assign(document.createElement("input"), { name, value }));
			document.body.append(form);
			form.submit();
		});
	}
	await fetch(base + "api/v1/memories?user_id=ana", { method: "DELETE" }).catch(() => {});
	await frame((element) => { element.src = base + %q; });
	window.tried = true;
})(%q)`

// framesNoConsole asks the browser, since a page cannot look into another site's frame. A refusal is JSON, or the browser's own page.
func (p *tab) framesNoConsole() {
	p.t.Helper()
	tree, err := chromedp.Call(p.ctx, page.GetFrameTree, cdp.Empty{})
	check(p.t, err)
	for _, child := range tree.FrameTree.ChildFrames {
		if child.Frame.MimeType == "text/html" && child.Frame.UnreachableURL == "" {
			p.t.Errorf("a frame shows %s", child.Frame.URL)
		}
	}
}

func TestOtherSitesCannotCauseAWrite(t *testing.T) {
	d := newDaemon(t)
	d.oneOfEach()
	relay, err := server.StartRelay(d.dir, func(context.Context) error { return nil })
	check(t, err)
	t.Cleanup(func() { check(t, relay.Close()) })
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><main aria-busy=false>") }))
	t.Cleanup(other.Close)

	for _, console := range []struct{ base, fragment string }{
		{d.url, "#show=projects"},
		{"http://" + relay.Address + "/", "#show=projects&token=" + relay.Token},
	} {
		// The person has the console open, and so the browser has its token.
		own := openTab(t, console.base+console.fragment)
		own.sees(rowOf("a"), "Forget")
		before := d.newestOffset()

		p := openTab(t, other.URL)
		p.expectLog("403", "CORS", "net::ERR_", "frame-ancestors")
		eval[bool](p, "("+otherSiteTries+", true)", console.fragment, console.base)
		p.await("window.tried")
		p.framesNoConsole()

		// A link can only show a view, whatever it names.
		p.await(`(location.href = %q, true)`, console.base+"#show=projects&open=a&id=a&forget=a&action=forget&confirm=1&dialog=forget")
		p.sees(rowOf("a"), "Forget")
		p.counts("dialog", 0)
		p.await(`!document.activeElement.closest(".care")`)

		if after := d.newestOffset(); after != before {
			t.Errorf("%s: the log went from %d to %d", console.base, before, after)
		}
		_, err = d.Memory(t.Context(), runtime.MemoryLookup{UserID: "ana", ID: d.newestOf("ana", "agent.*").ID})
		check(t, err)

		// The console's own page can.
		p.choose(rowOf("b")+" .care button", "in")
		p.sees(".toast", "inned")
	}
}
