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
// asked, what came of it, what failed, the files that changed, and what is still open. It is empty if nothing came of it.
func Brief(text string, open []string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		request, isRequest := strings.CutPrefix(line, labelRequest)
		if topic := TopicOf(request); isRequest && topic.IsChore() {
			return true
		}
		return hasPrefix(line, labelRead, labelUnfinished)
	})
	if len(open) > 0 {
		lines = slices.Insert(lines, min(1, len(lines)), labelUnfinished+strings.Join(open, "; "))
	}
	if len(lines) == 1 && hasPrefix(lines[0], labelGoal) {
		return ""
	}
	return strings.Join(lines, "\n")
}

func hasPrefix(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}
