package provenance

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/spooler"
)

// locate returns the event that expect names. If the log has none, it concludes.
func (in *inquiry) locate(ctx context.Context, expect string, spooled *spool.Entry) (*event.Event, error) {
	// What fits several ids, or too little of one, may still be a phrase.
	id, unclear := in.service.Reads.ResolveID(reads.WithoutSpool(ctx), in.now.At.Tenant, expect, reads.ToRead)
	if unclear != nil && !errors.Is(unclear, fault.ErrInvalid) && !errors.Is(unclear, fault.ErrNotFound) {
		return nil, unclear
	}
	if unclear == nil && id != expect && isWord(expect) {
		if e, err := in.holding(ctx, expect); err != nil || e != nil {
			return e, err
		}
	}
	e, absence, err := in.now.Find(ctx, cmp.Or(id, expect))
	if err != nil || e != nil {
		return e, err
	}
	if absence == fate.StateForgotten {
		in.Memory = &Trace{ID: id, State: fate.StateForgotten}
		in.conclude(AbsenceForgotten, "Nothing brings it back. If it is still true, record it again under a new id.",
			"It was erased, by forget or by a retention rule.")
		return nil, nil
	}
	if spooled == nil || spooled.Observation.ID != expect {
		if e, err = in.holding(ctx, expect); err != nil || e != nil {
			return e, err
		}
	}
	const check = "Check the tenant and the spelling. `memrt status` shows hooks that failed, and `memrt doctor` tries the whole way."
	switch {
	case spooled != nil && spooled.Reason != "":
		in.conclude(AbsenceRejected, "Put that right, and send the observation again. `memrt status` lists what was rejected.",
			"A hook captured it as %q, but the store refused it: %s", spooled.Observation.ID, spooled.Reason)
	case spooled != nil:
		in.conclude(AbsenceSpooled, "Run `memrt sync`, which admits the spool or says what stops it.",
			"A hook captured it as %q, and it waits in the spool.", spooled.Observation.ID)
	case unclear != nil:
		return nil, unclear
	case in.now.Bound():
		in.conclude(AbsenceNeverCaptured, check,
			"Nothing in this caller's projects has that id or phrase. What was erased or redacted looks the same.")
	default:
		in.conclude(AbsenceNeverCaptured, check,
			"Neither the log nor the spool has that id or phrase. An erased or redacted phrase looks the same: only an id shows as forgotten.")
	}
	return nil, nil
}

// isWord reports whether text may be a word, such as "summary", that an id only happens to begin with.
func isWord(text string) bool { return strings.TrimFunc(text, unicode.IsLetter) == "" }

// holding returns the event with a phrase that got furthest, the newest among
// equals. It reads the log itself, since an index may be what has lost the event.
func (in *inquiry) holding(ctx context.Context, phrase string) (best *event.Event, err error) {
	t := in.now
	if t.At.Offset == 0 {
		return nil, nil
	}
	plain := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	phrase = plain(phrase)
	given := t.Reads.Setup.For(t.At.Tenant).Texts
	for e, err := range t.View.Read(ctx, log.Filter{Types: []string{"*"}, Through: t.At.Offset}) {
		if err != nil {
			return nil, err
		}
		// To sanitise a whole log would be slow, and none of this text is shown.
		text := given.Of(e.Type, e.Payload)
		if bind.NeedsHistory(e.Type) {
			if text, err = t.Reads.Engine.Text(ctx, t.At.Tenant, given, &e); err != nil {
				return nil, err
			}
		}
		if strings.Contains(plain(text), phrase) || text == "" && spooler.HoldsPhrase(e.Payload, phrase) {
			in.Matches++
			if best == nil || slices.Compare(in.progress(e.Offset), in.progress(best.Offset)) >= 0 {
				best = &e
			}
		}
	}
	return best, nil
}

// progress orders events by how far they got: the greater, the further.
func (in *inquiry) progress(offset uint64) []int {
	place := in.ranks[offset]
	passed := slices.Index([]bool{
		in.then.Known.Offsets.Contains(offset), in.then.Live.Offsets.Contains(offset) || in.q.Allowed.Offsets.Contains(offset),
		in.q.Allowed.Offsets.Contains(offset), place > 0, in.q.Cuts[offset] == "", false,
	}, false)
	return []int{passed, -place}
}
