package main

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/memrt/memrt/internal/rules/topology"
	"github.com/memrt/memrt/plugins/domainindex/internal/tokens"
	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/sdk"
)

var budgetRange = argument.Range{Name: "max_tokens", Min: 1, Max: 10_000_000, Default: 1000}

type indexArguments struct {
	MaxTokens *int  `json:"max_tokens,omitempty" doc:"The budget for the text; 1000 by default."`
	Scoped    *bool `json:"scoped,omitempty" doc:"Leave out the nodes that have no text, and so are in no scope."`
	Allow     sdk.Allow
}

type indexResult struct {
	Text             string `json:"text"`
	Tokens           int    `json:"tokens" doc:"An estimate of the text's cl100k_base tokens that errs on the high side."`
	Nodes            int    `json:"nodes"`
	Domains          int    `json:"domains"`
	CrossDomainLinks int    `json:"cross_domain_links" doc:"Edges between nodes of different domains."`
	Truncated        bool   `json:"truncated" doc:"The budget cut the text."`
}

func (k *knowledge) index(a indexArguments) (indexResult, error) {
	budget, err := budgetRange.Read(a.MaxTokens)
	if err != nil {
		return indexResult{}, err
	}
	s := k.survey(a.Allow, argument.Given(a.Scoped))
	text, truncated := k.fit(&s, budget)
	return indexResult{text, tokens.Estimate(text), s.nodes, s.domains, s.crossDomainLinks, truncated}, nil
}

// extent is how much of a survey a text shows.
type extent struct{ groups, bridges, names int }

// extents lists what a text could show, from the least to the most. Breadth
// comes before depth: first lines, two for domains to one for a bridge, and
// then more names on each. It stops at a number of lines that cannot fit.
func (s *survey) extents(budget int) (extents []extent, complete bool) {
	const minLineTokens = 6
	at := extent{}
	for extents = []extent{at}; at.groups < len(s.groups) || at.bridges < len(s.bridges); extents = append(extents, at) {
		if len(extents) > budget/minLineTokens {
			return extents, false
		}
		if at.groups < len(s.groups) && (at.groups < 2*(at.bridges+1) || at.bridges == len(s.bridges)) {
			at.groups++
		} else {
			at.bridges++
		}
		at.names = 1
	}
	for slices.ContainsFunc(s.groups, func(g group) bool { return at.names < len(g.leaders) }) {
		at.names++
		extents = append(extents, at)
	}
	return extents, true
}

// fit returns the fullest text within the budget.
func (k *knowledge) fit(s *survey, budget int) (text string, truncated bool) {
	fits := func(text string) bool { return tokens.Estimate(text) <= budget }
	extents, complete := s.extents(budget)
	if complete {
		if whole := k.render(s, extents[len(extents)-1]); fits(whole) {
			return whole, false
		}
	}
	// The note makes length not quite rise with extent, but sort.Search only
	// ever steps past an extent that it has seen fit.
	if over := sort.Search(len(extents), func(i int) bool { return !fits(k.render(s, extents[i])) }); over > 0 {
		return k.render(s, extents[over-1]), true
	}
	if note := counted(s.nodes, "node") + ", not listed."; fits(note) {
		return note, true
	}
	return "", true
}

func (k *knowledge) render(s *survey, shown extent) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Memory index: %s, %s, %s.\n",
		counted(s.nodes, "node"), counted(s.domains, "domain"), counted(s.crossDomainLinks, "cross-domain link"))
	nodesLeft, domainsLeft, linksLeft := s.nodes, s.domains, s.crossDomainLinks
	for _, g := range s.groups[:shown.groups] {
		k.renderGroup(&text, g, shown.names)
		nodesLeft -= g.count
		if g.domain != 0 {
			domainsLeft--
		}
	}
	if shown.bridges > 0 {
		text.WriteString("Cross-domain links:\n")
	}
	for _, b := range s.bridges[:shown.bridges] {
		fmt.Fprintf(&text, "- %s -> %s (%d): \"%s\" -[%s]-> \"%s\"\n", k.domain(b.domains[0]), k.domain(b.domains[1]), b.count,
			k.name(k.topology.End(b.example, topology.Source)),
			strings.ReplaceAll(k.labels.Name(*k.relations.At(b.example)), "]", ")"),
			k.name(k.topology.End(b.example, topology.Target)))
		linksLeft -= b.count
	}
	if nodesLeft > 0 || linksLeft > 0 {
		fmt.Fprintf(&text, "Left out: %s, %s, %s.\n", counted(nodesLeft, "node"), counted(domainsLeft, "domain"), counted(linksLeft, "link"))
	}
	return text.String()
}

func (k *knowledge) renderGroup(text *strings.Builder, g group, names int) {
	fmt.Fprintf(text, "- %s (%d):", k.domain(g.domain), g.count)
	named := g.leaders[:min(names, len(g.leaders))]
	for i, n := range named {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString(` "` + k.name(n) + `"`)
	}
	if len(named) == 0 {
		text.WriteString(" no text")
	} else if len(named) < g.count {
		fmt.Fprintf(text, " and %d more", g.count-len(named))
	}
	text.WriteByte('\n')
}

func (k *knowledge) domain(number uint32) string {
	if number == 0 {
		return "no domain"
	}
	return `"` + printable(k.domains.Name(number)) + `"`
}

func (k *knowledge) name(n topology.Node) string {
	return k.labels.Name(cmp.Or(k.nodes.At(n).names[:]...))
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// printable makes stored text safe to put between double quotes on one line:
// it is short, has no such quote, and nothing in it is invisible.
func printable(text string) string {
	const maxRunes = 80
	out := make([]rune, 0, maxRunes+2)
	gap := false
	for _, r := range text {
		if r == ' ' || !unicode.IsPrint(r) {
			gap = len(out) > 0
			continue
		}
		if len(out) >= maxRunes {
			out = append(out, '…')
			break
		}
		if gap {
			out, gap = append(out, ' '), false
		}
		if r == '"' {
			r = '\''
		}
		out = append(out, r)
	}
	return string(out)
}
