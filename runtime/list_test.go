package runtime_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

var everyKind = []string{"rule", "preference", "decision", "record", "note", "fact", "session", "message", "lesson"}

// listAll follows the cursor, two memories at a time.
func (s *store) listAll(request runtime.ListRequest) (all []runtime.ListedMemory) {
	s.t.Helper()
	for request.Limit = 2; ; {
		page := must(s.List(s.t.Context(), request))(s.t)
		if page.Status != runtime.OK {
			s.t.Fatalf("the list is %s: %s", page.Status, page.Reason)
		}
		all, request.Cursor = append(all, page.Memories...), page.Cursor
		if page.Cursor == 0 {
			return all
		}
	}
}

func idsOf(memories []runtime.ListedMemory) (ids []string) {
	for _, m := range memories {
		ids = append(ids, m.ID)
	}
	return ids
}

func (s *store) wantListed(request runtime.ListRequest, want ...string) {
	s.t.Helper()
	if got := idsOf(s.listAll(request)); !slices.Equal(got, want) {
		s.t.Errorf("%+v gave %q, want %q", request, got, want)
	}
}

func (s *store) stateFact(id, project, key, value string) {
	s.t.Helper()
	request := runtime.ObserveRequest{ID: id, EntityID: "service:api", Key: key, Value: json.RawMessage(value), Attribution: runtime.Attribution{Project: project}}
	must(s.Observe(s.t.Context(), request))(s.t)
}

func (s *store) replace(old, id, value string) {
	s.t.Helper()
	must(s.Correct(s.t.Context(), runtime.CorrectRequest{ID: id, Supersedes: old, Value: json.RawMessage(value)}))(s.t)
}

func (s *store) lastOffset() uint64 {
	s.t.Helper()
	return must(s.Events(s.t.Context(), runtime.EventsRequest{Types: []string{"*", "memrt.*"}, Reverse: true, Limit: 1}))(s.t).Events[0].Offset
}

// oneOfEachKind fills the project shop, and corrects a memory of each kind that can be.
func (s *store) oneOfEachKind() {
	t, shop := s.t, runtime.Attribution{Project: "shop"}
	a := s.session("shop", "s1")
	a.AddRateLimiting()
	a.say("Never log a card number.", "Noted.")
	a.say("I prefer table tests.", "Noted.")
	a.say("We decided to use Postgres for the ledger.", "Noted.")
	s.replace(s.remembered("shop", "card number").ID, "rule", `"Never log a card number or its code."`)
	must(s.Remember(t.Context(), runtime.RememberRequest{ID: "draft", Project: "shop", Text: "Staging resets on Monday"}))(t)
	s.replace("draft", "note", `"Staging resets on Sunday"`)
	s.stateFact("fact", "shop", "port", `8080`)
	s.stateFact("odd", "shop", "text", `"a key like any other"`)
	for _, id := range []string{"typo", "message"} {
		e := must(event.New("chat:1", event.MessageRecorded{Speaker: "user", Text: "lunch is at noon"}))(t)
		e.ID, e.Metadata = id, json.RawMessage(`{"project":"shop"}`)
		must(s.Append(t.Context(), "", e))(t)
	}
	s.replace("typo", "mended", `"lunch is at one"`)
	for _, id := range []string{"promoted", "lesson"} {
		must(s.Propose(t.Context(), runtime.ProposeRequest{ID: id, Text: "Run migrations before " + id, Attribution: shop}))(t)
	}
	must(s.Approve(t.Context(), runtime.ApproveRequest{ID: "record", Name: "migrations", Kind: "procedure", Owner: "ops", Lesson: "promoted"}))(t)
}

func TestAListOfOneKindIsThatPartOfTheWhole(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.oneOfEachKind()
	for _, project := range []string{"", "shop"} {
		all := s.listAll(runtime.ListRequest{Project: project, Kinds: everyKind})
		for _, kind := range everyKind {
			want := idsOf(slices.DeleteFunc(slices.Clone(all), func(m runtime.ListedMemory) bool { return string(m.Kind) != kind }))
			if len(want) == 0 {
				t.Errorf("there is no %s among %+v", kind, all)
			}
			s.wantListed(runtime.ListRequest{Project: project, Kinds: []string{kind}}, want...)
		}
	}
	s.wantListed(runtime.ListRequest{Kinds: []string{"lesson", "message", "fact", "note"}}, "lesson", "mended", "message", "odd", "fact", "note")
	s.wantListed(runtime.ListRequest{Project: "blog", Kinds: everyKind})
	if ids := idsOf(s.listAll(runtime.ListRequest{})); slices.Contains(ids, "message") || slices.Contains(ids, "lesson") {
		t.Errorf("a list that names no kinds has %q", ids)
	}
	if _, err := s.List(t.Context(), runtime.ListRequest{Kinds: []string{"rules"}}); !errors.Is(err, runtime.ErrInvalid) {
		t.Errorf("an unknown kind gave %v", err)
	}

	got := map[string]string{}
	for _, m := range s.listAll(runtime.ListRequest{Kinds: everyKind}) {
		got[m.ID] = fmt.Sprint(m.Key, "|", m.Name, "|", m.Revision, "|", m.Speaker, "|", string(m.Value))
	}
	for id, want := range map[string]string{
		"fact": `port||0||8080`, "record": `|migrations|1||"Run migrations before promoted"`, "message": `||0|user|"lunch is at noon"`,
		"note": `||0||"Staging resets on Sunday"`, "rule": `||0||"Never log a card number or its code."`,
	} {
		if got[id] != want {
			t.Errorf("%s has %s, want %s", id, got[id], want)
		}
	}
}

