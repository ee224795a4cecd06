package browsertest_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// derived is a note that was made from some events.
func (d *daemon) derived(id, text string, from ...string) event.Event {
	d.t.Helper()
	metadata, err := json.Marshal(map[string]any{event.DerivedFrom: append([]string{}, from...)})
	check(d.t, err)
	return event.Event{ID: id, Type: "team.note", EntityID: "note:" + id, Payload: fmt.Appendf(nil, `{"text":%s}`, d.quote(text)), Metadata: metadata}
}

func (d *daemon) decideOn(id, action string, memories ...string) {
	d.t.Helper()
	_, err := d.Decide(d.t.Context(), runtime.DecideRequest{ID: id, Action: action, MemoryEventIDs: memories})
	check(d.t, err)
}

func (d *daemon) withdraw(id, reason string) {
	d.t.Helper()
	_, err := d.Retract(d.t.Context(), runtime.RetractRequest{Supersedes: id, Reason: reason})
	check(d.t, err)
}

// boxes lists the events in the boxes of a selector as "ID STATE".
func (p *tab) boxes(selector string) []string {
	p.t.Helper()
	return eval[[]string](p, `[...document.querySelectorAll(%q)].map((box) =>
		new URLSearchParams(box.querySelector(".text a").hash).get("id") + " " + box.querySelector(".badge").textContent)`, selector)
}

func TestProvenanceRunsFromSourceToAction(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url+"#view=provenance")
	p.sees(".source", "A user's statement", "from conversation")
	p.sees(".memory", "Tuesday", "It was corrected after the decision", "Thursday")
	p.sees(".action", "ship the release")
	p.counts(".flow .broken", 2)
	p.sees(".properties", "Selects the same memories")
	p.fitsAPhone("provenance")
	p.choose(".memory .text a", "Tuesday")
	p.sees(".action", "The memory was superseded after this decision")
	p.enter("[name=id]", " ship ")
	p.sees(".flow h2", "Relied on 2 memories")
	p.choose(".card header a", "Open it as it was")
	p.sees(".hit", "Tuesday")
	p.expectLog("404")
	p.visit("view=provenance&id=day&at=1")
	p.sees(".empty", "No event has this id", "Return to now")
}

func TestAnEndedDecisionIsMarkedWhereverItIsShown(t *testing.T) {
	d := newDaemon(t)
	d.observe("day", "team:ops", "deploy_day", "Tuesday")
	d.decideOn("ship", "ship the release", "day")
	d.decideOn("tell", "tell the customers", "day")
	d.decideOn("rest", "take the day off", "day")
	p := openTab(t, d.url+"#view=provenance&id=ship")
	p.sees(".action .badge", "current")
	d.withdraw("ship", "the tests failed")
	d.correct("tell", "tell the customers next week")
	p.sees(".action", "retracted", "It was retracted. Reason: the tests failed")
	p.sees(".decisions li:has(.badge.bad)", "ship the release", "retracted")
	p.sees(".decisions li:has(.badge.warn)", "tell the customers", "superseded")
	p.counts(".decisions .badge", 2)
	p.fitsAPhone("provenance-retracted")

	p.choose(".decisions a", "tell the customers")
	p.sees(".action", "superseded", "It was corrected, to: tell the customers next week")
	p.choose(".memory .text a", "Tuesday")
	p.sees(".flow h2", "Used by 3 decisions")
	if got := p.boxes(".action"); !slices.Equal(got, []string{"rest current", "tell superseded", "ship retracted"}) {
		t.Errorf("got %q", got)
	}
}

func TestEndedMemoriesComeFirstAndAllCanBeReached(t *testing.T) {
	d := newDaemon(t)
	var ids []string
	var notes []event.Event
	for i := range 35 {
		ids = append(ids, fmt.Sprint("m", i+1))
		notes = append(notes, d.derived(ids[i], fmt.Sprint("memory ", i+1)))
	}
	d.write(notes...)
	d.decideOn("ship", "ship the release", ids...)
	d.withdraw("m34", "it was a guess")
	p := openTab(t, d.url+"#view=provenance")
	p.sees(".flow header", "Relied on 35 memories", "1 retracted · 34 current")
	p.sees(".broken .memory", "memory 34", "It was retracted after the decision. Reason: it was a guess")
	got := p.boxes(".memory")

	// A newer decision does not take the place of the one whose pages are being turned.
	p.choose("[aria-label='Next page']", "")
	d.decideOn("rest", "take the day off")
	p.sees(".decisions", "take the day off")
	p.sees(".pager span", "31–35 of 35")
	got = append(got, p.boxes(".memory")...)

	why, err := d.Why(t.Context(), runtime.WhyRequest{ID: "ship"})
	check(t, err)
	var want []string
	for _, memory := range why.Memories {
		want = append(want, fmt.Sprint(memory.ID, " ", memory.State))
	}
	if got[0] != "m34 retracted" || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q, want %q with the retracted one first", got, want)
	}
}

