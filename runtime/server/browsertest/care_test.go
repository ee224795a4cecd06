package browsertest_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func rowOf(id string) string { return fmt.Sprintf(".memory[data-id=%q]", id) }

// begin presses one of a row's buttons, and waits until its dialog can write.
func (p *tab) begin(row, action string) {
	p.t.Helper()
	p.choose(row+" .care button", action)
	p.counts("dialog[open] .primary:enabled", 1)
}

// rewrite replaces the text of a dialog's field.
func (p *tab) rewrite(name, text string) {
	p.t.Helper()
	p.await(`((e) => (e?.focus(), e?.select(), e === document.activeElement))(document.querySelector("dialog [name=%s]"))`, name)
	p.press(text)
}

func (p *tab) holds(name, text string) {
	p.t.Helper()
	p.await(`document.querySelector("dialog [name=%s]")?.value === %q`, name, text)
}

func (p *tab) confirm() {
	p.t.Helper()
	p.choose("dialog .primary", "")
}

// finish confirms, and waits for the dialog to give way to a word on what was done.
func (p *tab) finish(said string) {
	p.t.Helper()
	p.confirm()
	p.counts("dialog", 0)
	p.sees(".toast", said)
}

func (p *tab) focusIsOn(row, action string) {
	p.t.Helper()
	p.await(`document.activeElement.matches(%q) && document.activeElement.textContent === %q`, row+" button", action)
}

// offers holds a row to its buttons.
func (p *tab) offers(row, actions string) {
	p.t.Helper()
	p.await(`document.querySelector(%q) && %s === %q`, row, textOf(row+" .care button"), strings.ReplaceAll(actions, " ", "\n"))
}

// newestOf returns the last event of a type, in a user's space or with no user in the tenant.
func (d *daemon) newestOf(user, eventType string) event.Event {
	d.t.Helper()
	ctx := d.t.Context()
	if user != "" {
		ctx = runtime.WithUser(ctx, user)
	}
	page, err := d.Events(ctx, runtime.EventsRequest{Types: []string{eventType}, Reverse: true, Limit: 1})
	check(d.t, err)
	if len(page.Events) == 0 {
		d.t.Fatalf("there is no %s", eventType)
	}
	return page.Events[0]
}

func (d *daemon) wantCorrection(user, value string, standing event.Standing) event.Event {
	d.t.Helper()
	e := d.newestOf(user, event.TypeMemoryCorrected)
	if !strings.Contains(string(e.Payload), `"value":`+value+",") || e.Standing() != standing {
		d.t.Fatalf("the correction is %.300s by %s, want %.300s by %s", e.Payload, e.Standing(), value, standing)
	}
	return e
}

