package browsertest_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/memrt/memrt/runtime"
)

func TestNumbersAreShownAsStored(t *testing.T) {
	d := newDaemon(t)
	values := []string{"1.10", "1234567890.123456789", "1E+2", "-0", `{"price":[0.50]}`}
	for i, value := range values {
		_, err := d.Observe(t.Context(), runtime.ObserveRequest{
			ID: fmt.Sprint(i), EntityID: "item:1", Key: fmt.Sprint("key", i), Value: json.RawMessage(value),
		})
		check(t, err)
	}
	p := openTab(t, d.url+"#view=entity&entity=item:1&event=1")
	for _, selector := range []string{".value", ".history", ".event .text"} {
		p.sees(selector, values...)
	}
	p.sees(".panel pre", values[1])
}

func TestARetractedFactIsShownAsEnded(t *testing.T) {
	d := newDaemon(t)
	d.observe("day", "team:ops", "deploy_day", "Tuesday")
	d.observe("hour", "team:ops", "deploy_hour", "noon")
	p := openTab(t, d.url+"#view=entity&entity=team:ops")
	p.counts(".value", 2)
	_, err := d.Retract(t.Context(), runtime.RetractRequest{Supersedes: "day", Reason: "any day will do"})
	check(t, err)
	p.sees(".fact:has(.no-value)", "deploy_day", "ended", "Tuesday", "Retracted. Reason: any day will do")
	p.counts(".value", 1)
	p.sees(".event.end", "deploy_day was retracted. Reason: any day will do")
	p.fitsAPhone("entity")

	d.observe("again", "team:ops", "deploy_day", "Friday")
	p.sees(".value", "Friday")
	p.counts(".card.fact", 2)
}

func TestALaterPageOfFactsGivesWayToThePast(t *testing.T) {
	d := newDaemon(t)
	for i := range 30 {
		d.observe(fmt.Sprint(i), "team:ops", fmt.Sprint("key", i), fmt.Sprintf("value %d.", i))
	}
	p := openTab(t, d.url+"#view=entity&entity=team:ops")
	p.choose(".links a", "More facts")
	p.counts(".card.fact", 6)
	later := eval[string](p, "location.hash")
	eval[bool](p, `(time.value = 3, time.dispatchEvent(new Event("input")))`)
	p.counts(".card.fact", 3)

	p.expectLog("400")
	p.visit(later + "&at=2")
	p.counts(".card.fact", 2)
	p.counts("[role=alert]", 0)
}
