package browsertest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
)

func (d *daemon) newestOffset() uint64 {
	d.t.Helper()
	page, err := d.Events(d.t.Context(), runtime.EventsRequest{Types: []string{"*", "memrt.*"}, Reverse: true, Limit: 1})
	check(d.t, err)
	return page.Events[0].Offset
}

func TestMemoriesAreListedInPlainWordsBesideTheNextStart(t *testing.T) {
	d := newDaemon(t)
	d.checkoutProject()
	before := d.newestOffset()
	p := openTab(t, d.url)
	p.sees(".memory", "Drafts live under", "in website", "in checkout")
	p.sees(".preview h2", "next start in checkout")
	p.await(`(document.querySelector("#project").focus(), true)`)
	p.press("c")
	p.await(`location.hash.includes("project=checkout")`)
	p.loses("Drafts live under")

	p.sees(".memory.rule", "Never log card numbers.", "Said by the user in a session with claude-code", "Told at the next start")
	p.sees(".memory.session", "rate limiting", "Summed up by memrt")
	p.sees(".memory.record", "migrations: Run a migration", "Approved by the store's owner")
	p.sees(".memory.lesson", "Freeze the clock", "Proposed by an agent", "Waits for approval")
	p.lacks(".memory.lesson", "next start")
	p.sees("[data-id=staging]", "Pinned")
	p.sees("[data-id=new]", "database · version: Postgres 17", "Replaces Postgres 15 from a tool")
	p.sees("[data-id=eu]", "Disputed", "Reported by a tool")
	p.counts(".memory .origin time", 9)
	p.fitsAPhone("memories")
	p.choose(".preview summary", "next start")
	p.fitsAPhone("memories-list")

	if after := d.newestOffset(); after != before {
		t.Errorf("looking took the log from %d to %d", before, after)
	}
	shown, zone := eval[string](p, "%s", textOf(".preview pre")), eval[string](p, "Intl.DateTimeFormat().resolvedOptions().timeZone")
	given, err := d.Deliver(t.Context(), runtime.DeliverRequest{Project: "checkout", Session: "next", TimeZone: zone})
	check(t, err)
	if shown != given.Text {
		t.Errorf("the page shows:\n%s\nbut the agent is told:\n%s", shown, given.Text)
	}

	p.choose(".chips a", "Facts")
	p.counts(".memory", 3)
	p.enter("[name=q]", "postgres")
	p.counts(".memory", 1)
	p.enter("[name=q]", "staging")
	p.sees(".empty", "No memory has these words")
	p.choose(".chips a", "All")
	p.counts(".memory", 2)
}

func TestMemoriesPageBothWaysAndSayWhatTheStartHasNoRoomFor(t *testing.T) {
	d := newDaemon(t)
	for i := range 53 {
		d.noteIn("shop", fmt.Sprint("n", i), fmt.Sprintf("Note %d. %s The end of %d.", i, strings.Repeat("It goes on at length. ", 40), i))
	}
	p := openTab(t, d.url+"#project=shop")
	p.sees("[data-id=n52]", "Told at the next start")
	p.sees("[data-id=n45]", "No room at the next start")
	p.lacks("[data-id=n40]", "next start")
	p.lacks(".memory", "The end of 52.")
	p.choose("[data-id=n52] a", "Show all")
	p.sees(".memory", "The end of 52.")
	for _, turn := range []struct {
		link, first string
		rows        int
	}{{"Older", "Note 27.", 25}, {"Older", "Note 2.", 3}, {"Newer", "Note 27.", 25}, {"Newer", "Note 52.", 25}} {
		p.choose(".pages a", turn.link)
		p.sees(".memory:first-child", turn.first)
		p.counts(".memory", turn.rows)
	}
	p.lacks(".pages", "Newer")
}

func TestMemoriesAndTheNextStartFollowTheSlider(t *testing.T) {
	d := newDaemon(t)
	d.factIn("shop", "price", "plan:pro", "price", `1.10`)
	then := d.newestOffset()
	d.correct("price", "free")
	d.noteIn("blog", "later", "Written later")
	p := openTab(t, d.url+fmt.Sprint("#at=", then))
	p.sees(".memory", "price: 1.10")
	p.sees(".preview", "would have been told", "1.10")
	p.lacks("main", "free")
	p.lacks("main", "blog")
	p.visit("at=0")
	p.sees(".empty", "Nothing is remembered yet", "You are looking at the past")
	p.loses("1.10")
	p.visit("project=shop")
	p.sees(".memory", "price: free", "Replaces 1.10")
}

