package browsertest_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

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

// hub writes a node that some others call, and that calls the last of them back.
func (d *daemon) hub(callers int) {
	d.t.Helper()
	events := []event.Event{d.node("hub", "Hub", "core")}
	for i := range callers {
		events = append(events, d.node(fmt.Sprint(i), fmt.Sprintf("caller %d.", i), "shop"), d.edge(fmt.Sprint(i), "hub"))
	}
	d.write(append(events, d.edge("hub", fmt.Sprint(callers-1)))...)
}

const (
	aroundHub = "view=graph&around=node:service:hub&node=node:service:hub"
	// inFrame is true of a node whose dot and label are both wholly in the picture's frame.
	inFrame = `((node, box = node.getBoundingClientRect(), frame = node.ownerSVGElement.getBoundingClientRect()) =>
		box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom)`
	pictureFits = `[...document.querySelectorAll(".node")].every((node) => ` + inFrame + `(node))`
)

func (p *tab) texts(selector string) []string {
	p.t.Helper()
	return eval[[]string](p, `[...document.querySelectorAll(%q)].map((e) => e.textContent)`, selector)
}

func (p *tab) zoomIn(times int) {
	p.t.Helper()
	for range times {
		p.choose("[aria-label='Zoom in']", "")
	}
}

// middleOf scrolls to the first element of a selector, and says where it is in the window.
func (p *tab) middleOf(selector string) (x, y float64) {
	p.t.Helper()
	point := eval[[]float64](p, `((e, _ = e.scrollIntoView({block: "center"}), box = e.getBoundingClientRect()) =>
		[box.x + box.width / 2, box.y + box.height / 2])(document.querySelector(%q))`, selector)
	return point[0], point[1]
}

// touch puts fingers down on the first of some places, moves them through the others, and lifts them.
func (p *tab) touch(places ...[]*input.TouchPoint) {
	p.t.Helper()
	p.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		kind := input.DispatchTouchEventTypeTouchStart
		for _, fingers := range places {
			if _, err := cdp.Call(ctx, target, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: fingers}); err != nil {
				return err
			}
			kind = input.DispatchTouchEventTypeTouchMove
		}
		lift := input.DispatchTouchEventParams{Type: input.DispatchTouchEventTypeTouchEnd, TouchPoints: []*input.TouchPoint{}}
		_, err := cdp.Call(ctx, target, input.DispatchTouchEvent, lift)
		return err
	}))
}

func TestEveryNeighbourIsListedWithItsRelationAndDirection(t *testing.T) {
	d := newDaemon(t)
	d.hub(141)
	p := openTab(t, d.url+"#"+aroundHub)
	p.sees(".chosen .outgoing", "calls\u00a0→caller 140.")
	var incoming []string
	for first := 1; first <= 142; first += 20 {
		p.sees(".pager span", fmt.Sprintf("%d–%d of 142", first, min(142, first+19)))
		p.counts(".neighbours li", min(20, 143-first))
		incoming = append(incoming, p.texts(".incoming li")...)
		p.choose("[aria-label='Next page']", "")
	}
	for i := range 141 {
		if row := fmt.Sprintf("←\u00a0callscaller %d.", i); !slices.Contains(incoming, row) {
			t.Errorf("no page has %q", row)
		}
	}

	// The hub had ten callers then, so there is no eighth page.
	p.visit(aroundHub + "&page=8&at=21")
	p.counts(".neighbours li", 10)

	p.visit(aroundHub + "&page=8")
	p.fitsAPhone("graph")
	p.enter("[name=among]", " CALLER 7. ")
	p.counts(".neighbours li", 1)
	p.choose(".neighbours li a", "caller 7.")
	p.sees(".canvas h2", "Around caller 7.")
	p.sees(".chosen .outgoing", "Hub")
	p.await(`document.activeElement.closest(".chosen")`)
}

func TestDrawKeepsTheNode(t *testing.T) {
	d := newDaemon(t)
	d.hub(141)
	d.write(d.node("far", "caller 7. of nothing", "shop"))
	p := openTab(t, d.url+"#"+aroundHub)
	p.counts(".node", 80)
	p.enter("[name=nodes]", "200")
	p.counts(".node", 142)
	p.enter("[name=match]", " caller 7. ")
	p.counts(".node", 2)
	p.sees(".canvas h2", "Around Hub")
	p.sees(".chosen h2", "Hub")
	p.sees(".node[aria-current]", "Hub")
	p.choose(".canvas header a", "Find in the whole graph")
	p.sees(".node", "caller 7. of nothing")
	p.sees(".chosen h2", "Hub")
}

func TestANewPictureFitsAndALiveOneKeepsItsZoom(t *testing.T) {
	d := newDaemon(t)
	d.hub(30)
	p := openTab(t, d.url+"#view=graph")
	p.counts(".node", 31)
	p.await(pictureFits)
	p.zoomIn(5)
	x, y := p.middleOf(".network > svg")
	left := chromedp.ButtonLeft
	p.do(chromedp.MouseEvent(chromedp.MousePressed, x, y, left), chromedp.MouseEvent(chromedp.MouseMoved, x+90, y+60, left),
		chromedp.MouseEvent(chromedp.MouseReleased, x+90, y+60, left))
	const camera = `document.querySelector(".network .zoomed > g")?.getAttribute("transform") ?? "fitted"`
	moved := eval[string](p, camera)

	d.write(d.node("late", "latecomer", "shop"), d.edge("late", "hub"))
	p.counts(".node", 32)
	p.await(`!%s && (%s) === %q`, pictureFits, camera, moved)

	for _, link := range []string{"view=graph&match=caller+2", "view=graph&domain=shop", aroundHub} {
		p.visit(link)
		p.await(pictureFits)
		p.zoomIn(5)
		p.await("!" + pictureFits)
	}

	// At another moment the zoom stays, unless it would show nothing: here, the gap between two nodes.
	p.visit(aroundHub + "&at=3")
	p.counts(".node", 2)
	p.await(pictureFits)
}

