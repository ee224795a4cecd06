package browsertest_test

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestRecallShowsItsCutsAndWhyNot(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url+"#view=recall")
	p.enter("[name=q]", "deploy")
	p.sees(".arm", "bm25", "Deploy after dusk", "unavailable")
	p.lacks(".ranking", "Past the limit")
	p.enter("[name=limit]", "1")
	p.sees(".cut-line", "Past the limit of 1")
	p.counts(".hit", 1)
	p.choose(".cut button", "Why not?")
	p.sees(".verdict .badge", "below limit")
	p.enter("[name=expect]", "Tuesday")
	p.sees(".verdict", "superseded", "Thursday")
	p.lacks(".verdict", "does not rank it")
	p.enter("[name=limit]", "5")
	p.enter("[name=budget]", "5")
	p.sees(".cut-line", "Over the budget of 5 tokens")
}

// say writes a turn of one conversation, on a day of 2023.
func (d *daemon) say(id string, month time.Month, speaker, text string) {
	d.t.Helper()
	e := d.event("chat:1", event.MessageRecorded{Speaker: speaker, Text: text})
	e.ID, e.Timestamp = id, time.Date(2023, month, 15, 12, 0, 0, 0, time.UTC)
	e.Metadata = fmt.Appendf(nil, `{"session_id":%q}`, month)
	d.write(e)
}

func TestRecallExplainsEachScoreInWordsAndNumbers(t *testing.T) {
	d := newDaemon(t)
	d.say("right", time.May, "Ada", "I painted a lighthouse.")
	d.say("other", time.May, "Bo", "I painted a harbour.")
	d.say("late", time.September, "Ada", "I painted a meadow.")
	d.say("asking", time.September, "Bo", "Was it painted in oils?")
	const question = "What did Ada paint in May 2023?"
	p := openTab(t, d.url+"#view=recall&relevance=0&q="+url.QueryEscape(question))
	p.sees(".hit[data-id=right] summary", "date +", "speaker 0.00", "words +")
	p.sees(".hit[data-id=other] summary", "speaker −2.16")
	p.sees(".hit[data-id=late] summary", "date 0.00")
	p.lacks("main", "context")

	recalled, err := d.Recall(t.Context(), runtime.RecallRequest{Query: question, MinRelevance: new(0.0), Explain: true})
	check(t, err)
	p.counts(".hit", 4)
	for _, ranked := range recalled.Explanation.Fused {
		hit, points := ".hit[data-id="+ranked.ID+"] ", 0.0
		p.sees(hit+".relevance", fmt.Sprintf("relevance %.2f", ranked.Relevance))
		for _, feature := range ranked.Features {
			p.sees(hit+".points td", feature.Description)
			points += feature.Part
		}
		for _, parts := range []string{".part", ".signal b", ".total"} {
			p.await(`[...document.querySelectorAll(%q)].reduce((sum, e) => sum + Math.round(100 * e.textContent.replace("−", "-")), 0) === Math.round(100 * %v)`,
				hit+parts, points)
		}
	}

	p.choose(".hit[data-id=other] summary", "points")
	d.say("news", time.October, "Ada", "I painted a fence.")
	p.counts(".hit", 5)
	p.await(`document.activeElement.matches("[data-id=other] details[open] > summary")`)
	p.fitsAPhone("recall")
}

func TestRecallShowsWhatIsIrrelevantAndWhatSeemsOutdated(t *testing.T) {
	d := newDaemon(t)
	d.remember("old", "The staging database listens on port 5432")
	d.remember("new", "The staging database now listens on port 6543")
	d.remember("wine", "A glass of port goes well with cheese")
	p := openTab(t, d.url+"#view=recall&q="+url.QueryEscape("Which port does the staging database listen on?"))
	p.sees(".hit[data-id=old] .outdated", "Seems outdated")
	p.await(`document.querySelector(".outdated a").hash.includes("id=new")`)
	p.sees(".hit[data-id=new]", "Seems to replace")

	p.enter("[name=relevance]", "0.6")
	p.sees(".left-out", "1 candidate", "a relevance of 0.60", "glass of port")
	p.lacks(".hit", "glass of port")
	p.fitsAPhone("recall-left-out")
	p.choose(".left-out a", "Lower it to 0.")
	p.sees(".hit", "glass of port")
	p.sees(".left-out", "Every candidate reaches")
}

