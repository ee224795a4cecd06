package browsertest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func (d *daemon) erase(id string) {
	d.t.Helper()
	_, err := d.Forget(d.t.Context(), runtime.ForgetRequest{IDs: []string{id}})
	check(d.t, err)
}

func TestWhatIsForgottenLeavesAnOpenPage(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url)
	p.expectLog("404")
	for i, view := range []string{"view=memories", "view=timeline&event=", "view=entity&entity=team:ops&event=", "view=recall&q=door+code", "view=provenance&id="} {
		for _, past := range []bool{false, true} {
			id, secret := fmt.Sprint("secret", i, past), fmt.Sprint("open sesame ", i, past)
			claimed, err := d.Observe(t.Context(), runtime.ObserveRequest{ID: id, EntityID: "team:ops", Key: "door_code", Value: d.quote(secret)})
			check(t, err)
			link := view
			if view[len(view)-1] == '=' {
				link += url.QueryEscape(id)
			}
			if past {
				link += fmt.Sprint("&at=", claimed.Offset)
			}
			p.visit(link)
			p.sees("main", secret)
			d.erase(id)
			p.loses(secret)
		}
	}
}

func TestTheFirstScreenFollowsUsersComingAndGoing(t *testing.T) {
	d := newDaemon(t)
	p := openTab(t, d.url)
	p.sees(".reading", "Live")
	_, err := d.AddMemories(t.Context(), runtime.AddMemoriesRequest{UserID: "user-4711", Messages: runtime.ChatMessages(`"I keep bees"`)})
	check(t, err)
	p.sees("main", "user-4711")
	_, err = d.DeleteMemories(t.Context(), runtime.DeleteMemoriesRequest{UserID: "user-4711"})
	check(t, err)
	p.loses("user-4711")
}

func TestAnErasedUserLeavesTheListThoughTheFeedMissesIt(t *testing.T) {
	d := newDaemon(t)
	_, err := d.AddMemories(t.Context(), runtime.AddMemoriesRequest{UserID: "user-4711", Messages: runtime.ChatMessages(`"I keep bees"`)})
	check(t, err)
	p := openTab(t, d.behind(func(r *http.Request) {
		if r.URL.Path == "/api/v1/feed" {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "tenant_id=default", "tenant_id=quiet", 1)
		}
	}))
	p.sees("main", "user-4711")
	_, err = d.DeleteMemories(t.Context(), runtime.DeleteMemoriesRequest{UserID: "user-4711"})
	check(t, err)
	p.loses("user-4711")
}

// behind returns the URL of a proxy that has its way with each request, and then passes it to the daemon.
func (d *daemon) behind(meddle func(*http.Request)) string {
	target, err := url.Parse(d.url)
	check(d.t, err)
	pass := httputil.NewSingleHostReverseProxy(target)
	pass.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		meddle(r)
		pass.ServeHTTP(w, r)
	}))
	d.t.Cleanup(proxy.Close)
	return proxy.URL
}

// saysItIsOutOfDate looks for that in the window itself, and not just in the page.
func (p *tab) saysItIsOutOfDate(advice string) {
	p.t.Helper()
	p.sees(".banner", "out of date", "last live at", advice)
	p.sees(".reading strong", "Not live")
	p.await(`((box) => box.height > 0 && box.top >= 0 && box.bottom <= innerHeight)(document.querySelector(".banner").getBoundingClientRect())`)
	p.await(`getComputedStyle(document.querySelector("main > div")).filter.includes("grayscale")`)
}

func TestAStoppedDaemonIsToldOfOnAScrolledPage(t *testing.T) {
	d := newDaemon(t)
	var messages []event.Event
	for i := range 60 {
		messages = append(messages, d.event("chat:1", event.MessageRecorded{Speaker: "user", Text: fmt.Sprint("message ", i)}))
	}
	d.write(messages...)
	d.remember("secret", "open sesame")
	p := openTab(t, d.url+"#view=timeline")
	p.sees(".reading strong", "Live")
	p.await(`(document.querySelector("main").scrollTop = 1500, document.querySelector("main").scrollTop === 1500)`)
	p.expectLog("Failed to load resource")
	d.stop()
	p.saysItIsOutOfDate("memrt serve")
	p.counts(".event", 61)
	p.fitsAPhone("lost")

	d.erase("secret")
	d.remember("later", "written meanwhile")
	d.serve(d.front.Address())
	p.sees(".event", "written meanwhile")
	p.loses("open sesame")
	p.sees(".reading strong", "Live")
	p.counts("[role=alert]", 0)
}

func TestADaemonThatFallsSilentIsNotLive(t *testing.T) {
	d := newDaemon(t)
	var silent atomic.Bool
	p := openTab(t, d.behind(func(r *http.Request) {
		if silent.Load() {
			<-r.Context().Done()
		}
	})+"#view=timeline")
	p.sees(".reading strong", "Live")
	silent.Store(true)
	p.saysItIsOutOfDate("does not answer")
	silent.Store(false)
	p.sees(".reading strong", "Live")
}

func TestAClickAndASelectionOutlastNews(t *testing.T) {
	d := newDaemon(t)
	d.remember("n", "Deploy before noon")
	p := openTab(t, d.url)
	for view, row := range map[string]string{"memories": rowOf("n"), "timeline": ".event[data-key=n]"} {
		p.visit("view=" + view)
		p.sees(row, "Deploy before noon")
		// A click counts only if its element is still in the page when the button comes up.
		p.await(`(getSelection().selectAllChildren(document.querySelector(%q)), window.pressed = [...document.querySelectorAll(%q)])`,
			row, row+", .sidebar a, .chips a")
		d.remember("while-"+view, "written under "+view)
		p.sees(".memory:first-child, .day + .event", "written under "+view)
		if !eval[bool](p, `pressed.every((e) => e.isConnected) && String(getSelection()).includes("Deploy before noon")`) {
			t.Errorf("news replaced what had not changed in the %s view", view)
		}
	}
}
