package browsertest_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// flakyLine is a proxy that lets the daemon answer, and then may drop the connection in place of that answer.
type flakyLine struct {
	url                     string
	losesWrites, losesFeeds atomic.Bool
	// writes counts those that reached the daemon.
	writes atomic.Int32
}

var writeCall = regexp.MustCompile(`^(POST /api/v1/(pin|unpin|correct|retract|approve|forget)|(PATCH|DELETE) .*)$`)

func (d *daemon) behindAFlakyLine() *flakyLine {
	target, err := url.Parse(d.url)
	check(d.t, err)
	line, proxy := new(flakyLine), httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // The daemon refuses one that is cut short.
		r.Body = io.NopCloser(bytes.NewReader(body))
		isWrite := writeCall.MatchString(r.Method+" "+r.URL.Path) && !strings.Contains(r.URL.RawQuery+string(body), "dry_run")
		if isWrite {
			line.writes.Add(1)
		}
		own := *proxy
		own.ModifyResponse = func(*http.Response) error {
			if isWrite && line.losesWrites.Load() || r.URL.Path == "/api/v1/feed" && line.losesFeeds.Load() {
				return http.ErrAbortHandler
			}
			return nil
		}
		own.ServeHTTP(w, r)
	}))
	d.t.Cleanup(front.Close)
	line.url = front.URL + "/"
	return line
}

// stored counts the events that the console's writes make, in the tenant and for the users.
func (d *daemon) stored() (n int) {
	d.t.Helper()
	types := []string{"agent.memory.*", "memrt.pin.set", "memrt.erasure.recorded"}
	tenant := d.t.Context()
	for _, ctx := range []context.Context{tenant, runtime.WithUser(tenant, "ana"), runtime.WithUser(tenant, "bo")} {
		page, err := d.Events(ctx, runtime.EventsRequest{Types: types})
		check(d.t, err)
		n += len(page.Events)
	}
	return n
}

// everyWrite has each action in turn, on what [daemon.oneOfEach] stores. Each stores one event that [daemon.stored] counts.
var everyWrite = []struct{ link, row, action, keys, said string }{
	{"", rowOf("a"), "Pin", "", "Pinned"},
	{"", rowOf("a"), "Unpin", "", "Unpinned"},
	{"", rowOf("a"), "Correct", "Never ", "Corrected"},
	{"", rowOf("b"), "Retract", "it is wrong", "Retracted"},
	{"", rowOf("c"), "Forget", "", "Forgotten"},
	{"", ".lesson", "Approve", "drain\tplatform", "Approved"},
	{"", ".record", "Correct", "Always ", "Corrected"},
	{"", ".record", "Retract", "", "Retracted"},
	{"user=ana", ".memory:last-child", "Forget", "", "Forgotten"},
	{"user=ana", ".memory", "Correct", "Now ", "Corrected"},
	{"user=bo", ".tabs", "Forget this user", "", "Forgotten"},
}

func (d *daemon) oneOfEach() {
	for _, id := range []string{"a", "b", "c"} {
		d.remember(id, "deploy with plan "+id)
	}
	_, err := d.Propose(d.t.Context(), runtime.ProposeRequest{Text: "drain the queue"})
	check(d.t, err)
	d.converse("ana", `[{"role": "user", "content": "I keep bees"}, {"role": "user", "content": "I like tea"}]`)
	d.converse("bo", `"I keep goats"`)
}

// click makes some clicks of a series, counted from 1, in the middle of the first element that holds a text.
func (p *tab) click(selector, text string, series ...int) {
	p.t.Helper()
	p.sees(selector, text)
	at := eval[[]float64](p, `((e, _ = e.scrollIntoView({block: "center"}), box = e.getBoundingClientRect()) => [box.x + box.width / 2, box.y + box.height / 2])(
		[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q)))`, selector, text)
	for _, n := range series {
		p.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(n)))
	}
}

