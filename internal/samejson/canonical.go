package samejson

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/memrt/memrt/internal/packed"
)

// canonicalizer writes JSON in a form that is only for comparing. It builds no
// tree, which for a large value would take tens of times its size, for good.
type canonicalizer struct {
	rest  string
	out   []byte
	texts *packed.Names
}

// next skips what only separates, and returns the first byte of a token.
func (c *canonicalizer) next() byte {
	for c.rest[0] <= ' ' || c.rest[0] == ',' || c.rest[0] == ':' {
		c.rest = c.rest[1:]
	}
	return c.rest[0]
}

func (c *canonicalizer) take(n int) (token string) {
	token, c.rest = c.rest[:n], c.rest[n:]
	return token
}

func (c *canonicalizer) value() {
	switch c.next() {
	case '{':
		c.object()
	case '[':
		c.out = append(c.out, c.take(1)...)
		for c.next() != ']' {
			c.value()
			c.out = append(c.out, ',')
		}
		c.out = append(c.out, c.take(1)...)
	case '"':
		c.string()
	case 't', 'n':
		c.out = append(c.out, c.take(len("true"))...)
	case 'f':
		c.out = append(c.out, c.take(len("false"))...)
	default:
		c.number()
	}
}

// maxInlineBytes is the largest object that is not replaced by its number, so
// that the objects around it need not copy it again to sort their members.
const maxInlineBytes = 256

func (c *canonicalizer) object() {
	start := len(c.out)
	var members []string
	for c.take(1); c.next() != '}'; {
		c.string()
		c.value()
		members, c.out = append(members, string(c.out[start:])), c.out[:start]
	}
	c.take(1)
	slices.Sort(members)
	c.out = append(c.out, '{')
	for _, member := range members {
		c.out = append(append(c.out, member...), ',')
	}
	c.out = append(c.out, '}')
	if object := c.out[start:]; len(object) > maxInlineBytes {
		number := c.texts.Add(packed.View(object))
		c.out = strconv.AppendUint(append(c.out[:start], '#'), uint64(number), 10)
	}
}

var fewestEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func (c *canonicalizer) string() {
	end, escaped := 1, false
	for ; c.rest[end] != '"'; end++ {
		if c.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	token := c.take(end + 1)
	if escaped {
		var text string
		_ = json.Unmarshal([]byte(token), &text) // It is a valid string.
		token = `"` + fewestEscapes.Replace(text) + `"`
	}
	c.out = append(c.out, token...)
}

// number writes the significant digits and a power of ten, and never rounds.
func (c *canonicalizer) number() {
	end := 0
	for end < len(c.rest) && c.rest[end] > ' ' && c.rest[end] != ',' && c.rest[end] != ']' && c.rest[end] != '}' {
		end++
	}
	token := c.take(end)
	unsigned, negative := strings.CutPrefix(token, "-")
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		c.out = append(c.out, '0')
		return
	}
	var power int64
	if scaled {
		var err error
		if power, err = strconv.ParseInt(exponent, 10, 62); err != nil {
			// Past any real magnitude, a number equals only its own spelling.
			c.out = append(c.out, token...)
			return
		}
	}
	if negative {
		c.out = append(c.out, '-')
	}
	significant := strings.TrimRight(digits, "0")
	c.out = append(c.out, significant...)
	power += int64(len(digits) - len(significant) - len(fraction))
	if power != 0 {
		c.out = strconv.AppendInt(append(c.out, 'e'), power, 10)
	}
}
