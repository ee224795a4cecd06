package shape

import (
	"encoding/json"
	"slices"
	"strings"
)

// commandOf returns the command line in a call's input, without a shell that only runs it.
func commandOf(input any) string {
	object, _ := input.(map[string]any)
	if words, _ := object["command"].([]any); len(words) == 3 && (words[1] == "-c" || words[1] == "-lc") {
		return prose(words[2])
	}
	return member(input, "command", "cmd")
}

func isTest(command string) bool {
	for part := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
		words := strings.Fields(part)
		if len(words) == 0 || slices.Contains([]string{"cd", "ls", "cat", "grep", "rg", "echo", "mkdir", "rm", "find", "git", "test"}, words[0]) {
			continue
		}
		for _, word := range words[:min(len(words), 4)] {
			if name, _, _ := strings.Cut(word, ":"); slices.Contains([]string{"test", "pytest", "jest", "vitest", "rspec", "unittest", "ctest", "phpunit", "tox"}, name) {
				return true
			}
		}
	}
	return false
}

// onlyPrintsFiles reports whether a command is how an agent with no tool for it reads a file.
func onlyPrintsFiles(command string) bool {
	for part := range strings.SplitSeq(command, "|") {
		words := strings.Fields(part)
		if len(words) < 2 || !slices.Contains([]string{"cat", "nl", "head", "tail"}, words[0]) && (words[0] != "sed" || words[1] != "-n") {
			return false
		}
	}
	return !strings.ContainsAny(command, "<>;&\n`")
}

// reportsFailure reads the members in which a tool says that it failed.
func reportsFailure(output any) bool {
	object, _ := output.(map[string]any)
	for _, name := range []string{"exit_code", "exitCode", "returncode"} {
		if code, ok := object[name].(json.Number); ok && code != "0" {
			return true
		}
	}
	return object["is_error"] == true || object["isError"] == true || object["interrupted"] == true || object["success"] == false
}

// hidesOutcome reports whether a command's output says that its end is not known: it
// has an exit code of null, or it goes on in the background.
func hidesOutcome(output any) bool {
	object, _ := output.(map[string]any)
	code, stated := object["exit_code"]
	return stated && code == nil || member(output, "backgroundTaskId") != ""
}
