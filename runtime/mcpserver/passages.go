package mcpserver

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// sentenceOrLine matches one, or a label such as "Outcome:", with the space after it, so its matches make up the whole text.
var sentenceOrLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`.*?(?:[.!?:]\s+|[。！？\n]\s*|$)`) })

// minRepeatBytes spares the short sentences that any two texts may share.
const minRepeatBytes = 24

// passages are the memories and the sentences that one result has given. Memories
// overlap: a session's summary repeats its first prompt and its closing message.
type passages struct {
	ids map[string]bool
	// firstIn has the id of the memory that gave each sentence.
	firstIn map[string]string
}

func newPassages() *passages { return &passages{ids: map[string]bool{}, firstIn: map[string]string{}} }

func (p *passages) has(id string) bool { return p.ids[id] }

// add returns a memory's text, with sentences that another has given cut to their first
// letters and "… [as in ID]". Only a whole sentence counts, since a part may mean the opposite.
func (p *passages) add(id, text string) string {
	p.ids[id] = true
	var kept strings.Builder
	pointedTo := ""
	for _, spaced := range sentenceOrLine().FindAllString(text, -1) {
		sentence := strings.TrimSpace(spaced)
		first, given := p.firstIn[sentence]
		switch {
		case !given || first == id:
			kept.WriteString(spaced)
			pointedTo = ""
		case first != pointedTo:
			kept.WriteString(strings.Replace(spaced, sentence, fmt.Sprintf("%.12s… [as in %s]", sentence, first), 1))
			pointedTo = first
		}
		if !given && len(sentence) >= minRepeatBytes {
			p.firstIn[sentence] = id
		}
	}
	return kept.String()
}
