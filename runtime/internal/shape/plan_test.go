package shape

import (
	"slices"
	"testing"

	"github.com/memrt/memrt/runtime/capture"
)

func call(tool, input, output string) Shape {
	return Of(&capture.Observation{Kind: capture.ToolCall, Root: "/repo", Tool: tool, Input: []byte(input), Output: []byte(output)})
}

func TestAPlansFactsAreItsOpenItems(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		want        []string
	}{
		{"TodoWrite", `{"todos": [{"content": "Add the index", "status": "completed", "activeForm": "Adding"},
			{"content": "Backfill it", "status": "in_progress", "activeForm": "Backfilling"}, {"content": "Drop the old one", "status": "pending"}]}`,
			[]string{"Backfill it", "Drop the old one"}},
		{"update_plan", `{"explanation": "Next", "plan": [{"step": "Add the index", "status": "completed"}, {"step": "Backfill it", "status": "pending"}]}`,
			[]string{"Backfill it"}},
		{"write_todos", `{"todos": [{"description": "Add the index", "status": "cancelled"}, {"description": "Backfill it", "status": "blocked"}]}`,
			[]string{"Backfill it"}},
		{"TodoWrite", `{"todos": []}`, nil},
	} {
		if s := call(c.tool, c.input, `"ok"`); s.Title != TitlePlan || s.Importance != 1 || !slices.Equal(s.Facts, c.want) {
			t.Errorf("%s %s: got %+v, want the facts %q", c.tool, c.input, s, c.want)
		}
	}
	if s := call("ExitPlanMode", `{"plan": "Add an index"}`, `"ok"`); s.Title == TitlePlan {
		t.Errorf("a plan in prose has emptied the list: %+v", s)
	}
}
