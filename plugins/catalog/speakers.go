package main

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/memrt/memrt/internal/packed"
	"github.com/memrt/memrt/sdk"
)

// Bounds on the index of names. A word that more speakers share than this, such
// as "agent" in "agent 17", names none of them.
const (
	maxNameWords      = 4
	maxSpeakersOfWord = 8
)

// speakers numbers those who have sent a message, and finds them by the words
// of their names.
type speakers struct {
	names  packed.Names
	since  packed.Column[uint64] // the offset of each one's first message
	byWord map[string][]uint32
}

func (s *speakers) add(name string, offset uint64) uint32 {
	if known := s.names.Find(name); known != 0 || name == "" {
		return known
	}
	number, count := s.names.Add(name), 0
	*s.since.Reach(number) = offset
	for _, word := range words(name) {
		key := strings.ToLower(word)
		if sharing := s.byWord[key]; len(sharing) <= maxSpeakersOfWord && !slices.Contains(sharing, number) {
			s.byWord[key] = append(sharing, number)
		}
		count++
		if count == maxNameWords {
			break
		}
	}
	return number
}

// words yields the runs of two letters or more, each with its position.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for i, r := range text + " " {
			if unicode.IsLetter(r) || unicode.IsMark(r) {
				continue
			}
			if word := text[start:i]; utf8.RuneCountInString(word) > 1 && !yield(start, word) {
				return
			}
			start = i + utf8.RuneLen(r)
		}
	}
}

type speakersArguments struct {
	Text string   `json:"text"`
	AsOf sdk.AsOf `json:"-"`
}

type speakersResult struct {
	Speakers []uint32 `json:"speakers" doc:"Numbered as in neighbors."`
	Rest     string   `json:"rest" doc:"The text without their names."`
}

// named finds a speaker by any word of the name, written as the name has it or
// with a capital. So "may" does not name May, but "Emi" names emi.
func (s *speakers) named(a speakersArguments) (speakersResult, error) {
	result := speakersResult{Speakers: []uint32{}}
	var rest strings.Builder
	copied := 0
	for start, word := range words(a.Text) {
		sharing := slices.DeleteFunc(slices.Clone(s.byWord[strings.ToLower(word)]), func(number uint32) bool {
			return *s.since.At(number) > a.AsOf.Offset()
		})
		first, _ := utf8.DecodeRuneInString(word)
		found := slices.DeleteFunc(slices.Clone(sharing), func(number uint32) bool {
			return !unicode.IsUpper(first) && !strings.Contains(s.names.Name(number), word)
		})
		if len(found) == 0 || len(sharing) > maxSpeakersOfWord {
			continue
		}
		result.Speakers = append(result.Speakers, found...)
		rest.WriteString(strings.TrimRight(a.Text[copied:start], " "))
		copied = start + len(word)
		for _, possessive := range []string{"'s", "’s"} {
			if strings.HasPrefix(a.Text[copied:], possessive) {
				copied += len(possessive)
			}
		}
	}
	slices.Sort(result.Speakers)
	result.Speakers, result.Rest = slices.Compact(result.Speakers), strings.TrimSpace(rest.String()+a.Text[copied:])
	return result, nil
}
