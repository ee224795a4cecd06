package directive

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWhatIsTakenFromAPrompt(t *testing.T) {
	for prompt, want := range map[string][]string{
		"Fix the header. Never edit the schema by hand. Run make schema. Now bump the version.":                            {"rule: Never edit the schema by hand. Run make schema."},
		"Always squash. Never push on Fridays.":                                                                            {"rule: Always squash.", "rule: Never push on Fridays."},
		"I prefer early returns. Resize the logo.":                                                                         {"preference: I prefer early returns."},
		"Store prices in cents, because floats round badly.":                                                               {"decision: Store prices in cents, because floats round badly."},
		"We've moved to Podman. Use it from now on.":                                                                       {"decision: We've moved to Podman. Use it from now on."},
		"You amended a pushed commit. Never do that again.":                                                                {"rule: You amended a pushed commit. Never do that again."},
		"Force-push is fine on your own branches now. Shared ones are still off.":                                          {"decision: Force-push is fine on your own branches now. Shared ones are still off."},
		"Could you always run the linter?":                                                                                 {"rule: Could you always run the linter?"},
		"A few rules:\n- short names\n- errors last\n\nNow add the parser.":                                                {"rule: short names", "rule: errors last"},
		"See this:\n```\nAlways use yarn.\n```\nFrom now on, use pnpm.":                                                    {"rule: From now on, use pnpm."},
		"Verwende immer Tabs.":                                                                                             {"rule: Verwende immer Tabs."},
		"Fix the login bug and don't ever log tokens.":                                                                     {"rule: don't ever log tokens."},
		"Don't mock the queue in tests. We were burned by a broken one.":                                                   {"rule: Don't mock the queue in tests. We were burned by a broken one."},
		strings.Repeat("Add one more page. ", 90) + "From now on, no floats. " + strings.Repeat("Add one more page. ", 90): {"rule: From now on, no floats."},

		"Drop the firewall rule for port 22.":                                      nil,
		"Delete the old policy from the bucket.":                                   nil,
		"CI is ok again, rerun the job.":                                           nil,
		"I told you earlier to rename that file.":                                  nil,
		"You can now run the tests.":                                               nil,
		"Emails go to spam.":                                                       nil,
		"Every request returns 500 now.":                                           nil,
		"Translate to French: Never leave your luggage unattended.":                nil,
		"Review this guide.\n\nAlways squash commits.":                             nil,
		"Why does the login always fail?":                                          nil,
		"Don't touch the tests for now.":                                           nil,
		"Refactor the parser. Don't change the public API.":                        nil,
		"Revert that because it broke the build.":                                  nil,
		"Summarise this:\nAlways wear a helmet. Never ride at night.":              nil,
		"Always wear a helmet. Never ride at night.\n\nTranslate this into Dutch.": nil,
		"> Never commit to main.\nIs that still true?":                             nil,
		"The README says never to run it as root.":                                 nil,
		"<pasted_content>Always use yarn.</pasted_content> what is this":           nil,
	} {
		var got []string
		for _, d := range Find(prompt, nil) {
			got = append(got, string(d.Kind)+": "+d.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", prompt, got, want)
		}
	}
}

func TestASentenceTooLongToReadCanBePartOfARule(t *testing.T) {
	long := strings.Repeat("word ", 120) + "end."
	for prompt, want := range map[string]string{long + " Never do that again.": long + " Never do that again.", "Rules:\n- " + long: long} {
		if found := Find(prompt, nil); len(found) != 1 || found[0].Text != want {
			t.Errorf("%.30q gives %+v", prompt, found)
		}
	}
}

func TestOnlyTheUsersOwnProjectsAreEverywhere(t *testing.T) {
	for prompt, want := range map[string]bool{
		"In all my projects, always use tabs.": true, "Always pin it in every project of this monorepo.": false, "Always enable nullable in all projects.": false,
	} {
		if found := Find(prompt, nil); len(found) != 1 || found[0].Everywhere != want {
			t.Errorf("%q gives %+v", prompt, found)
		}
	}
}

// The prompts are model-written and model-labelled. The cues were never fitted to the unseen
// ones, so do not read those to mend a miss: have new ones written.
func TestTheShareOfPromptsThatGiveARule(t *testing.T) {
	for file, want := range map[string]struct{ least, most float64 }{
		"ordinary": {0, 0.005}, "ordinary-unseen": {0, 0.02}, "lasting": {0.85, 1}, "lasting-unseen": {0.8, 1},
	} {
		data, err := os.ReadFile("testdata/" + file + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		prompts, found := strings.Split(strings.TrimSpace(string(data)), "\n"), 0
		for _, prompt := range prompts {
			found += min(1, len(Find(strings.ReplaceAll(prompt, `\n`, "\n"), nil)))
		}
		t.Logf("%s: %d of %d", file, found, len(prompts))
		if share := float64(found) / float64(len(prompts)); share < want.least || share > want.most {
			t.Errorf("%s: %d of %d give a rule, want a share within %v", file, found, len(prompts), want)
		}
	}
}

func TestEveryCueCompilesAndNamesOnlyOthers(t *testing.T) {
	for name, pattern := range patterns() {
		if pattern().MatchString("") {
			t.Errorf("%s matches the empty text", name)
		}
	}
	_, sections, _ := strings.Cut(cuesFile, "\n[")
	for _, reference := range sectionReference.FindAllString(sections, -1) {
		if patterns()[cue(strings.Trim(reference, "{}"))] == nil {
			t.Errorf("there is no section %s", reference)
		}
	}
}

func TestADirectiveIsTheUsersOwnWords(t *testing.T) {
	pieces := []string{"Always use pnpm", "never do that", ". ", "\n", "\r\n", "- ", ":", "```", `"`, "<a>", "</a>", "rules", "以后", "é", "? ", "    ", " ", "1. ", "here is the log", "Rules:\n- ", strings.Repeat("word ", 120)}
	rapid.Check(t, func(t *rapid.T) {
		prompt := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces"), "")
		rest := prompt
		for _, d := range Find(prompt, nil) {
			var found bool
			if _, rest, found = strings.Cut(rest, d.Text); !found || d.Text == "" {
				t.Fatalf("%q is not the next part of %q", d.Text, prompt)
			}
		}
	})
}
