package capture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/internal/echo"
	"github.com/memrt/memrt/runtime/internal/redact"
)

const (
	// MaxFieldBytes bounds each of Text, Input and Output once sanitised.
	MaxFieldBytes = 32 << 10
	maxDepth      = 64
	// maxRounds bounds the search for a form that sanitising leaves alone. A cut
	// can make what is left of a line look like a credential.
	maxRounds = 5
)

// Sanitise removes private spans, credentials and memrt's own output, and then trims
// what is huge or binary, so that no cut can hide part of a secret from the search.
// Input or Output that is not JSON becomes a string. Doing so again changes nothing.
func (o *Observation) Sanitise() {
	o.hideEditedSecret()
	for range maxRounds {
		text, input, output := o.Text, o.Input, o.Output
		o.Text, o.Input, o.Output = o.cleanText(text, MaxFieldBytes), o.cleanJSON(input), o.cleanJSON(output)
		if o.Text == text && bytes.Equal(o.Input, input) && bytes.Equal(o.Output, output) {
			return
		}
	}
}

// IsEmpty reports whether a message that has been sanitised has nothing left to say.
func (o *Observation) IsEmpty() bool {
	isMessage := o.Kind == Prompt || o.Kind == ClosingMessage
	return isMessage && strings.TrimSpace(strings.NewReplacer(redact.PrivateMark, "", echo.Mark, "").Replace(o.Text)) == ""
}

// hideEditedSecret covers an edit of a file that has secrets. The fragments of an
// edit lack the name, tag or armour that shows them to be secret, so the file decides.
func (o *Observation) hideEditedSecret() {
	var output struct{ OriginalFile string }
	var input map[string]any
	if !bytes.Contains(o.Output, []byte(`"originalFile"`)) || json.Unmarshal(o.Output, &output) != nil || json.Unmarshal(o.Input, &input) != nil {
		return
	}
	cleaned := redact.Text(output.OriginalFile)
	if cleaned == output.OriginalFile {
		return
	}
	o.Output, o.Redacted = json.RawMessage(`"`+redact.Mark+`"`), true
	if old, _ := input["old_string"].(string); old != "" && strings.Count(cleaned, redact.Text(old)) < strings.Count(output.OriginalFile, old) {
		input["old_string"], input["new_string"] = redact.Mark, redact.Mark
		o.Input, _ = json.Marshal(input) // It was just decoded.
	}
}

func (o *Observation) cleanText(text string, maxBytes int) string {
	return strings.ToValidUTF8(o.trim(o.redact(text), maxBytes), "\uFFFD")
}

func (o *Observation) redact(text string) string {
	cleaned := redact.Text(text)
	o.Redacted = o.Redacted || cleaned != text
	return cleaned
}

// uncoloured drops a terminal's control sequences, which glue themselves to words.
func uncoloured(text string) string {
	var out strings.Builder
	for found := true; found; {
		var before string
		before, text, found = strings.Cut(text, "\x1b[")
		out.WriteString(before)
		text = strings.TrimLeft(text, "0123456789;:?")
		if text != "" && '@' <= text[0] && text[0] <= '~' {
			text = text[1:]
		}
	}
	return out.String()
}

// cleanJSON keeps a value's structure if shortening its strings is enough.
func (o *Observation) cleanJSON(data json.RawMessage) json.RawMessage {
	if len(data) == 0 {
		return nil
	}
	if echo.IsAnswer(data) {
		o.Trimmed = true
		return json.RawMessage(`"` + echo.Mark + `"`)
	}
	for _, maxStringBytes := range []int{MaxFieldBytes / 2, MaxFieldBytes / 8, MaxFieldBytes / 64} {
		cleaned, redacted, err := redact.JSON(data, func(text string) string { return o.trim(text, maxStringBytes) })
		if err != nil {
			break
		}
		o.Redacted, data = o.Redacted || redacted, cleaned
		if len(data) <= MaxFieldBytes && !tooDeep(data) {
			return data
		}
	}
	quoted, _ := jsontext.AppendQuote(nil, o.cleanText(string(data), MaxFieldBytes/4)) // The text is valid UTF-8.
	return quoted
}

func tooDeep(data []byte) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	for decoder.StackDepth() <= maxDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// trim keeps the start of a long text and its end, where a failure is usually told.
func (o *Observation) trim(text string, maxBytes int) string {
	if strings.Contains(text, "\x1b[") {
		text = o.redact(uncoloured(text))
	}
	if stripped := echo.Strip(text); stripped != text {
		text, o.Trimmed = stripped, true
	}
	if isBinary(text) {
		o.Trimmed = true
		return fmt.Sprintf("[trimmed: %d bytes of binary data]", len(text))
	}
	if len(text) <= maxBytes {
		return text
	}
	head, tail := maxBytes/2, len(text)-maxBytes/4
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	o.Trimmed = true
	return fmt.Sprintf("%s\n[trimmed: %d bytes]\n%s", text[:head], tail-head, text[tail:])
}

// isBinary reports whether a text is raw bytes, or a long stretch of base64.
func isBinary(text string) bool {
	const leastBytes, leastBase64Bytes, sampleBytes = 8, 2048, 4096
	sample, odd := text[:min(len(text), sampleBytes)], 0
	for _, r := range sample {
		if r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\t\n\r\x1b\b", r) {
			odd++
		}
	}
	if len(text) >= leastBytes && odd*10 > len(sample) {
		return true
	}
	if _, encoded, ok := strings.Cut(sample, ";base64,"); ok && strings.HasPrefix(sample, "data:") {
		sample = encoded
	}
	return len(sample) >= leastBase64Bytes && strings.ContainsAny(sample, "0123456789") && strings.ToLower(sample) != sample &&
		strings.Trim(sample, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=") == ""
}
