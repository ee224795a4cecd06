package shape

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/capture"
)

// ofCall judges a call by its input and the words in its tool's name, since
// every host names its tools differently.
func ofCall(o *capture.Observation) Shape {
	input, output := decode(o.Input), decode(o.Output)
	tool, result := strings.ToLower(o.Tool), strings.TrimSpace(o.Text+"\n"+prose(output, "content", "stdout", "stderr", "output", "result", "text", "error"))
	file := relative(member(input, "file_path", "filePath", "absolute_path", "notebook_path", "target_file", "path"), o.Root)
	command, sought := commandOf(input), member(input, "pattern", "query", "glob_pattern", "search_term", "include")
	plan, isPlan := planItems(input)
	s := Shape{Failed: o.Failed || reportsFailure(output), Facts: []string{}, Files: []string{}}
	switch {
	case file != "" && containsAny(tool, "edit", "write", "replace", "create", "patch", "delete"):
		result = cmp.Or(failureOf(s.Failed, result), prose(input, "new_string", "new_str", "content", "new_source", "file_text"))
		s.Type, s.Importance, s.Title, s.Files = TypeEdit, 6, "Edit "+file, []string{file}
	case file != "" && containsAny(tool, "read", "view", "open"):
		s.Type, s.Importance, s.Title, s.Files = TypeRead, 2, "Read "+file, []string{file}
	case strings.Contains(tool, "patch"):
		result = cmp.Or(failureOf(s.Failed, result), prose(input))
		s.Type, s.Importance, s.Files = TypeEdit, 6, patchedFiles(prose(input), o.Root)
		s.Title = "Edit " + strings.Join(s.Files, ", ")
	case command != "":
		s.Type, s.Importance, s.Title, s.Files = TypeCommand, 3, "Run "+command, mentionedFiles(command, o.Root)
		s.OutcomeUnknown = !s.Failed && hidesOutcome(output)
		if isTest(command) {
			s.Type, s.Importance = TypeTest, 5
		} else if len(s.Files) > 0 && onlyPrintsFiles(command) {
			s.Type, s.Importance = TypeRead, 2
		}
	case member(input, "subagent_type", "agent_name") != "" || strings.HasSuffix(tool, "spawn_agent"):
		s.Type, s.Importance, s.Title = TypeTool, 6, "Ask a subagent: "+member(input, "description", "prompt", "message")
		s.Files = mentionedFiles(result, o.Root)
	case isPlan && !s.Failed:
		return ofPlan(plan)
	case member(input, "url") != "" || tool == "web_fetch":
		s.Type, s.Importance, s.Title = TypeWeb, 3, "Fetch "+member(input, "url", "prompt")
	case sought != "":
		s.Type, s.Importance, s.Title = TypeSearch, 1, "Search for "+sought
	case tool == "list_directory":
		s.Type, s.Importance, s.Title = TypeSearch, 1, "List "+relative(member(input, "dir_path", "path"), o.Root)
	default:
		s.Type, s.Importance, s.Title = TypeTool, 3, o.Tool+" "+prose(input)
	}
	if later := member(input, "prompt"); later != "" && containsAny(tool, "wakeup", "cron", "schedule") {
		s.Schedules = Schedule(later)
	}
	s.Title = clip(s.Title, titleBytes)
	s.describe(member(input, "description"), result)
	return s
}

func failureOf(failed bool, result string) string {
	if failed {
		return result
	}
	return ""
}

