package reasoning_test

import (
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/internal/reasoning"
)

const summary = "Clients are throttled by token."

func TestOnlyTheAnswerIsLeft(t *testing.T) {
	for _, form := range []string{
		"@", "<think>hmm</think>\n\n@", "\n<THINKING effort=\"low\">hmm</THINKING>@", "hmm\n</think>\n@", "<think>hmm</think>hmm</think>@",
		"<think>a <think>b</think> c</think>@", "<think>a</think>@<reflection>b</reflection>", "@\n<think>hmm", "<seed:think>hmm</seed:think>@",
		"[THINK]hmm[/THINK]@", "◁think▷hmm◁/think▷@", "<reasoning>hmm</reasoning><answer>@</answer>", "<analysis>hmm</analysis>\n<summary>\n@\n</summary>",
		"<|begin_of_thought|>hmm<|end_of_thought|><|begin_of_solution|>@<|end_of_solution|>", "<|START_THINKING|>hmm<|END_THINKING|><|START_RESPONSE|>@<|END_RESPONSE|>",
		"<|channel|>analysis<|message|>hmm<|end|><|start|>assistant<|channel|>final<|message|>@<|return|>", "analysisWe need a summary.assistantfinal@",
		"<|channel>thought\nhmm<channel|>@", "Thinking...\nhmm\n...done thinking.\n\n@", "Here is my thought process: hmm\nHere is my response: @",
		"```thinking\nhmm\n```\n@", `<details type="reasoning" done="true"><summary>Thought</summary>hmm</details>@`,
		"**Reasoning:** hmm\n\n**Summary:** @", "Thinking Process:\n1. hmm\n</think>\n@", "<think>I end with `</think>`, then.</think>@",
	} {
		if got := reasoning.Answer(strings.Replace(form, "@", summary, 1)); got != summary {
			t.Errorf("%q gave %q", form, got)
		}
	}
}

func TestReasoningAloneIsNoAnswer(t *testing.T) {
	for _, written := range []string{
		"<think>hmm", "<think>hmm</think>", "hmm</think>", "<think>a <think> b</think> c", "<|channel|>analysis<|message|>hmm", "[THINK]hmm",
		"Thinking Process:\n1. hmm", "<think>hmm\nSummary: a draft", "The parser drops <think> tags now.",
	} {
		if got := reasoning.Answer(written); got != "" {
			t.Errorf("%q gave %q", written, got)
		}
	}
}

func TestAnAnswerMaySpeakOfReasoning(t *testing.T) {
	for _, written := range []string{
		"The parser drops `<think>` and `</think>` now.", "Reasoning about limits moved to limit.go.", "Goal: add <details>FAQ</details>.\nSummary: done [analysis].",
	} {
		if got := reasoning.Answer(written); got != written {
			t.Errorf("%q gave %q", written, got)
		}
	}
}