func TestLikeNamesGetLabelsThatTellThemApart(t *testing.T) {
	d := newDaemon(t)
	long := strings.Repeat("Keep the ledger's books in order, and then ", 3)
	want := map[string]string{
		"Ledger":                               "Ledger",
		"payments-gateway-service-eu-west-1":   "payments-ga…west-1",
		"payments-gateway-service-eu-west-2":   "payments-ga…west-2",
		"src/internal/billing/tax/report/a.go": "src/interna…tax/report/a.go",
		long + "sleep":                         "Keep the le…then sleep",
		long + "wake":                          "Keep the le…then wake",
	}
	names := append(slices.Collect(maps.Keys(want)), "src/internal/billing/tax/report/b.go", "src/internal/billing/vat/report/a.go",
		"src/internal/billing/vat/report/b.go", "quota", "quota", "quota ", strings.Repeat("😀", 40)+"😁", strings.Repeat("😀", 41), strings.Repeat("😀", 40))
	for i, name := range names {
		d.write(d.node(fmt.Sprint(i), name, "shop"), d.edge(fmt.Sprint(i), "hub"))
	}
	d.write(d.node("hub", "Hub", "core"))
	p := openTab(t, d.url+"#"+aroundHub)
	p.counts(".node", len(names)+1)
	for _, selector := range []string{".node text", ".neighbours li span"} {
		if labels := p.texts(selector); len(slices.Compact(slices.Sorted(slices.Values(labels)))) != len(labels) {
			t.Errorf("%s: some of these are the same: %q", selector, labels)
		}
	}
	labels := p.texts(".node text")
	for i, name := range p.texts(".node title") {
		if label, pinned := want[name]; pinned && labels[i] != label {
			t.Errorf("%q has the label %q, and not %q", name, labels[i], label)
		}
	}
	p.fitsAPhone("graph-like-names")
}

func TestTheGraphWorksByKeyboardAndByTouch(t *testing.T) {
	d := newDaemon(t)
	d.hub(12)
	p := openTab(t, d.url+"#view=graph")
	p.counts(".node[tabindex='0']", 1)
	p.zoomIn(5)
	p.await(`(document.querySelector(".filters button").focus(), true)`)
	p.press("\t")
	reached := map[string]bool{}
	for range 13 {
		p.await(`document.activeElement.matches(".node") && %s(document.activeElement.querySelector("circle"))`, inFrame)
		reached[eval[string](p, `document.activeElement.ariaLabel`)] = true
		p.press(kb.ArrowRight)
	}
	if len(reached) != 13 {
		t.Errorf("the arrow keys reach only %v", reached)
	}
	p.press("\r")
	p.sees(".chosen h2", "Hub")

	p.do(chromedp.EmulateViewport(360, 780, chromedp.EmulateTouch))
	p.visit("view=graph&domain=shop")
	p.await(pictureFits)
	x, y := p.middleOf(".node[aria-label='caller 3.'] circle")
	p.touch([]*input.TouchPoint{{X: x, Y: y}})
	p.sees(".chosen h2", "caller 3.")
	p.await(`document.querySelector(".chosen h2").getBoundingClientRect().bottom < document.querySelector("main").getBoundingClientRect().bottom`)

	x, y = p.middleOf(".network > svg")
	apart := func(gap float64) []*input.TouchPoint {
		return []*input.TouchPoint{{X: x - gap, Y: y, ID: new(1.0)}, {X: x + gap, Y: y, ID: new(2.0)}}
	}
	p.touch(apart(20), apart(40), apart(80))
	p.await("!" + pictureFits)
	const top = `document.querySelector(".node").getBoundingClientRect().top - document.querySelector(".network").getBoundingClientRect().top`
	before := eval[float64](p, top)
	p.touch([]*input.TouchPoint{{X: x, Y: y}}, []*input.TouchPoint{{X: x, Y: y + 30}}, []*input.TouchPoint{{X: x, Y: y + 60}})
	p.await(`Math.abs(%s - %f - 60) < 1`, top, before)
}

// erasedFromThePage waits until no text, title or other attribute holds any of some texts.
func (p *tab) erasedFromThePage(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.await(`!document.documentElement.outerHTML.includes(%q)`, text)
	}
}

func TestTheGraphKeepsNothingOfWhatIsForgotten(t *testing.T) {
	d := newDaemon(t)
	d.write(d.node("gone", "zqxj name", "zqxj domain"), d.edge("gone", "hub"))
	d.hub(3)
	var tabs []*tab
	for _, link := range []string{"view=graph", aroundHub, "view=graph&around=node:service:gone&node=node:service:gone&at=5"} {
		p := openTab(t, d.url+"#"+link)
		p.expectLog("400")
		p.sees(".node title", "zqxj name")
		p.sees(".domains", "zqxj domain")
		tabs = append(tabs, p)
	}
	_, err := d.Forget(t.Context(), runtime.ForgetRequest{EntityID: "node:service:gone"})
	check(t, err)
	for _, p := range tabs {
		p.erasedFromThePage("zqxj")
		// A zoom paints the picture again, from what the page has kept.
		p.await(`(document.querySelector("[aria-label='Zoom in']").click(), true)`)
		p.erasedFromThePage("zqxj")
	}
	tabs[1].sees(".canvas header", "4 nodes")
	tabs[2].sees(".canvas", "No such node")
}
