package browsertest_test

import (
	"fmt"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func (d *daemon) noFileHas(texts ...string) {
	d.t.Helper()
	if files := featuretest.FilesWith(d.t, d.dir, texts...); files != nil {
		d.t.Errorf("%v hold one of %q", files, texts)
	}
}

func TestForgettingShowsWhatWouldGoAndErasesOnlyThat(t *testing.T) {
	d := newDaemon(t)
	d.checkoutProject()
	p := openTab(t, d.url+"#project=checkout")
	p.expectLog("409")

	p.begin(".memory.rule", "Forget")
	p.sees("dialog .going", "Never log card numbers.", "step of a session", "Make the payment webhook safe", "session's summary")
	p.sees("dialog .total", "1 rule, 1 session's summary, 1 step of a session")
	p.counts("dialog .going li", 3)
	p.fitsAPhone("forget")
	p.press("\r") // The focus starts on Cancel.
	p.focusIsOn(".memory.rule", "Forget")

	p.begin(rowOf("new"), "Forget")
	p.sees("dialog .going", "Postgres 17", "Its other versions", "Postgres 15")
	p.sees("dialog .total", "1 correction and 1 fact")
	late := d.event("chat:1", event.MessageRecorded{Speaker: "Bo", Text: "so we are on seventeen"})
	late.Metadata = []byte(`{"derived_from": ["new"]}`)
	d.write(late)
	p.confirm()
	p.sees("dialog [role=alert]", "What would go has changed")
	p.sees("dialog .going", "so we are on seventeen")
	_, err := d.Event(t.Context(), "", "old")
	check(t, err)

	p.finish("Forgotten for good")
	p.loses("Postgres")
	p.sees(".memory.rule", "Never log card numbers.")
	p.focusIsOn(rowOf("staging"), "Unpin")
	d.noFileHas("Postgres", "seventeen")
}

func TestAnApplicationsTokenForgetsAMemoryAndThenItsUser(t *testing.T) {
	d := newDaemon(t)
	for i := range 24 {
		d.converse("ana@example.com", fmt.Sprintf(`"I have walked the dog %d times this week"`, i+2))
	}
	d.converse("ana@example.com", `"I am allergic to shellfish"`)
	d.converse("bo", `"I keep bees"`)
	p := openTab(t, d.url+"#user=ana@example.com&token="+d.grant("read write", runtime.Grant{}))

	p.begin(".memory:first-child", "Forget")
	p.sees("dialog", "1 message would go", "allergic to shellfish")
	p.finish("Forgotten for good")
	p.loses("shellfish")

	p.begin(".tabs", "Forget this user")
	p.sees("dialog", "24 messages would go", "the user's id", "dog 25 times", "The rest would go too")
	p.counts("dialog .going li", 20)
	p.fitsAPhone("forget-user")
	p.finish("Forgotten for good")
	p.sees(".users", "bo")
	p.loses("example.com")
	p.await(`!(location.href + document.title).includes("example")`)
	d.noFileHas("shellfish", "walked the dog", "example.com")
}
