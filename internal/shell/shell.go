// Package shell tells whether a command line runs memrt.
//
// Its parser starts late among the binary's packages, so a hook's init must not
// import it. It imports nothing from memrt.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	program = "memrt"
	// maxParsedBytes bounds the parser's recursion, which has no limit of its own.
	maxParsedBytes = 32 << 10
	maxDepth       = 8
	// unknown stands for an expansion whose value only the shell knows.
	unknown = "$_"
)

const (
	// commands are memrt's own.
	commands = `append approve authority backup capture completion config connect console context contract copy correct decide demo doctor
		eval events expand export facts forget help hook import limits list mcp observe pin plugin projects propose provider query recall receipts
		records remember repair restore retention retract runs schema serve source status sync token unpin users verify version whoami why why-not`
	// inert programs run none of their arguments. Any other may, as timeout and ssh do.
	inert = `ack ag cat cd chmod cp diff du echo egrep fgrep file gh git grep head jq less ln ls man mkdir mv pgrep printf rg rm sed
		stat tail tar tee touch type wc whereis which`
	// shells may run what another command of the line prints or writes.
	shells = `. ash bash dash eval fish ksh sh source ssh zsh`
)

func isIn(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// RunsMemrt reports whether a command line runs memrt anywhere: in a pipe, a
// subshell or a substitution, behind another program, or in a script that it passes on.
func RunsMemrt(line string) bool { return runs(line, 0) }

func runs(line string, depth int) bool {
	if !strings.Contains(strings.ToLower(strings.NewReplacer(`\`, "", `"`, "", `'`, "").Replace(line)), program) {
		return false
	}
	if len(line) > maxParsedBytes || depth > maxDepth {
		return seemsToRun(line)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return seemsToRun(line)
	}
	calls := callsIn(file, line)
	hasShell := slices.ContainsFunc(calls, func(c call) bool { return isIn(shells, path.Base(c.words[0])) && !slices.Contains(c.words, "-c") })
	for _, c := range calls {
		isInert := isIn(inert, path.Base(c.words[0]))
		if isMemrt(c.words[0]) || !isInert && passesOn(c.words) {
			return true
		}
		if isInert && !hasShell {
			continue
		}
		for _, script := range slices.Concat(c.words[1:], c.input) {
			if strings.ContainsAny(script, " \t\n(") && runs(script, depth+1) {
				return true
			}
		}
	}
	return false
}

// seemsToRun judges what is no shell script, such as Python, by its bare words.
func seemsToRun(code string) bool {
	return passesOn(strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`,;|&()[]\\", r) }))
}

func isMemrt(word string) bool {
	name, _, _ := strings.Cut(path.Base(word), "@")
	return name == program || name == program+".exe"
}

// passesOn reports whether memrt is among some words with a command of its own
// after it, or is what xargs will add one to.
func passesOn(words []string) bool {
	for i, word := range words {
		if !isMemrt(word) {
			continue
		}
		if hasCommand(words[i+1:]) {
			return true
		}
		before := words[max(0, i-maxDepth):i]
		if slices.ContainsFunc(before, func(word string) bool { return isIn("xargs parallel", path.Base(word)) }) &&
			!slices.ContainsFunc(before, func(word string) bool { return isIn(inert, word) }) {
			return true
		}
	}
	return false
}

// hasCommand reports whether one of memrt's commands follows any flags.
func hasCommand(args []string) bool {
	mayBeValue := false
	for _, arg := range args[:min(len(args), 2*maxDepth)] {
		isFlag := strings.HasPrefix(arg, "--")
		if isIn(commands, arg) || arg == unknown {
			return true
		} else if !isFlag && !mayBeValue {
			return false
		}
		mayBeValue = isFlag && !strings.Contains(arg, "=")
	}
	return false
}
