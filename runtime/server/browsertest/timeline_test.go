package browsertest_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/memrt/memrt/runtime/event"
)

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
