package browsertest_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/memrt/memrt/runtime/event"
)

func TestTheTimelineIsLiveFilteredAndPaged(t *testing.T) {
	d := newDaemon(t)
	p := openTab(t, d.url+"#view=timeline")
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

	p.enter("[name=type]", " meter.* ")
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

func TestEveryPageOfEventsLeadsToTheOneBefore(t *testing.T) {
	d := newDaemon(t)
	var messages []event.Event
	for i := range 350 {
		messages = append(messages, d.event("chat:1", event.MessageRecorded{Speaker: "user", Text: fmt.Sprintf("message %d.", i+1)}))
	}
	d.write(messages...)
	p := openTab(t, d.url+"#view=timeline")
	for _, step := range [][3]string{
		{"Older", "250.", "151."}, {"Older", "150.", "51."}, {"Older", "50.", "1."},
		{"Newer", "150.", "51."}, {"Newer", "250.", "151."}, {"Newer", "350.", "251."},
	} {
		p.choose(".pages a", step[0])
		p.sees(".day + .event", "message "+step[1])
		p.sees(".event:last-of-type", "message "+step[2])
	}
	p.lacks(".pages", "Newer")
}

func TestOneDayHasTheCommandLinesRows(t *testing.T) {
	const zone = "Asia/Kolkata"
	d := newDaemon(t)
	for _, local := range []string{"07T23:59:59.999", "08T00:00:00", "08T23:59:59.999", "09T00:00:00"} {
		e := d.event("chat:1", event.MessageRecorded{Speaker: "user", Text: local})
		var err error
		e.Timestamp, err = time.Parse(time.RFC3339, "2026-05-"+local+"+05:30")
		check(t, err)
		e.ID = local
		d.write(e)
	}
	command := program(t, d.dir, "events", "--since", "2026-05-08", "--until", "2026-05-08")
	command.Env = append(command.Env, "TZ="+zone)
	printed, err := command.Output()
	check(t, err)
	var want []string
	for line := range strings.Lines(string(printed)) {
		var e event.Event
		check(t, json.Unmarshal([]byte(line), &e))
		want = append(want, e.ID)
	}

	p := openTab(t, d.url+"#view=timeline")
	_, err = chromedp.Call(p.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	check(t, err)
	p.do(chromedp.Reload())
	p.counts(".event", 4)
	eval[bool](p, `[...document.querySelectorAll("[type=date]")].every((field) => field.value = "2026-05-08")`)
	p.choose(".filters button", "Filter")
	p.counts(".event", 2)
	p.counts(".day", 1)
	if got := eval[[]string](p, `[...document.querySelectorAll(".event")].map((e) => e.dataset.key).reverse()`); !slices.Equal(got, want) {
		t.Errorf("the page has %q, and memrt events %q", got, want)
	}
}

func TestALongPayloadCanBeReadToItsEnd(t *testing.T) {
	d := newDaemon(t)
	d.remember("long", strings.Repeat("a long note ", 20_000)+"and its last words")
	p := openTab(t, d.url+"#view=timeline&event=long")
	p.sees(".panel pre", "and its last words")
	p.fitsAPhone("long-payload")
}
