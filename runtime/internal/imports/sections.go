package imports

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/memrt/memrt/internal/markdown"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/internal/captured"
)

// section is one of a document's, as it is to be stored.
type section struct {
	text string
	at   time.Time
	// wording is a digest of its own heading and its body. The headings above it are no part of that.
	wording string
	traits  traits
	// note is the stored one that it continues, if any.
	note *note
}

// traits are the digests by which an edited section is known again, the surest first: of
// all its headings, of its own heading, and of its body. One is empty if it has no such part.
type traits [3]string

func (s *section) keyIn(file home) string {
	return notePrefix + captured.Digest(file.project, file.name, s.wording)
}

func sectionsOf(document Document) (sections []*section) {
	repeats := map[string]int{}
	// A private span, a key or memrt's output may run across headings.
	for _, s := range markdown.Sections(cleaned(document.Text)) {
		said := capture.Observation{Text: s.Text()}
		said.Sanitise()
		if !saysSomething(cmp.Or(s.Body, said.Text)) {
			continue
		}
		all, own, body := captured.Digest(s.Headings...), "", ""
		if len(s.Headings) > 0 {
			own = captured.Digest(s.Headings[len(s.Headings)-1])
		}
		if s.Body != "" {
			body = captured.Digest(s.Body)
		}
		repeats[own+body]++
		wording := captured.Digest(own, body, strconv.Itoa(repeats[own+body]))
		sections = append(sections, &section{text: said.Text, at: document.Modified, wording: wording, traits: traits{all, own, body}})
	}
	return sections
}

// addSections plans a file. What is new comes first, so that a failure between two batches loses nothing.
func (p *plan) addSections(ctx context.Context, file home, path string, all []*section) error {
	former := p.formerHomes(file, path)
	sections, err := p.wanted(ctx, append([]home{file}, former...), all)
	if err != nil {
		return err
	}
	p.result.Duplicates += len(all) - len(sections)
	gone := match(file, sections, p.files[file])
	// What is stored last is shown first, so the notes keep their file's order.
	for _, s := range slices.Backward(sections) {
		n, key := cmp.Or(s.note, &note{noteMetadata: file.metadata()}), s.keyIn(file)
		switch {
		case !n.live || n.key != key:
			n.at = s.at
		case n.Traits == s.traits || n.corrected:
			p.result.Duplicates++
			continue
		}
		// If only a heading above it has changed, it keeps its date.
		n.key, n.Traits = key, s.traits
		if err := p.store(ctx, n, s.text); err != nil {
			return err
		}
	}
	for _, old := range former {
		moved := live(p.files[old])
		if len(moved) > 0 && old.project != file.project {
			p.warnf("%s had been imported for %s, and its notes there are removed", path, cmp.Or(old.project, "every project"))
		}
		gone = append(gone, moved...)
	}
	for _, n := range gone {
		if err := p.remove(ctx, n); err != nil {
			return err
		}
	}
	return nil
}

// formerHomes returns where a file may have been imported before, and cannot stay. It can be
// in several projects at once, but not also global, nor under two names in one.
func (p *plan) formerHomes(file home, path string) []home {
	if path == "" {
		return nil
	}
	// The first two are looked at even with no notes, since all may have been forgotten.
	homes := append([]home{{"", path}, {file.project, path}}, slices.Collect(maps.Keys(p.files))...)
	homes = slices.DeleteFunc(homes, func(h home) bool {
		return h.name != path || h == file || h.project != file.project && h.project != "" && file.project != ""
	})
	slices.SortFunc(homes, func(a, b home) int { return cmp.Compare(a.project, b.project) })
	return slices.Compact(homes)
}

// wanted leaves out the sections that were forgotten or retracted in any of a file's homes.
func (p *plan) wanted(ctx context.Context, homes []home, all []*section) ([]*section, error) {
	unwanted := map[*section]bool{}
	for _, h := range homes {
		withdrawn := map[string]bool{}
		for _, n := range p.files[h] {
			withdrawn[n.key] = withdrawn[n.key] || n.withdrawn
		}
		for _, s := range all {
			_, forgotten, err := p.nextID(ctx, s.keyIn(h))
			if err != nil {
				return nil, err
			}
			unwanted[s] = unwanted[s] || forgotten || withdrawn[s.keyIn(h)]
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s *section) bool { return unwanted[s] }), nil
}

// live returns the notes of sections that still count. One that was corrected is no longer its file's to change.
func live(notes []*note) []*note {
	return slices.DeleteFunc(slices.Clone(notes), func(n *note) bool { return !n.live || n.corrected || n.Traits == traits{} })
}

// match gives sections the notes that they continue, and returns the live notes that are left over.
// An edit is matched only where one section and one note share a trait, so that a pin cannot stray.
func match(file home, sections []*section, notes []*note) (gone []*note) {
	byKey, matched := map[string]*note{}, map[*note]bool{}
	for _, n := range notes {
		if byKey[n.key] == nil || n.live {
			byKey[n.key] = n
		}
	}
	for _, s := range sections {
		s.note = byKey[s.keyIn(file)]
		matched[s.note] = true
	}
	if file.name == "" {
		return nil
	}
	gone = slices.DeleteFunc(live(notes), func(n *note) bool { return matched[n] })
	for trait := range len(traits{}) {
		before, after := map[string][]*note{}, map[string][]*section{}
		for _, n := range gone {
			before[n.Traits[trait]] = append(before[n.Traits[trait]], n)
		}
		for _, s := range sections {
			if s.note == nil {
				after[s.traits[trait]] = append(after[s.traits[trait]], s)
			}
		}
		for digest, edited := range after {
			if digest != "" && len(edited) == 1 && len(before[digest]) == 1 {
				edited[0].note, matched[before[digest][0]] = before[digest][0], true
			}
		}
		gone = slices.DeleteFunc(gone, func(n *note) bool { return matched[n] })
	}
	return gone
}
