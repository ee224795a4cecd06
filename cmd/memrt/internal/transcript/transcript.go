// Package transcript reads the histories that Claude Code, Codex and ChatGPT keep, a turn at
// a time. A turn is what a hook would have reported, and the same turn always has the same id.
//
// It imports runtime/capture, runtime/event and internal/instant.
package transcript

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

const (
	// IDPrefix begins the id of every turn.
	IDPrefix     = "import-"
	maxLineBytes = 64 << 20
)

// ErrUnfinished is the fault of a last line that stops short, as in a session that is still running.
var ErrUnfinished = errors.New("the file ends in the middle of this line")

// Turn is a prompt, a tool call or a closing message. It has no project yet, and is not sanitised.
type Turn struct {
	capture.Observation
	// Dir is the agent's working directory, and Title that of a chat.
	Dir, Title string
	// Origin is the URL of the session's repository, if the agent notes it.
	Origin string
	// Subagent means that the session's agent had another one do it.
	Subagent bool
	Line     int
}

// Reader yields the turns of a text in order. It goes on after an [*event.LineError] if it can.
type Reader func(text io.Reader) iter.Seq2[Turn, error]

// named gives a turn its id. Stored ids depend on it, so a change would make a repeated import store everything again.
func named(t Turn, identity ...string) Turn {
	sum := sha256.New()
	for _, part := range append(identity, t.Agent, string(t.Kind)) {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	t.ID = fmt.Sprintf("%s%.12x", IDPrefix, sum.Sum(nil))
	return t
}

// session follows one file of JSON Lines.
type session interface {
	// add returns the turns that a line completes, and end those that the end of the file does.
	add(line []byte, number int) ([]Turn, error)
	end() []Turn
}

func readLines(text io.Reader, s session) iter.Seq2[Turn, error] {
	return func(yield func(Turn, error) bool) {
		lines := bufio.NewReaderSize(text, 256<<10)
		var line []byte
		for number, last := 1, false; !last; number++ {
			var err error
			line, err = readLine(lines, line[:0])
			last = errors.Is(err, io.EOF)
			if err != nil && !last {
				yield(Turn{}, err)
				return
			}
			turns, err := addLine(s, line, number, last)
			if last {
				turns = append(turns, s.end()...)
			}
			for _, turn := range turns {
				if !yield(turn, nil) {
					return
				}
			}
			if err != nil && !yield(Turn{}, &event.LineError{Line: number, Err: err}) {
				return
			}
		}
	}
}

// readLine keeps no more of a line than shows it to be too long.
func readLine(lines *bufio.Reader, line []byte) ([]byte, error) {
	for {
		part, err := lines.ReadSlice('\n')
		if len(line) <= maxLineBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func addLine(s session, line []byte, number int, last bool) ([]Turn, error) {
	switch {
	case len(bytes.TrimSpace(line)) == 0:
		return nil, nil
	case len(line) > maxLineBytes:
		return nil, fmt.Errorf("it is longer than the limit of %d MiB", maxLineBytes>>20)
	case last && errors.Is(decode(line, new(struct{})), io.ErrUnexpectedEOF):
		return nil, ErrUnfinished
	case !utf8.Valid(line):
		return nil, errEncoding
	}
	return s.add(line, number)
}

var errEncoding = errors.New("the text is not valid UTF-8: save the file as UTF-8")

// lenient takes half of a surrogate pair, which JavaScript writes when it cuts a string.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// decode is json.Unmarshal, with an error that speaks of the file.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into, lenient)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the text is not valid JSON: %w", syntax.Err)
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
		return fmt.Errorf("%.80s has a value of the wrong type", wrong.JSONPointer.LastToken())
	} else if ok {
		return fmt.Errorf("expected a JSON object, but found %.40q", bytes.TrimSpace(data))
	}
	return err
}

func encode(value any) []byte {
	data, _ := json.Marshal(value, lenient, json.Deterministic(true)) // It was made from JSON.
	return data
}

func timeOf(text string) (time.Time, error) {
	t, err := instant.Parse(text)
	if err != nil {
		return t, fmt.Errorf("timestamp is %.80q, not a time with a zone such as 2024-05-08T13:56:00Z", text)
	}
	return t, nil
}

// textOf reads a string, or the texts in a list of parts.
func textOf(content jsontext.Value) string {
	var text string
	if content.Kind() == '"' && decode(content, &text) == nil {
		return text
	}
	var parts []struct {
		Text string `json:"text"`
	}
	_ = decode(content, &parts) // Anything else, such as an image, has no text.
	var texts []string
	for _, part := range parts {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// waiting holds a turn until a later line shows what it was.
type waiting struct{ turns []Turn }

func (w *waiting) hold(t Turn) { w.turns = []Turn{t} }

// release returns the turn, if there is one, and holds it no more.
func (w *waiting) release() (turns []Turn) {
	turns, w.turns = w.turns, nil
	return turns
}
