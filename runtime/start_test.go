package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/capture"
)

func (a agentSession) edit(file string) capture.Observation {
	return a.Call(a.ID+file, "Edit", map[string]any{"file_path": file, "new_string": "x"}, "ok")
}

func TestWorkIsUnfinishedUntilALaterSessionTakesItUp(t *testing.T) {
	t.Parallel()
	for unfinished, leave := range map[string]func(a agentSession){
		"Unfinished: Stream large invoices; Document the flag": func(a agentSession) {
			a.Report(a.Call("plan", "TodoWrite", map[string]any{"todos": []map[string]string{
				{"content": "Write the header", "status": "completed"},
				{"content": "Stream large invoices", "status": "in_progress"}, {"content": "Document the flag", "status": "pending"},
			}}, "ok"), a.Observation("said", capture.ClosingMessage, "The header is written."))
		},
		"Unfinished: still failing: Run go test ./export": func(a agentSession) {
			failed := a.Run("failed", "go test ./export", "FAIL: TestQuoting")
			failed.Failed = true
			a.Report(failed, a.Observation("said", capture.ClosingMessage, "The exporter is written."))
		},
		"Unfinished: Refunds still need their own column.": func(a agentSession) {
			a.Report(a.Observation("said", capture.ClosingMessage, "The exporter is written. Refunds still need their own column."))
		},
		"Unfinished: stopped part-way through: Add a CSV": func(a agentSession) { a.Report(a.Observation("end", capture.SessionEnd, "exit")) },
	} {
		s := open(t)
		a := s.session("shop", "first")
		a.Report(a.Observation("goal", capture.Prompt, "Add a CSV exporter for invoices"), a.edit("export/csv.go"))
		leave(a)
		for i := range 6 {
			s.session("shop", fmt.Sprint("other", i)).say(fmt.Sprint("Resize the logo on page ", i), "The logo is smaller.")
		}
		inOrder(t, s.begin("shop"), "Unfinished work", unfinished, "Recent sessions")
		b := s.session("shop", "second")
		b.Report(b.Observation("again", capture.Prompt, "Finish the CSV invoice exporter"), b.edit("export/csv.go"), b.Observation("done", capture.ClosingMessage, "Exports are complete."))
		lacks(t, s.begin("shop"), "Unfinished")
	}
}

func TestAPromptGetsThePassageThatMatched(t *testing.T) {
	t.Parallel()
	s := open(t)
	filler := strings.Repeat("Step 7.3(b): re-check §4, 12-15; sign. ", 80)
	must(s.Remember(t.Context(), runtime.RememberRequest{Project: "shop", Text: filler + "The failover password is kept by Treasury."}))(t)
	const question = "Who keeps the failover password?"
	inOrder(t, s.session("shop", "s1").deliver(question).Text, "kept by Treasury")
	b := s.session("shop", "s2")
	lacks(t, b.deliver("").Text, "Treasury")
	inOrder(t, b.deliver(question).Text, "kept by Treasury")
	lacks(t, b.deliver(question).Text, "Treasury")
}

func TestADisputeIsMarkedAndAnUnansweredRequestLeftOut(t *testing.T) {
	t.Parallel()
	s := open(t)
	for _, fact := range [][2]string{{"region", `"Frankfurt"`}, {"region", `"Dublin"`}, {"owner", `"payments"`}} {
		must(s.Observe(t.Context(), runtime.ObserveRequest{EntityID: "billing", Key: fact[0], Value: []byte(fact[1]), Attribution: runtime.Attribution{Project: "shop"}}))(t)
	}
	for _, told := range []string{s.begin("shop"), s.session("shop", "s1").deliver("billing region and owner").Text} {
		for line := range strings.Lines(told) {
			if strings.Contains(line, "disputed") != strings.Contains(line, "region") || !strings.Contains(told, "billing, region: Dublin") {
				t.Errorf("in:\n%s", told)
			}
		}
	}
	a := s.session("shop", "s2")
	a.Report(a.Observation("asked", capture.Prompt, "Which bucket holds the thumbnails?"), a.Observation("told", capture.Prompt, "The thumbnails bucket is called tn-eu."))
	told := s.session("shop", "s3").deliver("thumbnails bucket name").Text
	inOrder(t, told, "tn-eu")
	lacks(t, told, "Which bucket")
}

func TestAStartKeepsWithinWhatHostsTake(t *testing.T) {
	t.Parallel()
	s := open(t)
	for i := range 8 {
		must(s.Remember(t.Context(), runtime.RememberRequest{Project: "shop", Text: strings.Repeat(fmt.Sprintf("| row %-120d |\n", i), 30)}))(t)
	}
	if start := s.session("shop", "s1").deliver(""); len(start.Text) > 9000 || len(start.Delivered) == 0 || len(start.Cut) == 0 {
		t.Errorf("%d bytes, with %q and without %q", len(start.Text), start.Delivered, start.Cut)
	}
}

func TestAnImportedFileGivesItsConventionsFirstAndOnce(t *testing.T) {
	t.Parallel()
	s := open(t)
	file := "# Guidelines\n## Code style\n- 2-space indentation\n"
	for i := range 30 {
		file += fmt.Sprintf("## Module %d\n%s\n", i, strings.Repeat("It has handlers and a store. ", 12))
	}
	s.session("shop", "s1").say("Resize the logo.", "The logo is smaller.")
	must(s.ImportMarkdown(t.Context(), runtime.ImportMarkdownRequest{Project: "shop", Documents: []runtime.Document{
		{Name: "CLAUDE.md", Text: file}, {Name: "AGENTS.md", Text: file},
	}}))(t)
	start := s.begin("shop")
	left := 30 - strings.Count(start, "Module ")
	inOrder(t, start, "Rules from notes and files", "2-space", "logo is smaller", "More from imported", fmt.Sprintf("Left out: %d imported notes", left))
}