func TestAListSearchesWithinItsFilters(t *testing.T) {
	t.Parallel()
	s := open(t)
	for i, text := range []string{"The deploy window is short", "Deploys need two people, and a long wait after them", "Lunch is at noon", "A window is open somewhere in the office"} {
		must(s.Remember(t.Context(), runtime.RememberRequest{ID: fmt.Sprint("n", i), Project: "shop", Text: text}))(t)
	}
	must(s.Remember(t.Context(), runtime.RememberRequest{Project: "blog", Text: "deploy window"}))(t)
	s.stateFact("fact", "shop", "deploy_window", `"deploy window"`)
	found := idsOf(s.listAll(runtime.ListRequest{Project: "shop", Kinds: []string{"note"}, Query: "deploy window"}))
	if len(found) != 3 || found[0] != "n0" || !slices.Contains(found, "n1") || !slices.Contains(found, "n3") {
		t.Errorf("found %q", found)
	}
	s.wantListed(runtime.ListRequest{Project: "shop", Query: "zebra"})
	s.wantListed(runtime.ListRequest{Project: "none", Query: "deploy"})
}

func TestAListFindsFactsByWhatTheyAreAbout(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.stateFact("old", "shop", "port", `80`)
	s.stateFact("both", "shop", "name", `"the api service"`)
	s.stateFact("elsewhere", "blog", "port", `81`)
	must(s.Remember(t.Context(), runtime.RememberRequest{ID: "note", Project: "shop", Text: "Restart service:api after a deploy"}))(t)
	before := runtime.AsOfOffset(s.lastOffset())
	s.replace("old", "new", `443`)
	s.wantListed(runtime.ListRequest{Project: "shop", Query: " service:api "}, "new", "both", "note")
	s.wantListed(runtime.ListRequest{Project: "shop", Query: "service:api", AsOf: before}, "both", "old", "note")
	s.wantListed(runtime.ListRequest{Project: "shop", Query: "service:api", Kinds: []string{"note"}}, "note")
	s.wantListed(runtime.ListRequest{Project: "shop", Query: strings.Repeat("zebra ", event.MaxNameBytes)})
}

func TestAListSaysWhatWasReplacedAndWhatIsDisputed(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.stateFact("v0", "shop", "price", `1.10`)
	for i := range 4 {
		s.replace(fmt.Sprint("v", i), fmt.Sprint("v", i+1), fmt.Sprint(i+2, ".10"))
	}
	s.stateFact("eu", "shop", "region", `"eu"`)
	s.stateFact("elsewhere", "blog", "region", `"us"`)
	agreed := runtime.AsOfOffset(s.lastOffset())
	s.stateFact("us", "shop", "region", `"us"`)
	for _, text := range []string{"Use port 80", "Use port 443"} {
		file := runtime.Document{Name: "NOTES.md", Text: "# Ports\n\n" + text}
		must(s.ImportMarkdown(t.Context(), runtime.ImportMarkdownRequest{Project: "shop", Documents: []runtime.Document{file}}))(t)
	}
	describe := func(asOf runtime.AsOf) (lines []string) {
		for _, m := range s.listAll(runtime.ListRequest{Project: "shop", Details: true, AsOf: asOf}) {
			line := fmt.Sprint(m.File, string(m.Value), " ", m.Disputed)
			for _, earlier := range m.Replaces {
				line += " < " + string(earlier.Value)
			}
			lines = append(lines, line)
		}
		return lines
	}
	inOrder(t, strings.Join(describe(runtime.AsOf{}), "\n"), "NOTES.md", `port 443" false < `, "port 80", `"us" true`, `"eu" true`, "5.10 false < 4.10 < 3.10 < 2.10")
	if got := describe(agreed); !slices.Equal(got, []string{`"eu" false`, "5.10 false < 4.10 < 3.10 < 2.10"}) {
		t.Errorf("before the dispute: %q", got)
	}
	must(s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{"v3"}}))(t)
	lacks(t, strings.Join(slices.Concat(describe(agreed), describe(runtime.AsOf{})), "\n"), "4.10")
}

func TestAListedValueHasNoSecret(t *testing.T) {
	t.Parallel()
	s := open(t)
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	must(s.Append(t.Context(), "", must(event.New("service:api", event.MemoryObserved{Key: "login with " + secret, Value: map[string]string{"token": secret}}))(t)))(t)
	listed := string(must(json.Marshal(s.listAll(runtime.ListRequest{})))(t))
	inOrder(t, listed, `"key":"login with`, `"value":`)
	lacks(t, listed, secret)
}

