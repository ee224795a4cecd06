// Package rank turns the rankings of several arms into one. It scores each candidate by
// named features, says how relevant it is, puts a changed value before the old one, and
// cuts long texts to passages. docs/internals/recall.md gives what each feature adds.
//
// It does no I/O, and from memrt it imports only internal/language, sdk/abi and the packages memo and sentence.
package rank

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/sdk/abi"
)

// Ranking is one arm's answer, the best first.
type Ranking struct {
	Hits []Scored `json:"hits"`
	// Ideal is the score of a full match, or 0 if the arm cannot tell.
	Ideal float64 `json:"ideal"`
}

// Scored is an event with a score.
type Scored struct {
	Offset uint64  `json:"offset"`
	Score  float64 `json:"score"`
	// Start is where in a long text the match is, in bytes, if the arm knows.
	Start *int `json:"start"`
}

// Merge adds the hits of another ranking by the same arm, whose scores are on
// the same scale.
func (r *Ranking) Merge(other Ranking) {
	known := map[uint64]bool{}
	for _, hit := range r.Hits {
		known[hit.Offset] = true
	}
	r.Hits = append(r.Hits, slices.DeleteFunc(other.Hits, func(hit Scored) bool { return known[hit.Offset] })...)
}

// Arm is a ranking, and who made it.
type Arm struct {
	Name string
	Role abi.Role
	Ranking
	// Whole means that it has looked at every event in scope.
	Whole bool
}

// Place is where an event stands in time and in its thread.
type Place struct {
	Timestamp time.Time
	// Thread is 0 for an event that belongs to no conversation or session.
	Thread uint32
	// Speaker is 0 for an event that is not a message.
	Speaker uint32
	// Before and After are the nearest events in scope, nearest first.
	Before, After []uint64
}

// Memory is what the ranker knows of a stored event.
type Memory struct {
	ID, EntityID, Project string
	// Assistant marks a model's turn in a conversation.
	Assistant bool
	// Statement marks free text that a later one can change, unlike a tool's output or a fact.
	Statement bool
	// Claim marks a fact, whose text means something else for each entity.
	Claim bool
	// Routine is from 0 to 1 for a captured step, by how little it matters.
	Routine float64
	// Landmark marks the node of a file or a concept, whose bare name matches well and says nothing.
	Landmark bool
}

// Candidate is an event that may become a hit.
type Candidate struct {
	Scored
	Place
	Memory
	// Relevance is from 0 to 1, and means the same for every question.
	Relevance float64
	// OutdatedBy seems to replace it, and it seems to replace Replaces.
	OutdatedBy, Replaces *Candidate
	// Copies holds the other candidates with the same text.
	Copies []*Candidate

	// text is the recall text, Body what follows its label, and digest a hash of all of it.
	text, Body string
	digest     uint64
	told       []statement
	// matches holds each arm's score, as a part of that arm's best.
	matches []float64
	// own is their mean, and promise what its place adds, roughly.
	own, promise float64
	// closeness is its cosine with the question, and keywordShare its part of a full match by words.
	closeness, keywordShare float64
	// vouched means that an arm with no scale of its own has put it forward.
	vouched bool
	found   found
	kind    threadKind
	// evidence is what speaks for it alone, on the scale of closeness.
	evidence float64
	values   [features]float64
	logit    float64
}

// Pool holds the candidates for one question.
type Pool struct {
	Question   *Question
	Candidates map[uint64]*Candidate
	arms       []Arm
	weights    *weights
	threads    map[uint32]*threadSummary
	// unused is room for more candidates, and unusedMatches for their matches.
	unused        []Candidate
	unusedMatches []float64
}

// NewPool gathers the arms' hits.
func NewPool(question *Question, arms []Arm) *Pool {
	arms = slices.DeleteFunc(arms, func(arm Arm) bool { return len(arm.Hits) == 0 })
	slices.SortFunc(arms, func(a, b Arm) int { return cmp.Compare(a.Name, b.Name) })
	hits := 0
	for _, arm := range arms {
		hits += len(arm.Hits)
	}
	p := &Pool{Question: question, Candidates: make(map[uint64]*Candidate, hits*(1+2*Reach)), arms: arms, threads: map[uint32]*threadSummary{}}
	p.weights = weightsFor(p.arm(abi.RoleKeywords) >= 0, p.arm(abi.RoleMeaning) >= 0)
	for i := range arms {
		p.addArm(i)
	}
	return p
}

func (p *Pool) arm(role abi.Role) int {
	return slices.IndexFunc(p.arms, func(arm Arm) bool { return arm.Role == role })
}

// modelReadAll reports whether a model has held every event in scope against the question.
func (p *Pool) modelReadAll() bool {
	i := p.arm(abi.RoleMeaning)
	return i >= 0 && p.arms[i].Whole
}

