// Package browsertest_test drives the console in headless Chromium, against a
// real server. It runs only with MEMRT_TEST_BROWSER=1.
package browsertest_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/memrt/memrt/internal/plugintest"
)

const patience = 30 * time.Second

// browser is nil unless the tests are asked for.
var browser context.Context

func TestMain(m *testing.M) {
	if os.Getenv("MEMRT_TEST_BROWSER") != "1" {
		m.Run()
		return
	}
	stop, err := startBrowser()
	if err != nil {
		fmt.Fprintln(os.Stderr, "MEMRT_TEST_BROWSER is set, but Chromium does not start; install Debian's chromium:", err)
		os.Exit(1)
	}
	defer stop()
	plugintest.Main(m)
}

func needBrowser(t *testing.T) {
	t.Helper()
	if browser == nil {
		t.Skip("set MEMRT_TEST_BROWSER=1, with Chromium installed")
	}
}

func startBrowser() (stop func(), err error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return nil, err
	}
	// The defaults turn background networking off. No name resolves either, so only loopback is in reach.
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.WindowSize(1360, 860),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	browser, _ = chromedp.NewContext(allocator) // It ends with the allocator.
	return stop, chromedp.Do(browser)
}

// tab is a page whose test fails if it logs anything that was not expected. That
// covers exceptions, failed requests and violations of the content security policy.
type tab struct {
	t        *testing.T
	ctx      context.Context
	expected []string
}

func openTab(t *testing.T, url string) *tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(browser)
	p := &tab{t: t, ctx: ctx}
	var logged []string
	var reading sync.WaitGroup
	messages := chromedp.Console(ctx)
	reading.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type != "debug" {
				logged = append(logged, message.Text+" "+message.URL)
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		reading.Wait()
		for _, text := range logged {
			if !slices.ContainsFunc(p.expected, func(part string) bool { return strings.Contains(text, part) }) {
				t.Errorf("the page logged: %s", text)
			}
		}
	})
	p.do(chromedp.Navigate(url))
	return p
}

// expectLog allows messages that hold any of these.
func (p *tab) expectLog(parts ...string) { p.expected = append(p.expected, parts...) }

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	check(p.t, chromedp.Do(ctx, steps...))
}

func eval[T any](p *tab, format string, args ...any) T {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	check(p.t, err)
	return result
}

// await waits until the page has been drawn, and a JavaScript condition holds.
func (p *tab) await(format string, args ...any) {
	p.t.Helper()
	condition := fmt.Sprintf(format, args...)
	drawn := chromedp.Evaluate[bool](`document.querySelector("main")?.ariaBusy === "false" && Boolean(` + condition + `)`)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if done, _ := chromedp.Run(p.ctx, drawn); done { // It fails while the page reloads.
			return
		}
	}
	p.t.Fatalf("never true: %s\n%s", condition, eval[string](p, `location.hash + "\n" + document.body.innerText`))
}

func textOf(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("\n")`, selector)
}

// sees waits for each text in the elements of a selector.
func (p *tab) sees(selector string, texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.await(`%s.includes(%q)`, textOf(selector), text)
	}
}

// lacks does not wait, so it belongs after a sees.
func (p *tab) lacks(selector, text string) {
	p.t.Helper()
	if got := eval[string](p, "%s", textOf(selector)); strings.Contains(got, text) {
		p.t.Fatalf("%s has %q:\n%s", selector, text, got)
	}
}

func (p *tab) counts(selector string, n int) {
	p.t.Helper()
	p.await(`document.querySelectorAll(%q).length === %d`, selector, n)
}

// loses waits until no element holds a text, whether it is shown or not.
func (p *tab) loses(text string) {
	p.t.Helper()
	p.await(`!document.body.outerHTML.includes(%q)`, text)
}

// choose focuses the first element of a selector that holds a text, and presses Enter.
func (p *tab) choose(selector, text string) {
	p.t.Helper()
	p.sees(selector, text)
	p.await(`([...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q)).focus(), true)`, selector, text)
	p.press("\r")
}

func (p *tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// enter replaces the text of an input, and submits its form.
func (p *tab) enter(selector, text string) {
	p.t.Helper()
	p.await(`(document.querySelector(%[1]q)?.focus(), document.querySelector(%[1]q)?.select(), document.activeElement.matches(%[1]q))`, selector)
	p.press(text + "\r")
}

// visit follows a link within the page.
func (p *tab) visit(fragment string) {
	p.t.Helper()
	eval[bool](p, `(document.querySelector("main").ariaBusy = "true", location.hash = %q, true)`, fragment)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
