package liveness

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/rules"
)

var types = map[string]string{
	"create": rules.NodeCreated, "update": rules.NodeUpdated, "delete": rules.NodeDeleted,
	"link": rules.EdgeCreated, "unlink": rules.EdgeDeleted, "embed": rules.VectorStored, "unembed": rules.VectorDeleted,
	"observe": rules.Observed, "approve": rules.Observed, "correct": rules.Corrected, "retract": rules.Retracted, "say": "message",
}

// play folds steps such as "create a", "link e a b", "observe a VALUE" and "correct a STEP",
// which count from 1. It returns the live ones, and in "2<3" that step 3 ended step 2.
func play(story string) string {
	steps, fates, suspended := []rules.Event{{}}, map[Entry]string{}, map[Entry]bool{}
	t := New(func(ended, by Entry) {
		if fates[ended] == "" {
			fates[ended] = fmt.Sprint("<", by)
		}
	}, func(edge Entry, hidden bool) { suspended[edge] = hidden })
	for step := range strings.SplitSeq(story, ", ") {
		words, own := append(strings.Fields(step), "", ""), Entry(len(steps))
		e := rules.Event{ID: fmt.Sprint(own), Offset: uint64(own), Key: "k", Value: fmt.Appendf(nil, "%q", words[2])}
		e.Link = rules.Link{Type: types[words[0]], EntityID: words[1], Source: words[2], Target: words[3], Supersedes: words[2]}
		if words[0] == "approve" {
			e.Stamp.Standing = "approved"
		}
		var target Target
		if i := slices.IndexFunc(steps, func(s rules.Event) bool { return s.ID == e.Supersedes && s.EntityID == e.EntityID }); i > 0 {
			target = Target{Entry(i), strings.HasPrefix(steps[i].Type, "prime.node.")}
		}
		steps = append(steps, e)
		t.Fold(&e, own, target)
	}
	t.EachOverruled(func(e Entry) { suspended[e] = true })
	var shown []string
	for i, e := range steps[1:] {
		if own := Entry(i + 1); !slices.Contains(rules.Deleting, e.Type) && (!suspended[own] || fates[own] != "") {
			shown = append(shown, e.ID+fates[own])
		}
	}
	return strings.Join(shown, " ")
}

func TestStories(t *testing.T) {
	for _, c := range []struct{ name, story, want string }{
		{"only the latest version", "create a, update a, create a", "1<2 2<3 3"},
		{"an update needs a node", "update a, create a, delete a, update a", "1<0 2<3 4<0"},
		{"a node takes its edges and vector", "create a, link e a b, link f b a, embed vec:a, delete a, create a", "1<5 2<5 3<5 4<5 6"},
		{"and a vector that lacks the prefix", "create a, embed a, delete a", "1<3 2<3"},
		{"which replaces one that has it", "embed vec:a, embed a, unembed vec:a", "1<2 2<3"},
		{"a delete needs a node", "link e a b, embed vec:a, delete a", "1 2"},
		{"an edge is replaced or deleted", "link e a b, link e a c, unlink e", "1<2 2<3"},
		{"an edge to a deleted node waits", "create a, delete a, link e a b", "1<2"},
		{"until it is back", "create a, delete a, link e a b, create a", "1<2 3 4"},
		{"a vector does not", "create a, delete a, embed vec:a, create a", "1<2 3<0 4"},
		{"a message is corrected", "say a, say a, correct a 1", "1<3 2 3"},
		{"but not from another entity", "say a, correct b 1", "1 2"},
		{"a retraction is never shown", "say a, retract a 1", "1<2 2<0"},
		{"a corrected node stays hidden", "create a, update a, embed vec:a, correct a 1, update a", "1<2 2<4 3<4 4 5<4"},
		{"until it is created again", "create a, retract a 1, create a, update a", "1<2 2<0 3<4 4"},
		{"an earlier life is another node", "create a, create a, correct a 1", "1<2 2 3"},
		{"a claim ends whole", "observe a x, observe a x, observe a y, correct a 1", "1<4 2<4 3 4"},
		{"a target may come late", "correct a 2, observe a x", "1 2<1"},
		{"an approval overrules", "observe a x, approve a y", "2"},
		{"and is not ended from below", "approve a x, observe a x, retract a 2", "1 2<3 3<0"},
	} {
		if got := play(c.story); got != c.want {
			t.Errorf("%s: %s gives %s, want %s", c.name, c.story, got, c.want)
		}
	}
}
