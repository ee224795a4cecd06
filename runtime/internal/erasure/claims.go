package erasure

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/sdk/abi"
)

// claims works out what each correction of one entity ended, by the rules of
// docs/reference/claims.md. It does not ask the facts plugin, since an erasure must be right
// when that is halted, replaced or removed.
type claims struct {
	policy   []authority
	byID     map[string]member
	byOffset map[uint64]*part
	// standing holds, by fact and value, the claims that have not ended.
	standing map[[2]string]*claim
}

// claim is one value of a fact, one life of a node, or any other event alone.
type claim struct {
	fact, key, value string
	// parts holds those that have not ended.
	parts []*part
}

// part is the support of a claim that has one voice, and so ends together.
type part struct {
	claim *claim
	voice voice
	ended bool
	// kept is the last of its offsets that stays, or 0.
	kept uint64
}

type voice struct {
	standing        event.Standing
	source, project string
}

type member struct {
	*part
	offset uint64
	stays  bool
}

func newClaims(policy []authority) *claims {
	return &claims{policy: policy, byID: map[string]member{}, byOffset: map[uint64]*part{}, standing: map[[2]string]*claim{}}
}

func (c *claims) support(e *event.Event, writer voice, stays bool) {
	fresh, v := &claim{fact: "event " + e.ID}, voice{}
	switch key, isFact := log.ClaimedKey(e); {
	case isFact:
		value := jsontext.Value(slices.Clone(bind.Member(e.Payload, "value")))
		_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false)) // Stored JSON is valid.
		fresh.key, fresh.value, v = key, string(value), writer
		fresh.fact = c.factOf(e, fresh.key)
	case slices.Contains(bind.NodeTypes(), e.Type):
		fresh.fact = "node"
	}
	name := [2]string{fresh.fact, fresh.value}
	if old := c.standing[name]; old == nil || len(old.parts) == 0 || e.Type == event.TypeNodeCreated {
		c.standing[name] = fresh
	}
	claim := c.standing[name]
	i := slices.IndexFunc(claim.parts, func(p *part) bool { return p.voice == v })
	if i < 0 {
		i, claim.parts = len(claim.parts), append(claim.parts, &part{claim: claim, voice: v})
	}
	c.byOffset[e.Offset] = claim.parts[i]
	if c.byID[e.ID] = (member{claim.parts[i], e.Offset, stays}); stays {
		claim.parts[i].kept = e.Offset
	}
}

// factOf gives the corrections of a memory that is no fact one to themselves.
func (c *claims) factOf(e *event.Event, key string) string {
	id := bind.StringMember(e.Payload, "supersedes")
	switch target, known := c.byID[id]; {
	case e.Type == event.TypeMemoryObserved || key != event.TextKey:
		return "key " + key
	case known && target.claim.key != "":
		return target.claim.fact
	default:
		return "text " + id
	}
}

// end ends what a correction or retraction does. It returns an offset that stays
// for each part that has one, and first the nearest to its own target.
func (c *claims) end(e *event.Event, writer voice) (kept []uint64) {
	target, known := c.byID[bind.StringMember(e.Payload, "supersedes")]
	if !known {
		return nil
	}
	ends, stale := c.reach(e, writer, target), target.ended
	var far []uint64
	target.claim.parts = slices.DeleteFunc(target.claim.parts, func(p *part) bool {
		switch p.ended = ends(p); {
		case !p.ended || p.kept == 0 || p == target.part && target.stays:
		case p.voice.project == target.voice.project:
			kept = append(kept, p.kept)
		default:
			far = append(far, p.kept)
		}
		return p.ended
	})
	// A target that had ended leads to the rest of its claim only while other
	// support links them, which may be erased.
	if kept = append(kept, far...); target.ended && target.stays && (!stale || len(kept) == 0) {
		return append([]uint64{target.offset}, kept...)
	}
	return kept
}

func (c *claims) reach(e *event.Event, writer voice, target member) func(*part) bool {
	if log.IsStandIn(e) {
		var also []uint64
		_ = json.Unmarshal(bind.Member(e.Payload, "also_offsets"), &also) // It is absent if there are none.
		listed := map[*part]bool{target.part: true}
		for _, offset := range also {
			listed[c.byOffset[offset]] = true
		}
		return func(p *part) bool { return listed[p] }
	}
	key := target.claim.key
	return func(p *part) bool {
		return c.rank(p.voice, key, e.Offset) <= c.rank(writer, key, e.Offset) &&
			(writer.project == "" || p.voice.project == writer.project || p.voice.project == target.voice.project)
	}
}

// authority is one change of the tenant's policy.
type authority struct {
	offset  uint64
	Domain  string   `json:"domain"`
	Sources []string `json:"sources"`
	Keys    []string `json:"keys"`
}

func (p *Plan) readPolicy(ctx context.Context) (policy []authority, err error) {
	err = p.each(ctx, log.Filter{Types: []string{event.TypeAuthoritySet}}, func(e *event.Event) {
		a := authority{offset: e.Offset}
		_ = json.Unmarshal(e.Payload, &a) // One that cannot be read gives no authority to plugins either.
		policy = append(policy, a)
	})
	return policy, err
}

// rank is the weight that a voice had on a key at an offset.
func (c *claims) rank(v voice, key string, offset uint64) int {
	if v.standing == event.StandingApproved {
		return 2
	} else if v.source == "" || key == event.TextKey {
		return 0
	}
	seen := map[string]bool{}
	for _, a := range slices.Backward(c.policy) {
		if a.offset > offset || seen[a.Domain] {
			continue
		}
		seen[a.Domain] = true
		if slices.Contains(a.Sources, v.source) && slices.ContainsFunc(a.Keys, func(pattern string) bool { return abi.Match(pattern, key) }) {
			return 1
		}
	}
	return 0
}