func TestAPersonLooksAfterAProjectByKeyboard(t *testing.T) {
	d := newDaemon(t)
	d.checkoutProject()
	p := openTab(t, d.url+"#project=checkout")

	p.choose(rowOf("new")+" button", "Pin")
	p.sees(rowOf("new"), "Pinned")
	p.focusIsOn(rowOf("new"), "Unpin")
	p.choose(rowOf("staging")+" button", "Unpin")
	p.focusIsOn(rowOf("staging"), "Pin")

	p.begin(".memory.rule", "Correct")
	p.holds("value", "Never log card numbers.")
	p.press(kb.Escape)
	p.focusIsOn(".memory.rule", "Correct")
	p.begin(".memory.rule", "Correct")
	p.rewrite("value", "Never log card numbers, nor 1 digit of them.")
	p.fitsAPhone("correct")
	p.do(chromedp.KeyEvent("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.sees(".preview pre", "nor 1 digit of them")
	p.focusIsOn(rowOf(d.wantCorrection("", `"Never log card numbers, nor 1 digit of them."`, event.StandingUser).ID), "Correct")

	p.begin(rowOf("us"), "Retract")
	p.press("we left that region")
	p.fitsAPhone("retract")
	p.press("\r")
	p.counts(rowOf("us"), 0)
	p.focusIsOn(rowOf("eu"), "Pin")
	if e := d.newestOf("", event.TypeMemoryRetracted); !strings.Contains(string(e.Payload), "we left that region") {
		t.Errorf("the retraction is %s", e.Payload)
	}
}

func TestALessonIsApprovedAndItsRecordRevisedAndWithdrawn(t *testing.T) {
	d := newDaemon(t)
	d.checkoutProject()
	p := openTab(t, d.url+"#project=checkout")
	p.expectLog("409")
	p.begin(".memory.lesson", "Approve")
	p.press("migrations\tpayments\r")
	p.sees("dialog [role=alert]", "has that name already")
	p.fitsAPhone("approve")
	p.rewrite("name", "clocks")
	p.finish("Approved")
	p.counts(".memory.lesson", 0)
	p.sees(".preview pre", "Freeze the clock")

	p.begin(".memory.record:first-child", "Correct")
	p.rewrite("value", "Freeze the clock in every test.")
	_, err := d.Approve(t.Context(), runtime.ApproveRequest{Name: "clocks", Text: "Use the fake clock."})
	check(t, err)
	p.confirm()
	p.sees("dialog [role=alert]", "was changed", "Use the fake clock.")
	p.finish("Corrected")
	p.sees(".memory.record:first-child", "in every test", "revision 3")
	p.begin(".memory.record:first-child", "Retract")
	p.finish("Retracted")

	page, err := d.Records(t.Context(), runtime.RecordsRequest{Name: "clocks"})
	check(t, err)
	var revisions []string
	for _, r := range page.Records {
		revisions = append(revisions, strings.Join([]string{r.Status, r.Kind, r.Owner, r.Project}, " "))
	}
	if got := fmt.Sprint(revisions); got != "[superseded procedure payments checkout superseded procedure payments checkout withdrawn procedure payments checkout]" {
		t.Errorf("the revisions are %s", got)
	}
}

func TestACorrectionStartsFromTheWholeValueAndKeepsItsType(t *testing.T) {
	d := newDaemon(t)
	long := strings.Repeat("It goes on at length. ", 200) + "The end."
	d.noteIn("shop", "long", long)
	d.factIn("shop", "limits", "plan", "limits", `{"price":1.10,"seats":12345678901234567890}`)
	d.factIn("shop", "zip", "office", "zip", `"10115"`)
	d.factIn("shop", "rate", "plan", "rate", `0.50`)
	p := openTab(t, d.url)

	p.begin(rowOf("long"), "Correct")
	p.holds("value", long)
	p.finish("Corrected")
	d.wantCorrection("", string(d.quote(long)), event.StandingUser)

	p.begin(rowOf("limits"), "Correct")
	p.finish("Corrected")
	d.wantCorrection("", `{"price":1.10,"seats":12345678901234567890}`, event.StandingUser)

	p.begin(rowOf("zip"), "Correct")
	p.rewrite("value", " ")
	p.confirm()
	p.sees("dialog [role=alert]", "There is no text")
	p.rewrite("value", "10117")
	p.finish("Corrected")
	d.wantCorrection("", `"10117"`, event.StandingUser)

	p.begin(rowOf("rate"), "Correct")
	p.holds("value", "0.50")
	p.rewrite("value", "0,70")
	p.confirm()
	p.sees("dialog [role=alert]", "not JSON")
	p.rewrite("value", "0.70")
	p.finish("Corrected")
	d.wantCorrection("", `0.70`, event.StandingUser)
}

func TestASessionsSummaryCanBeCorrectedOrForgotten(t *testing.T) {
	d := newDaemon(t)
	d.checkoutProject()
	p := openTab(t, d.url+"#project=checkout&kind=session")
	p.begin(".memory:last-child", "Correct")
	p.rewrite("value", "Tokens got a limit of 60 a minute.")
	p.finish("Corrected")
	p.sees(".memory.session:first-child", "Tokens got a limit")
	p.begin(".memory:first-child", "Forget")
	p.sees("dialog .going", "Tokens got a limit", "Its other versions", "Add rate limiting")
	p.finish("Forgotten")
	p.begin(".memory", "Forget")
	p.finish("Forgotten")
	p.sees(".empty", "none of this kind")
	p.await(`document.activeElement.matches("main")`)
}

func TestACorrectionMeetsSomeoneElsesChange(t *testing.T) {
	d := newDaemon(t)
	d.observe("day", "team:ops", "deploy_day", "Tuesday")
	d.remember("window", "Deploy before noon")
	p := openTab(t, d.url)
	p.expectLog("409")

	p.begin(rowOf("day"), "Correct")
	p.rewrite("value", "Fri")
	d.correct("day", "Thursday")
	p.sees("main", "Thursday")
	p.press("day")
	p.confirm()
	p.sees("dialog [role=alert]", "was changed", "Thursday", "Nothing was saved")
	p.holds("value", "Friday")
	p.fitsAPhone("conflict")
	d.wantCorrection("", `"Thursday"`, event.StandingAgent)
	d.observe("other", "team:ops", "pager", "Ada") // No conflict, though it has the same entity.
	p.finish("Corrected")
	p.sees(".memory.fact .words", "Friday")
	p.lacks(".memory .words", "Thursday")

	p.begin(rowOf("window"), "Correct")
	p.rewrite("value", "Deploy at dawn")
	_, err := d.Retract(t.Context(), runtime.RetractRequest{Supersedes: "window"})
	check(t, err)
	p.confirm()
	p.sees("dialog [role=alert]", "was retracted")
	p.holds("value", "Deploy at dawn")
	p.counts("dialog .primary:enabled", 0)
	d.wantCorrection("", `"Friday"`, event.StandingUser)
}

func TestADialogKeepsNothingThatIsForgotten(t *testing.T) {
	d := newDaemon(t)
	p := openTab(t, d.url)
	p.expectLog("404")
	for _, action := range []string{"Correct", "Retract", "Approve", "Forget"} {
		if action == "Approve" {
			_, err := d.Propose(t.Context(), runtime.ProposeRequest{ID: action, Text: "open sesame"})
			check(t, err)
		} else {
			d.remember(action, "open sesame")
		}
		p.begin(rowOf(action), action)
		p.sees("dialog", "open sesame")
		d.erase(action)
		p.sees("dialog [role=alert]", "has been forgotten")
		p.loses("open sesame")
		p.counts("dialog :is(textarea, input, .primary:enabled)", 0)
		p.press("\r")
		p.counts("dialog", 0)
	}
}

func TestADialogWritesOnlyWhereItWasOpened(t *testing.T) {
	d := newDaemon(t)
	d.remember("n", "Deploy before noon")
	d.remember("later", "Deploy on weekdays")
	// The same id elsewhere would take a write that strayed.
	_, err := d.Remember(t.Context(), runtime.RememberRequest{Tenant: "other", ID: "n", Text: "Another tenant's"})
	check(t, err)
	_, err = d.Remember(runtime.WithUser(t.Context(), "ana"), runtime.RememberRequest{ID: "n", Text: "A user's"})
	check(t, err)
	p := openTab(t, d.url)
	for _, moved := range []string{"tenant=default&at=1", "tenant=other", "tenant=default&user=ana"} {
		p.visit("tenant=default&q=deploy")
		p.begin(rowOf("n"), "Retract")
		// All in one task, and so before the page hears of the new address.
		eval[bool](p, `(location.hash = %q, document.querySelector("dialog .primary").click(), document.querySelector(".care button").click(), true)`, moved)
		p.counts("dialog", 0)
		p.counts(".memory", 1)
		p.sees(rowOf("n"), "")
	}
	p.visit("tenant=default")
	p.begin(rowOf("n"), "Correct")
	p.visit("tenant=default&at=1")
	p.counts("dialog, .care", 0)
	p.sees(rowOf("n"), "Deploy before noon")
	p.await(`!performance.getEntriesByType("resource").some(({name}) => /\/v1\/(retract|correct|pin)/.test(name))`)
}

func TestMarkupStaysTextInEveryDialog(t *testing.T) {
	d := newDaemon(t)
	d.observe(markup, markup, markup, markup)
	_, err := d.Propose(t.Context(), runtime.ProposeRequest{Text: "</textarea>" + markup})
	check(t, err)
	d.converse(markup, `"hello"`)
	p := openTab(t, d.url+"#show=projects")
	inert := func(row, action string) {
		p.begin(row, action)
		p.sees("dialog", markup)
		p.await(`!window.ran && !document.querySelector("dialog :is(script, img)")`)
		p.press(kb.Escape)
		p.counts("dialog", 0)
	}
	inert(".lesson", "Approve")
	for _, action := range []string{"Correct", "Retract", "Forget"} {
		inert(".fact", action)
	}
	p.visit("user=" + url.QueryEscape(markup))
	inert(".tabs", "Forget this user")
}

func TestControlsOutlastALinkToTheSameList(t *testing.T) {
	d := newDaemon(t)
	d.remember("n", "Deploy before noon")
	p := openTab(t, d.url)
	p.sees(rowOf("n"), "Deploy before noon")
	p.choose(".sidebar a", "Memories")
	p.await(`location.hash.includes("view=memories")`)
	p.begin(rowOf("n"), "Correct")
	p.visit("view=timeline&tenant=default")
	p.counts("dialog", 0)
}

func TestACorrectionIsNotPutDownToTheAgentOfWhatItReplaces(t *testing.T) {
	d := newDaemon(t)
	d.turn("checkout", "s1", 0, "Make the webhook safe to retry. Never log card numbers.", "It is now.")
	p := openTab(t, d.url)
	for _, row := range []string{".memory.rule", ".memory.session"} {
		p.sees(row+" .origin", "a session with claude-code")
		p.begin(row, "Correct")
		p.rewrite("value", "Never log secrets.")
		p.finish("Corrected")
		p.sees(row+" .replaced", "Replaces")
		p.sees(row+" .origin", "Said by the user ·")
	}
}