// describe fills in what a call's result says.
func (s *Shape) describe(purpose, result string) {
	heading := s.Title
	s.Narrative = clip(result, narrativeBytes)
	if s.Type == TypeCommand || s.Type == TypeTest {
		s.Narrative = bothEnds(result, narrativeBytes)
	}
	switch {
	case s.Failed:
		heading, s.Importance, s.Facts = "Failed: "+s.Title, min(8, s.Importance+3), complaints(result)
	case s.Type == TypeTest:
		// Its end has the totals.
		heading, s.Narrative = "Succeeded: "+s.Title, bothEnds(lastLines(result, maxFacts), narrativeBytes)
		if s.OutcomeUnknown {
			heading = "Outcome unknown: " + s.Title
		}
	case s.Type == TypeRead || s.Type == TypeEdit:
		if names := declared(result); len(names) > 0 {
			s.Facts = append(s.Facts, clip("Declares "+strings.Join(names, ", "), factBytes))
		}
	}
	if purpose != "" {
		s.Facts = append(s.Facts, clip(purpose, factBytes))
	}
	lines := []string{heading, s.Narrative}
	for _, fact := range s.Facts {
		if !strings.Contains(s.Narrative, fact) && !strings.HasSuffix(heading, fact) {
			lines = append(lines, fact)
		}
	}
	s.Text = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	s.Concepts = concepts(s.Text)
}

// bothEnds is [clip] for what a command prints, whose end says how it went.
func bothEnds(text string, maxBytes int) string {
	line := strings.Join(strings.Fields(text), " ")
	if len(line) <= maxBytes {
		return line
	}
	end := line[len(line)-maxBytes/2:]
	if _, words, ok := strings.Cut(end, " "); ok {
		end = words
	}
	return clip(line, maxBytes/2) + " " + strings.ToValidUTF8(end, "")
}

func lastLines(text string, count int) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}

// complaints returns the lines of a failure that say what went wrong.
func complaints(result string) []string {
	found := []string{}
	for line := range strings.Lines(result) {
		if len(found) < maxFacts && containsAny(strings.ToLower(line),
			"fail", "error", "panic", "expected", "want", "assert", "exception", "denied", "not found", "no such", "undefined", "cannot") {
			found = append(found, clip(line, factBytes))
		}
	}
	if len(found) == 0 && result != "" {
		found = append(found, clip(lastLines(result, 2), factBytes))
	}
	return found
}

// declared returns the names that source code defines.
func declared(code string) (names []string) {
	const maxNames = 12
	for line := range strings.Lines(code) {
		words := strings.Fields(line[:min(len(line), factBytes)])
		at := slices.IndexFunc(words[:min(len(words), 4)], func(word string) bool {
			return slices.Contains([]string{"func", "function", "def", "fn", "class", "type", "interface", "struct", "enum", "trait"}, word)
		})
		if at < 0 || at+1 == len(words) || strings.IndexByte("/#*-", words[0][0]) >= 0 {
			continue
		}
		rest := strings.Join(words[at+1:], " ")
		if _, method, ok := strings.Cut(rest, ") "); ok && rest[0] == '(' {
			rest = method
		}
		if end := strings.IndexAny(rest, "({[<:"); end > 0 {
			if name := strings.Fields(rest[:end]); len(name) > 0 && len(names) < maxNames && !slices.Contains(names, name[0]) {
				names = append(names, name[0])
			}
		}
	}
	return names
}

func decode(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // Sanitised JSON is valid or absent.
	return value
}

// member returns the text of the first of some members that has any.
func member(value any, names ...string) string {
	object, _ := value.(map[string]any)
	for _, name := range names {
		if text := prose(object[name]); text != "" {
			return text
		}
	}
	return ""
}

// prose returns the strings under members of some names, at any depth, or every
// string if there are no such.
func prose(value any, names ...string) string {
	var named, all []string
	var walk func(value any, wanted bool)
	walk = func(value any, wanted bool) {
		switch v := value.(type) {
		case string:
			all = append(all, v)
			if wanted {
				named = append(named, v)
			}
		case []any:
			for _, item := range v {
				walk(item, wanted)
			}
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(v)) {
				walk(v[name], slices.Contains(names, name))
			}
		}
	}
	walk(value, false)
	if len(named) == 0 {
		named = all
	}
	return strings.TrimSpace(strings.Join(named, "\n"))
}
