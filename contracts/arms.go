package contracts

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// checkArms holds each arm to the allow bitmap, which is all that keeps deleted
// and out-of-scope events out of recall.
func (s *suite) checkArms(ctx context.Context) error {
	tried, reason := false, "the plugin has no arm"
	for _, q := range s.binder.Manifest.Queries {
		if !q.Arm && q.Name != bind.ArmOf(s.binder.Manifest, s.binder.Manifest.Roles).Query {
			if q.Allow && s.base.Folded > 0 && len(s.binder.Manifest.Roles) == 0 && !slices.ContainsFunc(s.binder.Reads, s.anyText) {
				s.report.warn(Finding{Check: checkAllow, Query: q.Name},
					"%s %s keeps to the allow bitmap, which would have none of its events, since they have no recall text. Give them some, or make the query an arm.", s.name, q.Name)
			}
			continue
		}
		// The example with the most hits has the most to get wrong.
		best, hits, ok := -1, []uint64(nil), true
		for _, i := range s.examplesOf(q.Name) {
			found, isRanking := hitsOf(s.base.Replies[i])
			ok = ok && (isRanking || !s.answered(i))
			if len(found) > len(hits) {
				best, hits = i, found
			}
		}
		switch f := (Finding{Check: checkAllow, Query: q.Name}); {
		case !ok:
			s.report.fail(f, `%s offers %s to recall as an arm, but does not answer {"hits": [{"offset", "score"}]}.`, s.name, q.Name)
		case best < 0 && (s.starved() || s.base.Folded == 0):
			reason = starvedReason
		case best < 0:
			s.report.warn(f, "No example of %s %s finds anything, so nothing shows that it keeps to the allow bitmap. Give it one that does.", s.name, q.Name)
		case len(s.binder.Manifest.Roles) == 0 && !slices.ContainsFunc(hits, s.isRecallable):
			s.report.fail(f, "%s %s finds only events of the graph or of claims that have no recall text, and recall never allows those. Have their writer give them a string property.", s.name, q.Name)
		default:
			tried = true
			if err := s.checkArm(ctx, s.examples[best], hits[0]); err != nil {
				return err
			}
		}
	}
	if !tried {
		s.report.skip(checkAllow, reason)
	}
	return nil
}

// isRecallable is false for an event that only the scope's holder could allow, and that it does not know.
func (s *suite) isRecallable(offset uint64) bool {
	i := slices.IndexFunc(s.events, func(e event.Event) bool { return e.Offset == offset })
	return i < 0 || !slices.Contains(rules.All, s.events[i].Type) || bind.NeedsHistory(s.events[i].Type) || bind.Text(s.events[i].Type, s.events[i].Payload) != ""
}

// checkArm asks with everything allowed but the best hit, and then with nothing.
func (s *suite) checkArm(ctx context.Context, e example, best uint64) error {
	others := []uint64{}
	for _, stored := range s.events {
		if stored.Offset != best {
			others = append(others, stored.Offset)
		}
	}
	questions := []runtime.Question{withLimit(e.Question, 100), withLimit(e.Question, 1)}
	runs := []runtime.Conditions{{Questions: questions, Allow: others}, {Questions: questions, Allow: []uint64{}}}
	outcomes, err := s.runAll(ctx, runs)
	if err != nil {
		return err
	}
	f := Finding{Check: checkAllow, Query: e.Query}
	for i, outcome := range outcomes {
		for _, reply := range outcome.Replies {
			if problem := trespass(reply, runs[i].Allow); problem != "" {
				s.report.fail(f, "Under an allow bitmap, %s's answer to %s %s", s.name, e, problem)
				return nil
			}
		}
	}
	many, _ := hitsOf(outcomes[0].Replies[0])
	if one, _ := hitsOf(outcomes[0].Replies[1]); len(one) == 0 && len(many) > 0 {
		s.report.fail(f, "With a limit of 1 and its best hit not allowed, %s's answer to %s is empty, though it has %s. Apply the allow bitmap before the limit.",
			s.name, e, count(len(many), "allowed hit"))
	}
	return nil
}

func trespass(reply runtime.Reply, allowed []uint64) string {
	if reply.Error != "" {
		return "is an error: " + sentence(reply.Error)
	}
	hits, _ := hitsOf(reply)
	for _, offset := range hits {
		if _, ok := slices.BinarySearch(allowed, offset); !ok {
			return fmt.Sprintf("has offset %d, which is not allowed. Recall would rank deleted and out-of-scope events. Test each hit against the bitmap.", offset)
		}
	}
	return ""
}

func withLimit(q runtime.Question, limit int) runtime.Question {
	arguments, _ := jsontree.Decode(q.Arguments).(map[string]any)
	arguments["limit"] = limit
	return runtime.Question{Query: q.Query, Arguments: jsontree.Encode(arguments)}
}

func hitsOf(reply runtime.Reply) (offsets []uint64, isRanking bool) {
	var answer struct{ Hits json.RawMessage }
	var hits []struct{ Offset uint64 }
	if json.Unmarshal(reply.Result, &answer) != nil || json.Unmarshal(answer.Hits, &hits) != nil {
		return nil, false
	}
	for _, hit := range hits {
		offsets = append(offsets, hit.Offset)
	}
	return offsets, !slices.Contains(offsets, 0)
}
