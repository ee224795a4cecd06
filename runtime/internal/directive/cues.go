package directive

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
)

//go:embed cues.txt
var cuesFile string

// cue names a section of cues.txt.
type cue string

// Scripts without spaces, and Korean's endings, give a word no other boundary.
const (
	unspaced  = `\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー`
	wordStart = `(?:^|[ ` + unspaced + `])`
	wordEnd   = `(?:$|[ ` + unspaced + `])`
)

// patterns has each section's expression, compiled when it is first needed.
var patterns = sync.OnceValue(func() map[cue]func() *regexp.Regexp {
	sections, name := map[string][]string{}, ""
	for line := range strings.Lines(cuesFile) {
		line = strings.TrimSuffix(line, "\n")
		if heading := sectionHeading.FindStringSubmatch(line); heading != nil {
			name = heading[1]
		} else if line != "" && line[0] != '#' {
			sections[name] = append(sections[name], line)
		}
	}
	var expand func(reference string) string
	expand = func(reference string) string {
		return "(?:" + sectionReference.ReplaceAllStringFunc(strings.Join(sections[strings.Trim(reference, "{}")], "|"), expand) + ")"
	}
	compiled := map[cue]func() *regexp.Regexp{}
	for name := range sections {
		compiled[cue(name)] = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(wordStart + expand(name) + wordEnd) })
	}
	return compiled
})

var (
	sectionHeading   = regexp.MustCompile(`^\[([a-z-]+)\]$`)
	sectionReference = regexp.MustCompile(`\{[a-z-]+\}`)
)

// find returns the start and end of the first match in plain words, or nil.
func (c cue) find(words string) []int { return patterns()[c]().FindStringIndex(words) }

func (c cue) in(words string) bool { return patterns()[c]().MatchString(words) }

func (c cue) begins(words string) bool {
	at := c.find(words)
	return at != nil && at[0] == 0
}

// holds reports whether a clause has the cue, and none of its exceptions.
func (c cue) holds(clause string) bool { return c.in(clause) && !("not-" + c).in(clause) }

var (
	codeSpan  = regexp.MustCompile("`[^`]*`")
	quotation = regexp.MustCompile(`"[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」|(?:^|\s)'[^']* [^']*'`)
	marks     = strings.NewReplacer("’", "'", "*", "", ", ", " , ", "; ", " , ", ": ", " : ", " - ", " , ", " -- ", " , ", "—", " , ", "–", " , ",
		" (", " , ", ") ", " , ", "，", " , ", "、", " , ", "；", " , ", "：", " : ")
)

// plain returns a sentence in the form that cues are written for.
func plain(sentence string) string {
	words := quotation.ReplaceAllString(codeSpan.ReplaceAllString(sentence, "code"), " quote")
	words = marks.Replace(strings.TrimRight(strings.ToLower(words), ".!?。！？:： ") + " ")
	return strings.Join(strings.Fields(words), " ")
}

// withoutLeadIn drops the words and marks before a clause's own.
func withoutLeadIn(words string) string {
	for {
		words = strings.TrimLeft(words, " ,:")
		at := cue("lead-in").find(words)
		// "No" leads in only before a mark: "no default exports" is a rule.
		if at == nil || at[0] > 0 || words[:at[1]] == "no " && !strings.HasPrefix(words[at[1]:], ",") {
			return words
		}
		words = words[at[1]:]
	}
}
