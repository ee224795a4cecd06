package recording

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/contracts/internal/mask"
	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
)

const (
	// A field with more values than maxEnumValues is no enum, and nor is one with more than
	// maxCommonValues unless its name says so. A sample has that many of any field that may have been one.
	maxEnumValues, maxCommonValues = 32, 12
	maxWordBytes                   = 64
	maxVocabularies                = 10_000
)

type field struct{ eventType, path string }

// vocabulary is the strings that a whole log has in one field, while they are few.
type vocabulary struct {
	// words are in the order in which they came, and firstIn has the id of the event that each came in.
	words, firstIn []string
	uses           int
	// open means that there are others.
	open bool
}

type vocabularies map[field]*vocabulary

func (all vocabularies) add(e *event.Event, t jsontree.Token) {
	f := field{e.Type, t.Path}
	if t.Type != "string" || t.Text == "" || all[f] == nil && len(all) == maxVocabularies {
		return
	}
	if all[f] == nil {
		all[f] = new(vocabulary)
	}
	v := all[f]
	v.uses++
	switch {
	case slices.Contains(v.words, t.Text):
	case len(v.words) == maxEnumValues || len(t.Text) > maxWordBytes:
		v.open = true
	default:
		v.words, v.firstIn = append(v.words, strings.Clone(t.Text)), append(v.firstIn, strings.Clone(e.ID))
	}
}

// isNamed reports whether the field's name is an enum's, and some word could be its value.
func (v *vocabulary) isNamed(path string) bool {
	return slices.ContainsFunc(v.words, func(word string) bool { return mask.NamesEnum(path, word) })
}

// wanted returns how many of the words a sample should have. It errs towards more than
// isEnum does, so that an enum which has gained a value is still sampled as one.
func (v *vocabulary) wanted(path string) int {
	switch named := v.isNamed(path); {
	case named && !v.open:
		return len(v.words)
	case named:
		return min(len(v.words), maxCommonValues)
	case !v.open && v.uses >= 2*len(v.words) && !mask.IsPersonal(path) && slices.ContainsFunc(v.words, mask.IsConstant):
		return len(v.words)
	}
	return 0
}

func (v *vocabulary) isEnum(path string) bool {
	const repeats = 3
	every := func(holds func(string) bool) bool {
		return !slices.ContainsFunc(v.words, func(word string) bool { return !holds(word) })
	}
	switch count := len(v.words); {
	case v.open || count == 0:
		return false
	case v.isNamed(path):
		return every(mask.IsLabel)
	default:
		return count > 1 && count <= maxCommonValues && v.uses >= repeats*count && !mask.IsPersonal(path) && every(mask.IsConstant)
	}
}

// coverWords adds an event for each word that the sample should have, and lacks.
func (s *sample) coverWords(ctx context.Context, source Source, tenant string) error {
	has := wordsOf(s.events())
	byName := func(a, b field) int {
		return cmp.Or(cmp.Compare(a.eventType, b.eventType), cmp.Compare(a.path, b.path))
	}
	for _, f := range slices.SortedFunc(maps.Keys(s.words), byName) {
		v := s.words[f]
		for i, word := range v.words[:v.wanted(f.path)] {
			if has[f][word] {
				continue
			} else if s.isFull() {
				s.crowded++
				continue
			}
			e, err := source.Event(ctx, tenant, v.firstIn[i])
			if err != nil {
				return fmt.Errorf("read an event again: %w", err)
			}
			s.keep(e)
			has.add(&e)
		}
	}
	return nil
}

// wordSets holds the strings that some events have in each field.
type wordSets map[field]map[string]bool

func wordsOf(events []event.Event) wordSets {
	sets := wordSets{}
	for i := range events {
		sets.add(&events[i])
	}
	return sets
}

func (sets wordSets) add(e *event.Event) {
	jsontree.WalkEvent(e, func(t jsontree.Token) {
		if f := (field{e.Type, t.Path}); t.Type == "string" && t.Text != "" {
			if sets[f] == nil {
				sets[f] = map[string]bool{}
			}
			sets[f][t.Text] = true
		}
	})
}

// markEnums notes, in the first entry of each type, the enums of which the recording has every value, unmasked.
func (r *Recording) markEnums(all vocabularies) {
	has, enums := wordsOf(r.Events()), map[string][]string{}
	for f, v := range all {
		if v.isEnum(f.path) && !slices.ContainsFunc(v.words, func(word string) bool { return !has[f][word] }) {
			enums[f.eventType] = append(enums[f.eventType], f.path)
		}
	}
	for i := range r.Entries {
		entry := &r.Entries[i]
		entry.sampled = &sampled{Enums: slices.Sorted(slices.Values(enums[entry.Event.Type]))}
		delete(enums, entry.Event.Type)
	}
}

// changeOfWords says how a field's values have changed case or, if it is an enum, which are new. Or it is empty.
func changeOfWords(f field, before, after *usage) string {
	var gained []string
	for _, word := range after.texts {
		if !slices.Contains(before.texts, word) && !slices.Contains(gained, word) {
			gained = append(gained, word)
		}
	}
	for _, word := range gained {
		i := slices.IndexFunc(before.texts, func(old string) bool { return strings.EqualFold(old, word) })
		if i >= 0 && mask.IsLabel(word) && (before.isEnum || !mask.IsPersonal(f.path) && !slices.Contains(after.texts, before.texts[i])) {
			return fmt.Sprintf("has changed case: %q is now %q.", before.texts[i], word)
		}
	}
	// Whoever calls memrt names its domains, relations and tools as they like.
	if bind.IsOwnType(f.eventType) {
		return ""
	}
	if !before.isEnum && before.seemsEnum(f.path, after) {
		gained = slices.DeleteFunc(gained, func(word string) bool { return !mask.IsLabel(word) })
	} else if !before.isEnum {
		return ""
	}
	// The fresh events are not masked, so a value is shown only if it looks like an enum's.
	if i := slices.IndexFunc(gained, mask.IsLabel); i >= 0 {
		return fmt.Sprintf("has the new value %q.", gained[i])
	} else if len(gained) > 0 {
		return "has a new value."
	}
	return ""
}

// seemsEnum judges by its name a field of a file that does not say which are enums.
func (u *usage) seemsEnum(path string, fresh *usage) bool {
	words := slices.Compact(slices.Sorted(slices.Values(u.texts)))
	isKept := !u.masked || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(fresh.texts, word) })
	return !u.sampled && isKept && len(words) > 0 && len(words) < maxCommonValues &&
		!slices.ContainsFunc(words, func(word string) bool { return !mask.NamesEnum(path, word) })
}