func TestAForgottenMemoryLeavesTheListTheSearchAndTheNextStart(t *testing.T) {
	d := newDaemon(t)
	d.noteIn("shop", "kept", "The door is blue")
	d.noteIn("shop", "first", "The door code is quokka")
	d.correct("first", "The door code is wombat")
	d.noteIn("shop", "second", "The door opens to numbat")
	p := openTab(t, d.url+"#project=shop")
	p.sees(".replaced", "quokka")
	p.sees(".preview", "wombat")
	_, err := d.Forget(t.Context(), runtime.ForgetRequest{EntityID: "node:note:first"})
	check(t, err)
	p.loses("quokka")
	p.loses("wombat")

	p.enter("[name=q]", "door")
	p.await(`location.hash.includes("q=door")`)
	p.sees(".memory", "numbat")
	p.sees(".preview", "numbat")
	d.erase("second")
	p.loses("numbat")
	p.sees(".memory", "blue")
	p.sees(".preview", "blue")
}

func TestMarkupInAMemoryStaysText(t *testing.T) {
	d := newDaemon(t)
	d.turn(markup, "s", 0, "Never use "+markup, markup)
	d.noteIn(markup, markup, markup)
	d.factIn(markup, "fact", markup, markup, string(d.quote(markup)))
	d.correct("fact", "`"+markup+"`")
	d.converse(markup, string(d.quote(markup)))
	p := openTab(t, d.url)
	for _, place := range []string{".words", ".subject", ".replaced", ".origin", "option", ".preview h2"} {
		p.sees(place, markup)
	}
	p.sees(".preview pre", "window.ran")
	p.counts("main :is(script, img, .memory code)", 0)
	p.choose(".tabs a", "Users")
	p.choose(".users a", markup)
	p.sees(".message .words", markup)
	p.counts("main :is(script, img)", 0)
	p.await("!window.ran")
}

func TestATenantWithOnlyUsersOpensOnThem(t *testing.T) {
	d := newDaemon(t)
	for i := range 52 {
		d.converse(fmt.Sprintf("customer-%02d", i), `"Hello"`)
	}
	d.converse("customer-07", `[{"role": "user", "content": "I am allergic to shellfish"}, {"role": "assistant", "content": "I will leave it out."}]`)
	_, err := d.Observe(runtime.WithUser(t.Context(), "customer-07"), runtime.ObserveRequest{EntityID: "user", Key: "food_allergy", Value: d.quote("shellfish")})
	check(t, err)
	p := openTab(t, d.url)
	p.counts(".users li", 50)
	p.fitsAPhone("memories-users")
	p.choose(".pages a", "Next")
	p.counts(".users li", 2)
	p.choose(".pages a", "Previous")
	p.counts(".users li", 50)
	p.enter("[name=who]", "R-07")
	p.counts(".users li", 1)
	p.choose(".users a", "customer-07")
	p.sees(".memory.message", "I am allergic to shellfish", "Said by the user", "Said by the assistant", "Told as context")
	p.sees(".memory.fact", "food allergy: shellfish")
	p.sees(".preview", "about this user", "no start of a session", "allergic to shellfish")
	p.fitsAPhone("memories-user")
	p.choose(".tabs a", "All users")
	p.counts(".users li", 50)
	p.choose(".tabs a", "Projects")
	p.sees(".empty", "Nothing is remembered")
}

func TestATokenForOneProjectHasItsMemoriesAndNoOthers(t *testing.T) {
	d := newDaemon(t)
	d.checkoutProject()
	d.noteIn("", "global", "Answer in few words")
	d.converse("customer-1", `"Hello"`)
	p := openTab(t, d.url+"#token="+d.token("site", "website"))
	p.sees(".memory", "Drafts live under")
	p.counts(".memory", 1)
	p.sees(".preview pre", "Drafts live under")
	for _, other := range []string{"checkout", "few words", "Users"} {
		p.lacks("main", other)
	}
}

func TestAProjectThatTheChooserLacksIsTyped(t *testing.T) {
	d := newDaemon(t)
	for i := range 31 {
		d.noteIn(fmt.Sprint("project-", i), "", fmt.Sprint("Note ", i, "."))
	}
	p := openTab(t, d.url)
	p.counts("#project option", 31)
	p.enter("[name=project]", "project-0")
	p.counts(".memory", 1)
	p.sees("#project :checked", "project-0")
}

func TestTheSlidersStartDoesNotTurnToTheUsers(t *testing.T) {
	d := newDaemon(t)
	d.noteIn("shop", "n", "Deploy before noon")
	d.converse("ana", `"Hello"`)
	p := openTab(t, d.url)
	p.sees(rowOf("n"), "Deploy before noon")
	p.visit("tenant=default&at=0")
	p.sees(".empty", "looking at the past")
}