func TestADoubleClickWritesOnce(t *testing.T) {
	d := newDaemon(t)
	d.oneOfEach()
	line := d.behindAFlakyLine()
	p := openTab(t, line.url)
	for i, write := range everyWrite {
		p.visit(fmt.Sprintf("show=projects&%s&turn=%d", write.link, i))
		p.click(write.row+" .care button", write.action, 1, 2)
		if !strings.HasSuffix(strings.ToLower(write.action), "pin") {
			p.counts("dialog[open] .primary:enabled", 1)
			p.await(`document.activeElement.matches("dialog [autofocus]")`)
			p.press(write.keys)
			p.click("dialog .primary", "", 1, 2)
		}
		p.counts("dialog", 0)
		p.sees(".toast", write.said)
		if sent := line.writes.Load(); int(sent) != i+1 {
			t.Fatalf("after %s, %d writes were sent, want %d", write.action, sent, i+1)
		}
	}
}

func TestASecondClickDoesNotUndoTheFirst(t *testing.T) {
	d := newDaemon(t)
	d.remember("a", "deploy before noon")
	p := openTab(t, d.url)
	p.choose(".care button", "Pin")
	p.focusIsOn(".memory", "Unpin")
	// The list has been drawn again between the two clicks.
	p.click(".care button", "Unpin", 2)
	p.begin(".memory", "Correct")
	p.rewrite("value", "deploy at dawn")
	eval[bool](p, `([1, 2].forEach(() => document.querySelector("dialog form").requestSubmit()), true)`)
	p.sees(".memory", "deploy at dawn", "Pinned")
	p.await(`performance.getEntriesByType("resource").filter(({name}) => /\/v1\/(correct|unpin)/.test(name)).length === 1`)
}

func TestAWriteWhoseAnswerIsLostIsStoredOnce(t *testing.T) {
	d := newDaemon(t)
	d.oneOfEach()
	line := d.behindAFlakyLine()
	p := openTab(t, line.url)
	p.expectLog("net::ERR_")
	for i, write := range everyWrite {
		p.visit(fmt.Sprintf("show=projects&%s&turn=%d", write.link, i))
		p.sees(write.row+" .care button", write.action)
		before := d.stored()
		line.losesWrites.Store(true)
		line.losesFeeds.Store(true)
		if strings.HasSuffix(strings.ToLower(write.action), "pin") {
			p.choose(write.row+" .care button", write.action)
		} else {
			p.begin(write.row, write.action)
			p.press(write.keys)
			p.confirm()
		}
		p.sees("dialog [role=alert]", "memrt does not answer", "Trying again is safe")
		first, sent := d.stored(), line.writes.Load()
		line.losesWrites.Store(false)
		p.finish(write.said)
		if now := d.stored(); first != before+1 || now != first || line.writes.Load() == sent {
			t.Fatalf("%s took the log from %d events to %d, and its retry to %d", write.action, before, first, now)
		}
		line.losesFeeds.Store(false)
	}
}

func TestTextThatIsEditedAfterALostAnswerIsNotLost(t *testing.T) {
	d := newDaemon(t)
	d.oneOfEach()
	line := d.behindAFlakyLine()
	p := openTab(t, line.url+"#show=projects")
	p.expectLog("net::ERR_", "409")
	editAfterLoss := func() {
		p.rewrite("value", "the first try")
		line.losesWrites.Store(true)
		p.confirm()
		p.sees("dialog [role=alert]", "memrt does not answer")
		line.losesWrites.Store(false)
		p.rewrite("value", "the second try")
		p.confirm()
	}
	p.begin(rowOf("a"), "Correct")
	editAfterLoss()
	p.sees("dialog [role=alert]", "was changed", "the first try")
	p.finish("Corrected")
	d.wantCorrection("", `"the second try"`, event.StandingUser)

	p.begin(".lesson", "Approve")
	p.press("drain\tplatform")
	editAfterLoss()
	p.sees("dialog [role=alert]", "Your earlier try was saved")
	p.holds("value", "the second try")
}