func TestRecallWarnsThatASearchIsBehind(t *testing.T) {
	needBrowser(t)
	model := featuretest.NewModel("topics", 4)
	d := startDaemon(t, runtime.Options{Embedder: model}, nil)
	d.remember("refused", "A note with poison in it")
	p := openTab(t, d.url+"#view=recall&q=kitten")
	p.sees(".notice", "may lack something: 1 event is not embedded")
	p.sees(".notice code", "memrt sync")
}

func TestWhyNotIsInViewAndAnswersWhatIsTyped(t *testing.T) {
	d := newDaemon(t)
	for i := range 25 {
		d.remember(fmt.Sprint("note", i), fmt.Sprint("Invoice number ", 100+i))
	}
	d.remember("cat", "The cat is called Miso")
	const inView = `((box, main) => box.top >= main.top && box.bottom <= main.bottom)(
		document.querySelector(".verdict").getBoundingClientRect(), document.querySelector("main").getBoundingClientRect())`
	p := openTab(t, d.url+"#view=recall&q=invoice")
	p.choose(".cut:nth-child(18) button", "Why not?") // The line of the limit is among them.
	p.sees(".verdict", "rank 17 of 25")
	p.await(inView)

	retype := func(question string) { eval[string](p, `document.querySelector("[name=q]").value = %q`, question) }
	retype(" cat ")
	p.choose(".cut:nth-child(18) button", "Why not?")
	p.sees(".verdict", "no match", "Questioncat")
	p.await(inView)
	p.sees(".hit", "Miso")

	retype("invoice")
	p.enter("[name=expect]", " called Miso ")
	p.sees(".verdict", "no match", "Questioninvoice", "The cat is called Miso")
	p.lacks("main", "`")
}

func TestWhyNotTellsOfARetractionAndOfOtherMatches(t *testing.T) {
	d := newDaemon(t)
	d.observe("day", "team:ops", "deploy_day", "Tuesday")
	d.withdraw("day", "it was a guess")
	d.remember("lunch", "Lunch is at noon")
	d.remember("window", "Deploy at noon")
	p := openTab(t, d.url+"#view=recall&q=deploy&expect=day")
	p.sees(".verdict", "Ended byA retraction. Reason: it was a guess")
	p.enter("[name=expect]", "at noon")
	p.sees(".verdict", "Deploy at noon", "Of 2 events with that phrase", "ranks it 1 of")
}

func TestHintsNameAUserOnlyToCommandsThatTakeOne(t *testing.T) {
	d := newDaemon(t)
	p := openTab(t, d.url+"#view=recall&tenant=acme&user=ana&q=deploy&expect=nothing")
	p.sees(".verdict", "never captured")
	if got, want := p.texts(".verdict code"), []string{"memrt status --tenant acme --user ana", "memrt doctor --tenant acme"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A click is lost if news replaces its target between the press and the release.
func TestButtonsAndLinksOutlastNews(t *testing.T) {
	d := newDaemon(t)
	for i := range 3 {
		d.remember(fmt.Sprint("note", i), fmt.Sprint("Invoice number ", 100+i))
	}
	for i, view := range [][4]string{
		{"view=recall&q=invoice&limit=1", ".cut .why-not", ".ranking header", "of 4 candidates"},
		{"view=plugins", ".projections a", ".projections", "ok 005"},
	} {
		p := openTab(t, d.url+"#"+view[0])
		p.await(`(window.pressed = document.querySelector(%q), pressed?.focus(), pressed)`, view[1])
		d.remember(fmt.Sprint("news", i), "Another invoice came in the post, and it is not paid yet")
		p.sees(view[2], view[3])
		p.await(`pressed.isConnected`)
	}
}
