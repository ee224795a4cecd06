package shape

import (
	"slices"
	"strings"
)

// The labels of a summary's lines.
const (
	labelGoal       = "Session goal: "
	labelEarlier    = "Earlier outcome: "
	labelRequest    = "Last request: "
	labelOutcome    = "Outcome: "
	labelUnfinished = "Unfinished: "
	labelFailed     = "Failed: "
	labelEdited     = "Edited: "
	labelRead       = "Read: "
)

// Brief cuts a summary's text down to what would change another session's work: what was
// asked, what came of it, the files that changed, and what is still open. It is empty if nothing came of it.
func Brief(text string, open []string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		request, isRequest := strings.CutPrefix(line, labelRequest)
		if topic := TopicOf(request); isRequest && topic.IsChore() {
			return true
		}
		return hasLabel(line, labelRead, labelUnfinished) || hasLabel(line, labelFailed) && len(open) == 0
	})
	if len(open) > 0 {
		lines = slices.Insert(lines, min(1, len(lines)), labelUnfinished+strings.Join(open, "; "))
	}
	if len(lines) == 1 && hasLabel(lines[0], labelGoal) {
		return ""
	}
	return strings.Join(lines, "\n")
}

func hasLabel(line string, labels ...string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return strings.HasPrefix(line, label) })
}