func TestThePastOfAListAndOfAStartIsWhatTheyWereThen(t *testing.T) {
	t.Parallel()
	s := open(t)
	type picture struct {
		listed   []runtime.ListedMemory
		projects []runtime.ListedProject
		start    string
	}
	take := func(asOf runtime.AsOf) picture {
		return picture{
			s.listAll(runtime.ListRequest{Project: "shop", Kinds: everyKind, Details: true, AsOf: asOf}),
			must(s.Projects(t.Context(), runtime.ProjectsRequest{AsOf: asOf}))(t).Projects,
			must(s.PreviewStart(t.Context(), runtime.PreviewRequest{Project: "shop", AsOf: asOf}))(t).Text,
		}
	}
	then := map[uint64]picture{0: take(runtime.AsOf{})}
	for _, step := range []func(){
		s.oneOfEachKind,
		func() { must(s.Pin(t.Context(), runtime.PinRequest{ID: "fact"}))(t) },
		func() { s.replace("fact", "newer", `9090`) },
		func() { s.stateFact("rival", "shop", "port", `7070`) },
		func() { must(s.Unpin(t.Context(), runtime.PinRequest{ID: "newer"}))(t) },
		func() { must(s.Retract(t.Context(), runtime.RetractRequest{Supersedes: "rule"}))(t) },
		func() { must(s.Approve(t.Context(), runtime.ApproveRequest{Name: "migrations", Lesson: "lesson"}))(t) },
		func() { s.session("blog", "s2").say("In every project, always sign commits.", "Noted.") },
	} {
		step()
		now := take(runtime.AsOf{})
		then[s.lastOffset()] = now
	}
	for offset, want := range then {
		if got := take(runtime.AsOfOffset(offset)); !reflect.DeepEqual(got, want) {
			t.Errorf("as of %d:\n%+v\nbut then it was:\n%+v", offset, got, want)
		}
	}
}

func TestAPreviewIsTheNextStartAndRecordsNothing(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.oneOfEachKind()
	for _, budget := range []int{0, 200} {
		before := s.lastOffset()
		preview := must(s.PreviewStart(t.Context(), runtime.PreviewRequest{Project: "shop", MaxTokens: budget}))(t)
		if after := s.lastOffset(); after != before {
			t.Errorf("a preview took the log from %d to %d", before, after)
		}
		given := must(s.Deliver(t.Context(), runtime.DeliverRequest{Project: "shop", Session: event.NewID(), MaxTokens: budget}))(t)
		if !reflect.DeepEqual(preview, given) || len(given.Delivered) == 0 || (len(given.Cut) == 0) != (budget == 0) {
			t.Errorf("the preview is %+v\nand the start %+v", preview, given)
		}
	}
	bound := runtime.WithCaller(t.Context(), runtime.Caller{Projects: []string{"blog"}})
	if _, err := s.PreviewStart(bound, runtime.PreviewRequest{Project: "shop"}); !errors.Is(err, runtime.ErrForbidden) {
		t.Errorf("another project's preview gave %v", err)
	}
	for _, kind := range everyKind {
		if got := must(s.List(bound, runtime.ListRequest{Kinds: []string{kind}}))(t).Memories; len(got) > 0 {
			t.Errorf("another project's caller was given %+v", got)
		}
	}
}

func TestAPageEndsBeforeItHasReadEverything(t *testing.T) {
	t.Parallel()
	s := open(t)
	must(s.Remember(t.Context(), runtime.RememberRequest{ID: "note", Text: "The only note"}))(t)
	for batch := range 6 {
		var events []event.Event
		for i := range 900 {
			entity := fmt.Sprint("item:", batch, "-", i)
			observed := must(event.New(entity, event.MemoryObserved{Key: "stock", Value: 1}))(t)
			observed.ID = entity
			events = append(events, observed, must(event.New(entity, event.MemoryCorrected{Key: "stock", Value: 2, Supersedes: entity}))(t))
		}
		must(s.Append(t.Context(), "", events...))(t)
	}
	notes := runtime.ListRequest{Kinds: []string{"note"}}
	if first := must(s.List(t.Context(), notes))(t); len(first.Memories) > 0 || first.Cursor == 0 {
		t.Errorf("the first page is %+v", first)
	}
	s.wantListed(notes, "note")
}

func TestProjectsKeepToALimit(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, project := range []string{"", "shop", "blog"} {
		must(s.Remember(t.Context(), runtime.RememberRequest{Project: project, Text: "A note"}))(t)
	}
	for _, limit := range []int{1, 2} {
		got := must(s.Projects(t.Context(), runtime.ProjectsRequest{Limit: limit}))(t)
		if len(got.Projects) != limit || got.Projects[0].Name != "blog" || got.More != (limit == 1) {
			t.Errorf("a limit of %d gave %+v", limit, got)
		}
	}
}
