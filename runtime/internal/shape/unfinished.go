package shape

import (
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/sentence"
)

const (
	maxUnfinished = 6
	maxPassed     = 8
	// The labels of what is unfinished, where it is not an item of a plan or an agent's own words.
	stillFailing = "still failing: "
	notAnswered  = "stopped part-way through: "
)

// addUnfinished takes what the session left open: the rest of its plan, a test that
// it left failing, what it said was still to do, or a request that it was cut off in.
func (s *Summary) addUnfinished(steps []Step) {
	last := func(is func(Step) bool) int {
		for i, step := range slices.Backward(steps) {
			if is(step) {
				return i
			}
		}
		return -1
	}
	add := func(from int, items ...string) {
		for _, item := range items[:min(len(items), maxUnfinished-len(s.Unfinished))] {
			s.use(steps[from])
			s.Unfinished = append(s.Unfinished, item)
		}
	}
	report, edit := last(func(step Step) bool { return step.Type == TypeReport }), last(func(step Step) bool { return step.Type == TypeEdit })
	if request := last(Step.HasSubject); report < request && request < edit {
		add(request, notAnswered+steps[request].Title)
	}
	if test := last(func(step Step) bool { return step.Type == TypeTest }); test >= 0 && steps[test].Failed && (test > edit || report < edit) {
		add(test, stillFailing+steps[test].Title)
	}
	work := last(func(step Step) bool { return step.Type == TypeReport && !s.asides[step.ID] })
	var admitted []string
	if work >= 0 {
		admitted = admissions(steps[work].Text)
	}
	// An agent that reports its work as done often leaves its plan behind.
	if plan := last(func(step Step) bool { return step.Title == TitlePlan }); plan >= 0 && (plan > report || len(steps[plan].Facts) > 1 || len(admitted) > 0) {
		add(plan, steps[plan].Facts...)
	}
	if len(s.Unfinished) == 0 {
		add(work, admitted...)
	}
}

// admissions returns the sentences in which an agent says that something is left to do.
func admissions(report string) (found []string) {
	for one := range sentence.All(report) {
		lower := " " + strings.ToLower(strings.ReplaceAll(one, "’", "'"))
		if !strings.HasSuffix(one, ":") && !containsAny(lower, " no ", " nothing ", " none ") && containsAny(lower,
			" still need", " still to do", " still fail", " still missing", " still open", " left to do", " remains to ", " remaining work", " remaining:",
			" not done yet", " not yet ", " yet to ", " haven't yet", " didn't get to", " did not get to", " next step", " blocked on", " blocked by", " unfinished") {
			found = append(found, clip(one, factBytes))
		}
	}
	return found
}

// addPassed takes the tests whose last run succeeded.
func (s *Summary) addPassed(steps []Step) {
	seen := map[string]bool{}
	for _, step := range slices.Backward(steps) {
		if step.Type == TypeTest && !step.Failed && !step.OutcomeUnknown && !seen[step.Title] && len(s.Passed) < maxPassed {
			s.Passed = append(s.Passed, s.use(step).Title)
		}
		seen[step.Title] = true
	}
}

// StillOpen returns what the session left unfinished, less what later ones have taken up.
func (s *Summary) StillOpen(later []Summary) []string {
	return slices.DeleteFunc(slices.Clone(s.Unfinished), func(item string) bool {
		return slices.ContainsFunc(later, func(other Summary) bool { return other.takesUp(s, item) })
	})
}

func (s *Summary) takesUp(earlier *Summary, item string) bool {
	if test, ok := strings.CutPrefix(item, stillFailing); ok && slices.Contains(s.Passed, test) {
		return true
	}
	said := strings.Join([]string{s.Goal, s.EarlierOutcome, s.LastRequest, s.Outcome}, "\n")
	own, goal := TopicOf(strings.TrimPrefix(item, notAnswered)), TopicOf(earlier.Goal)
	return len(s.Files) > 0 && (own.IsHalfIn(said) || goal.IsHalfIn(s.Goal))
}