func (p *Pool) addArm(i int) {
	arm := &p.arms[i]
	best, floor, trust := 0.0, math.Inf(1), 1.0
	for _, hit := range arm.Hits {
		best, floor = max(best, hit.Score), min(floor, hit.Score/2)
	}
	if arm.Role != abi.RoleMeaning {
		floor = 0
	}
	// An arm whose best hit has only a part of the question counts for less.
	if arm.Ideal > best {
		trust = math.Sqrt(best / arm.Ideal)
	}
	for _, hit := range arm.Hits {
		c := p.Add(hit.Offset)
		if c.matches[i] > 0 {
			continue
		}
		c.matches[i] = trust * (hit.Score - floor) / (best - floor)
		c.own += c.matches[i] / float64(len(p.arms))
		c.Start = cmp.Or(hit.Start, c.Start)
		switch {
		case arm.Role == abi.RoleMeaning:
			c.closeness = hit.Score
		case arm.Ideal > 0:
			c.keywordShare = max(c.keywordShare, min(1, hit.Score/arm.Ideal))
		default:
			c.vouched = true
		}
	}
}

// Add makes an event a candidate, if it is not one yet.
func (p *Pool) Add(offset uint64) *Candidate {
	c := p.Outsider(offset)
	p.Candidates[offset] = c
	return c
}

// Outsider returns an event's candidate, or else a new one that is not in the pool.
func (p *Pool) Outsider(offset uint64) *Candidate {
	if c := p.Candidates[offset]; c != nil {
		return c
	}
	const atOnce = 32
	arms := len(p.arms) + 1 // There is room for the arm of links, which comes last.
	if len(p.unused) == 0 || len(p.unusedMatches) < arms {
		p.unused, p.unusedMatches = make([]Candidate, atOnce), make([]float64, atOnce*arms)
	}
	c := &p.unused[0]
	c.Offset, c.matches = offset, p.unusedMatches[:arms:arms]
	p.unused, p.unusedMatches = p.unused[1:], p.unusedMatches[arms:]
	return c
}

// linkShare is how much of a seed's match reaches a node that is tied to it alone.
const linkShare = 0.5

// AddLinked adds the events that an arm reached from the best candidates. Its
// scores are already parts of theirs.
func (p *Pool) AddLinked(arm Arm) {
	for _, hit := range arm.Hits {
		c := p.Add(hit.Offset)
		c.matches[len(p.arms)] = linkShare * hit.Score
		c.own += linkShare * hit.Score
	}
	p.arms = append(p.arms, arm)
}

// Match returns the score that the arm of a role gave a candidate, as a part of its best.
func (p *Pool) Match(c *Candidate, role abi.Role) float64 {
	if i := p.arm(role); i >= 0 {
		return c.matches[i]
	}
	return 0
}

// Promising returns up to n candidates before they are scored, by the arms and their places.
func (p *Pool) Promising(n int) []Scored {
	all := make([]Scored, 0, len(p.Candidates))
	for offset, c := range p.Candidates {
		all = append(all, Scored{Offset: offset, Score: c.own + c.promise})
	}
	slices.SortFunc(all, byScore)
	return all[:min(n, len(all))]
}

// ByScore returns the scored candidates, the best first and the newest among equals.
func (p *Pool) ByScore() []*Candidate {
	return slices.SortedFunc(maps.Values(p.Candidates), func(a, b *Candidate) int { return byScore(a.Scored, b.Scored) })
}

func byScore(a, b Scored) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Compare(b.Offset, a.Offset)
}

var seed = maphash.MakeSeed()

// Read gives a candidate its recall text, which may begin with a label such as a speaker's name.
// Of a very long text it keeps only the passages that match.
func (p *Pool) Read(c *Candidate, label, text string) {
	const longestBytes = 32 << 10
	c.digest = maphash.String(seed, strings.ToLower(strings.TrimRight(text, ".!。 \n")))
	if len(text) > longestBytes {
		text, c.Statement = strings.Clone(p.Question.Excerpt(text, c.Start)), false
	}
	c.text, c.Body = text, strings.TrimPrefix(text, label)
}

// Join makes one candidate of two events that stand for the same thing. The one
// that is kept gets the better score.
func (p *Pool) Join(kept, dropped *Candidate) {
	if kept.Score < dropped.Score {
		kept.Score, kept.logit, kept.values, kept.matches = dropped.Score, dropped.logit, dropped.values, dropped.matches
	}
	kept.Relevance = max(kept.Relevance, dropped.Relevance)
	delete(p.Candidates, dropped.Offset)
}

// JoinCopies leaves the best of the candidates that have the same text, and returns how many went.
func (p *Pool) JoinCopies() (joined int) {
	type key struct {
		digest   uint64
		entityID string
	}
	first := map[key]*Candidate{}
	for _, c := range p.ByScore() {
		k := key{digest: c.digest}
		if c.Claim {
			k.entityID = c.EntityID
		}
		if kept := first[k]; kept == nil {
			first[k] = c
		} else if c.text != "" {
			kept.Copies = append(kept.Copies, c)
			p.Join(kept, c)
			joined++
		}
	}
	return joined
}
