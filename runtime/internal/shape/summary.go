package shape

import (
	"slices"
	"strings"
)

const (
	maxSummaryFiles    = 12
	maxSummaryFailures = 3
	maxSummaryConcepts = 5
)

// Step is a shape with the id of its event.
type Step struct {
	ID string
	Shape
}

// Summary is a session in a few lines.
type Summary struct {
	Goal string `json:"goal"`
	// Files has those that were edited, and then those that were read.
	Files    []string `json:"files"`
	Failures []string `json:"failures"`
	// Outcome answers LastRequest if the session went on to another request, and
	// EarlierOutcome then answers Goal.
	EarlierOutcome string   `json:"earlier_outcome,omitempty"`
	LastRequest    string   `json:"last_request,omitempty"`
	Outcome        string   `json:"outcome"`
	Concepts       []string `json:"concepts"`
	// Unfinished is what the session left open, and Passed the tests that it left passing.
	Unfinished []string `json:"unfinished,omitempty"`
	Passed     []string `json:"passed,omitempty"`

	Text string `json:"-"`
	// Sources has the id of every step that any of this was taken from.
	Sources []string `json:"-"`

	// asides has the ids of the steps that are no part of the work.
	asides map[string]bool
}

// Summarise sums up steps, the oldest first. Its Text is empty if the agent has
// neither done nor said anything.
func Summarise(steps []Step) Summary {
	s := Summary{Files: []string{}, Failures: []string{}, asides: asides(steps)}
	if !slices.ContainsFunc(steps, func(step Step) bool { return step.Type != TypePrompt && step.Type != TypeRelayed }) {
		return s
	}
	var lines []string
	line := func(label, text string) {
		if text != "" {
			lines = append(lines, label+text)
		}
	}
	work := slices.DeleteFunc(slices.Clone(steps), func(step Step) bool { return s.asides[step.ID] })
	if at := slices.IndexFunc(work, Step.SetsGoal); at >= 0 {
		s.Goal = clip(s.use(work[at]).Narrative, factBytes+titleBytes)
	}
	line(labelGoal, s.Goal)
	if first, last := firstTurn(work), lastTurn(work); len(first) > 0 && len(first) <= len(work)-len(last) && last[0].SetsGoal() {
		s.EarlierOutcome, s.LastRequest = clip(s.outcome(first), factBytes+titleBytes), s.use(last[0]).Title
		s.Outcome = s.outcome(last)
	} else {
		s.Outcome = s.outcome(work)
	}
	line(labelEarlier, s.EarlierOutcome)
	line(labelRequest, s.LastRequest)
	line(labelOutcome, s.Outcome)
	s.addUnfinished(steps)
	line(labelUnfinished, strings.Join(s.Unfinished, "; "))
	s.addFailures(steps)
	line(labelFailed, strings.Join(s.Failures, "; "))
	line(labelEdited, strings.Join(s.addFiles(steps, TypeEdit), ", "))
	line(labelRead, strings.Join(s.addFiles(steps, TypeRead), ", "))
	s.addPassed(steps)
	s.addConcepts(steps)
	s.Text = strings.Join(lines, "\n")
	return s
}

// asides returns the prompts and short closing messages of the turns that are no part of the work: one
// that only states a rule, and a chore such as "thanks, commit it" beside a real request.
func asides(steps []Step) map[string]bool {
	found, hasWork := map[string]bool{}, slices.ContainsFunc(steps, Step.HasSubject)
	for i, request := range steps {
		found[request.ID] = found[request.ID] || request.Acknowledges
		isChore := hasWork && request.SetsGoal() && !request.HasSubject()
		if !isChore && !request.IsOnlyRules() {
			continue
		}
		found[request.ID] = true
		for _, step := range steps[i+1:] {
			if step.Type == TypePrompt || step.Type == TypeEdit {
				break
			}
			found[step.ID] = step.Type == TypeReport && len(step.Text) <= acknowledgementBytes
		}
	}
	return found
}

// SetsGoal tells a prompt that has a topic from a greeting.
func (s Step) SetsGoal() bool { return s.Type == TypePrompt && len(s.Concepts) > 0 }

// HasSubject tells a request from one that any task may have, such as "commit it".
func (s Step) HasSubject() bool {
	return s.Type == TypePrompt && slices.ContainsFunc(s.Concepts, func(concept string) bool { return !chores()[Stem(concept)] })
}

func (s Step) concludes() bool { return s.Type == TypeReport && len(s.Concepts) > 0 }

// firstTurn returns the steps up to the first answer to the goal, or none.
func firstTurn(steps []Step) []Step {
	goal := max(0, slices.IndexFunc(steps, Step.SetsGoal))
	if at := slices.IndexFunc(steps[goal:], Step.concludes); at >= 0 {
		return steps[:goal+at+1]
	}
	return nil
}

// lastTurn returns the steps from the last request that was answered, or all.
func lastTurn(steps []Step) []Step {
	answered := false
	for i, step := range slices.Backward(steps) {
		answered = answered || step.concludes()
		if answered && step.SetsGoal() {
			return steps[i:]
		}
	}
	return steps
}

func (s *Summary) use(step Step) Step {
	if !slices.Contains(s.Sources, step.ID) {
		s.Sources = append(s.Sources, step.ID)
	}
	return step
}

// outcome is the agent's last word, or the last test if it has said nothing.
func (s *Summary) outcome(steps []Step) string {
	for _, step := range slices.Backward(steps) {
		if step.concludes() {
			outcome := s.use(step).Narrative
			if len(step.Facts) > 0 && !strings.Contains(outcome, step.Facts[0]) {
				outcome += " " + step.Facts[0]
			}
			return outcome
		}
	}
	for _, step := range slices.Backward(steps) {
		if step.Type == TypeTest {
			heading, _, _ := strings.Cut(s.use(step).Text, "\n")
			return "no closing message. " + heading
		}
	}
	return ""
}

// addFiles takes the latest files of one type of step, and returns those.
func (s *Summary) addFiles(steps []Step, ofType string) []string {
	before := len(s.Files)
	for _, step := range slices.Backward(steps) {
		for _, file := range step.Files {
			if step.Type == ofType && !step.Failed && len(s.Files) < maxSummaryFiles && !slices.Contains(s.Files, file) {
				s.use(step)
				s.Files = append(s.Files, file)
			}
		}
	}
	return s.Files[before:]
}

// addFailures takes the latest failure of each call, and says if it worked later.
func (s *Summary) addFailures(steps []Step) {
	worked, listed := map[string]Step{}, map[string]bool{}
	for _, step := range slices.Backward(steps) {
		if !step.Failed {
			if !step.OutcomeUnknown {
				worked[step.Title] = step
			}
		} else if !listed[step.Title] && len(s.Failures) < maxSummaryFailures {
			failure := s.use(step).Title
			if len(step.Facts) > 0 {
				failure += " (" + clip(strings.Join(step.Facts, " "), factBytes) + ")"
			}
			if later, ok := worked[step.Title]; ok {
				s.use(later)
				failure += ", which later succeeded"
			}
			s.Failures, listed[step.Title] = append(s.Failures, failure), true
		}
	}
}

// addConcepts draws only on the sources, so that it need name no more of them.
func (s *Summary) addConcepts(steps []Step) {
	var t tally
	for _, step := range steps {
		if (step.Type == TypePrompt || step.Type == TypeReport) && slices.Contains(s.Sources, step.ID) {
			for _, concept := range step.Concepts {
				t.add(concept, step.Importance)
			}
		}
	}
	s.Concepts = t.best(maxSummaryConcepts)
}