func TestEveryDecisionOnAMemoryCanBeReached(t *testing.T) {
	d := newDaemon(t)
	events := []event.Event{d.derived("rule", "deploy before noon")}
	for i := range 65 {
		events = append(events, d.event("team", event.DecisionRecorded{Action: fmt.Sprintf("deploy %d.", i+1), MemoryEventIDs: []string{"rule"}}))
	}
	d.write(events...)
	p := openTab(t, d.url+"#view=provenance&id=rule")
	p.counts(".action", 30)
	p.choose("[aria-label='Last page']", "")
	p.counts(".action", 5)
	p.sees(".action", "deploy 5.", "deploy 1.")
	p.press("[")
	p.sees(".pager span", "1–30 of 64")
}

func TestAChainOfDerivationIsDrawnAsAChain(t *testing.T) {
	d := newDaemon(t)
	d.write(d.derived("call", "the call with Acme"), d.derived("notes", "notes of the call", "call"), d.derived("mail", "a mail from Acme"),
		d.derived("digest", "the weekly digest", "notes", "mail"), d.derived("summary", "Acme wants a discount", "digest"))
	d.decideOn("offer", "offer 10% off", "summary")
	d.withdraw("notes", "they were of another call")
	p := openTab(t, d.url+"#view=provenance&id=offer")
	p.sees(".memory", "It was made from something that no longer stands")

	// Each source is in a list that hangs from the box of what was made from it.
	got := eval[[]string](p, `[...document.querySelectorAll(".source")].map((box) => [box, box.closest("ul").previousElementSibling]
		.map((e) => new URLSearchParams(e.querySelector(".text a").hash).get("id")).join(box.parentElement.matches(".broken") ? " ends " : " makes "))`)
	if want := []string{"digest makes summary", "notes ends digest", "call makes notes", "mail makes digest"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	p.sees(".broken > .source .badge", "retracted")
	p.fitsAPhone("provenance-chain")
}

func TestALongAndBranchingChainFitsAPhone(t *testing.T) {
	d := newDaemon(t)
	events := []event.Event{d.derived("step0", "step 0")}
	for i := 1; i <= 30; i++ {
		aside := fmt.Sprint("aside", i)
		events = append(events, d.derived(aside, aside), d.derived(fmt.Sprint("step", i), fmt.Sprint("step ", i), fmt.Sprint("step", i-1), aside))
	}
	d.write(events...)
	p := openTab(t, d.url+"#view=provenance&id=step30")
	p.sees(".source", "“step 10” was made from", "And from more")
	p.fitsAPhone("provenance-long")
}

func TestProvenanceShowsAForgottenMemoryWithNoText(t *testing.T) {
	d := newDaemon(t)
	d.observe("diet", "user:ana", "diet", "vegetarian zqxj")
	d.decide("menu", "order the salad", "vegetarian zqxj")
	decision, memory := openTab(t, d.url+"#view=provenance&id=menu&at=3"), openTab(t, d.url+"#view=provenance&id=diet")
	decision.sees(".properties", "vegetarian zqxj")
	for _, p := range []*tab{decision, memory} {
		p.sees(".memory", "vegetarian zqxj")
	}
	_, err := d.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"diet"}})
	check(t, err)
	for _, p := range []*tab{decision, memory} {
		p.sees(".memory", "It was forgotten, so its text is gone")
		p.sees(".action", "order the salad")
		p.erasedFromThePage("zqxj")
	}
	memory.fitsAPhone("provenance-forgotten")
}

func TestProvenanceNamesTheTokenThatWrote(t *testing.T) {
	d := newDaemon(t)
	made, err := d.CreateToken(t.Context(), runtime.TokenRequest{Name: "support-bot", Grant: runtime.Grant{Rights: []runtime.Right{"read", "write"}}})
	check(t, err)
	remember := program(t, d.dir, "remember", "--global", "--id", "note", "--server", d.url, "Refunds take a week")
	remember.Env = append(remember.Env, "MEMRT_TOKEN="+made.Secret)
	check(t, remember.Run())
	openTab(t, d.url+"#view=provenance&id=note&token="+made.Secret).sees(".source", "by support-bot")
}
