package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func (s *store) noteIn(project, id, text string) runtime.Remembered {
	s.t.Helper()
	return must(s.Remember(s.t.Context(), runtime.RememberRequest{ID: id, Text: text, Project: project}))(s.t)
}

// readers returns the event that each operation which refers to one takes an id for.
func (s *store) readers(ctx context.Context) map[string]func(string) (string, error) {
	return map[string]func(string) (string, error){
		"expand": func(id string) (string, error) {
			x, err := s.Expand(ctx, runtime.ExpandRequest{ID: id})
			return x.Event.ID, err
		},
		"why": func(id string) (string, error) {
			p, err := s.Why(ctx, runtime.WhyRequest{ID: id})
			return p.Subject.ID, err
		},
		"why-not": func(id string) (string, error) {
			d, err := s.WhyNot(ctx, runtime.WhyNotRequest{RecallRequest: runtime.RecallRequest{Query: "deploy"}, Expect: id})
			if d.Memory == nil {
				return "", err
			}
			return d.Memory.ID, err
		},
		"decide": func(id string) (string, error) {
			d, err := s.Decide(ctx, runtime.DecideRequest{Action: "ship", MemoryEventIDs: []string{id}})
			return append(d.MemoryEventIDs, "")[0], err
		},
	}
}

func refusedAs(t *testing.T, kind, err error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, want %v", err, kind)
	}
	featuretest.Mentions(t, err.Error(), words...)
}

func TestAnyPrintedIDNamesItsEvent(t *testing.T) {
	t.Parallel()
	s := open(t)
	note := s.noteIn("shop", "", "deploy on Monday")
	for _, id := range []string{"twin-7", "twin-7b", "twin-8", "summary-1"} {
		s.noteIn("shop", id, "one of several")
	}
	worded := s.noteIn("shop", "", "the summary is short")
	fact := must(s.Observe(t.Context(), runtime.ObserveRequest{EntityID: "user:42", Key: "style", Value: json.RawMessage(`"terse"`)}))(t)
	must(s.Capture(t.Context(), runtime.CaptureRequest{Observations: []capture.Observation{
		{ID: "hook-de1dcd86aa", Kind: capture.ToolCall, Session: "s", Project: "shop", Tool: "Bash", Input: json.RawMessage(`{"command": "make"}`)},
	}}))(t)
	for name, read := range s.readers(t.Context()) {
		for given, want := range map[string]string{
			note.ID[:8]: note.ID, note.EntityID: note.ID, note.EntityID[:18]: note.ID, "twin-7": "twin-7", "user:42": fact.ID,
			"hook-de1d": "hook-de1dcd86aa", "hook-de1dcd86aa#r": "hook-de1dcd86aa#raw",
		} {
			if got, err := read(given); got != want || err != nil {
				t.Errorf("%s %s: got %q and %v, want %s", name, given, got, err, want)
			}
		}
		_, err := read("twin-")
		refusedAs(t, runtime.ErrInvalid, err, `"twin-7"`, `"twin-8"`)
	}
	if got, _ := s.readers(t.Context())["why-not"]("summary"); got != worded.ID {
		t.Errorf("a word was taken for the start of the id %s", got)
	}
	lesson := must(s.Propose(t.Context(), runtime.ProposeRequest{Text: "deploy early", Evidence: []event.Evidence{{EventID: note.EntityID}}}))(t)
	record := must(s.Approve(t.Context(), runtime.ApproveRequest{Name: "deploys", Kind: "procedure", Owner: "ops", Lesson: lesson.ID[:8]}))(t)
	if record.Lesson != lesson.ID || record.Evidence[0].EventID != note.ID {
		t.Errorf("the record is %+v", record)
	}
}

func TestANodesIDFollowsItsCorrections(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	note := s.noteIn("shop", "", "deploy on Monday")
	correction := runtime.CorrectRequest{ID: "fixed", Supersedes: note.EntityID, Value: json.RawMessage(`"deploy on Tuesday"`)}
	must(s.Correct(ctx, correction))(t)
	if !must(s.Correct(ctx, correction))(t).Duplicate {
		t.Error("a retry was stored")
	}
	if x := must(s.Expand(ctx, runtime.ExpandRequest{ID: note.EntityID}))(t); x.Event.ID != "fixed" {
		t.Errorf("the note is %+v", x.Event)
	}
	must(s.Retract(ctx, runtime.RetractRequest{Supersedes: note.EntityID[:20]}))(t)
	s.lostAt("superseded", note.EntityID, runtime.RecallRequest{Query: "deploy"})
	must(s.Forget(ctx, runtime.ForgetRequest{IDs: []string{note.EntityID}}))(t)
	if s.holdsOnDisk("Monday") || s.holdsOnDisk("Tuesday") {
		t.Error("a version of the note is left")
	}
	s.lostAt("forgotten", note.EntityID, runtime.RecallRequest{Query: "deploy"})
}

func TestForgetErasesNothingThatWasNotMeant(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, id := range []string{"release", "release-notes", "order-12", "zebra9876543", "walrus-a", "walrus-b"} {
		s.noteIn("shop", id, "a note")
	}
	for _, key := range []string{"style", "tone"} {
		must(s.Observe(t.Context(), runtime.ObserveRequest{ID: key, EntityID: "user:42", Key: key, Value: json.RawMessage(`1`)}))(t)
	}
	forget := func(ids ...string) error {
		_, err := s.Forget(t.Context(), runtime.ForgetRequest{IDs: ids})
		return err
	}
	for _, given := range []string{"release", "release", "node:note:release"} {
		if err := forget(given); err != nil {
			t.Errorf("%s: %v", given, err)
		}
	}
	refusedAs(t, runtime.ErrNotFound, forget("order-1"), `"order-12"`)
	refusedAs(t, runtime.ErrNotFound, forget("zebra"), "give more")
	refusedAs(t, runtime.ErrNotFound, forget("node:note:ze"), "give more")
	refusedAs(t, runtime.ErrInvalid, forget("order-12", "walrus"), `"walrus-a"`, `"walrus-b"`)
	refusedAs(t, runtime.ErrInvalid, forget("user:42"), "as an entity")
	if err := forget("zebra9"); err != nil {
		t.Error(err)
	}
	var left []string
	for _, e := range s.listed() {
		left = append(left, e.ID)
	}
	if want := []string{"release-notes", "order-12", "walrus-a", "walrus-b", "style", "tone"}; !slices.Equal(left, want) {
		t.Errorf("%q are left, want %q", left, want)
	}
}

func TestTheStartOfAnIDTellsNothingOfWhatACallerCannotRead(t *testing.T) {
	t.Parallel()
	s := open(t)
	s.noteIn("shop", "deploy-shop", "on Monday")
	other := s.noteIn("bank", "deploy-bank", "on Tuesday")
	bound := s.as(runtime.Grant{Rights: []runtime.Right{runtime.RightRead, runtime.RightWrite}}, "shop")
	for name, read := range s.readers(bound) {
		if got, err := read("deploy-"); got != "deploy-shop" {
			t.Errorf("%s: got %q and %v", name, got, err)
		}
		for _, given := range []string{"deploy-b", other.EntityID} {
			if got, _ := read(given); got != "" {
				t.Errorf("%s %s gave %s", name, given, got)
			}
		}
	}
	_, err := s.Retract(s.as(runtime.Grant{Rights: []runtime.Right{runtime.RightWrite}}), runtime.RetractRequest{Supersedes: "deploy-"})
	refusedAs(t, runtime.ErrNotFound, err, "has no event")
}
