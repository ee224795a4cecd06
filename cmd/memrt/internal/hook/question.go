package hook

import (
	"encoding/json"

	"github.com/memrt/memrt/runtime/capture"
)

// asQuestion gives a call that put questions to the user the form of Claude Code's
// AskUserQuestion, whose output maps each question to its answer. answerTo finds an
// answer by its question's place or id.
func asQuestion(o *capture.Observation, answerTo func(index int, id string) string) {
	var input struct {
		Questions []struct {
			ID, Question string
			IsSecret     bool
		}
	}
	_ = json.Unmarshal(o.Input, &input) // Without questions there are no answers.
	answers := map[string]string{}
	for i, q := range input.Questions {
		if answer := answerTo(i, q.ID); answer != "" && !q.IsSecret {
			answers[q.Question] = answer
		}
	}
	o.Tool, o.Output = "AskUserQuestion", encode(map[string]any{"answers": answers})
}
