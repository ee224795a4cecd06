package memories

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	// lookBackTurns is how much more of a session is read than was sent.
	lookBackTurns = 200
	// maxAlignments bounds how many ways of laying a call over its session are tried.
	maxAlignments = 8
)

// digest stands for who said what, and when if that was given.
type digest [16]byte

func digestOf(e *event.Event) digest {
	role, content := said(e)
	at := e.Timestamp
	if at.Equal(e.RecordedAt) {
		at = time.Time{}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d.%d %s", role, at.Unix(), at.Nanosecond(), content))
	return digest(sum[:])
}

// session is the end of a stored conversation. Each turn has a place in it, and an edited or
// regenerated turn shares its place with the earlier one.
//
// A turn's id follows from its place and its content, so the log can tell that a turn was
// forgotten though nothing of it is kept. The salt is only in the session's own events: once
// they are all erased, no id can confirm a guess, and the session starts afresh.
type session struct {
	salt string
	// places has where each content is stored.
	places map[digest][]int
	// gaps are the places near the end that have no turn.
	gaps []int
	// last is the place of the turn that was stored last, or -1, and lastContent its content.
	last        int
	lastContent digest
	// used reports whether an id is stored or forgotten. failure is why it could not tell.
	used    func(id string) bool
	failure error
}

func (a *addition) readSession(ctx context.Context) (*session, error) {
	s := &session{places: map[digest][]int{}, last: -1}
	s.used = func(id string) bool {
		_, err := a.Log.ByID(ctx, a.request.Tenant, id)
		if !errors.Is(err, fault.ErrNotFound) {
			s.failure = cmp.Or(s.failure, err)
		}
		return err == nil || errors.Is(err, log.ErrForgotten)
	}
	reach := len(a.turns) + lookBackTurns
	left, filled := reach, map[int]bool{}
	filter := log.Filter{EntityID: a.entity, Types: []string{event.TypeMessageRecorded, event.TypeToolObserved}, Reverse: true}
	for e, err := range access.View(ctx, a.Log, a.request.Tenant).Read(ctx, filter) {
		if err != nil {
			return nil, err
		}
		m, content := markOf(&e), digestOf(&e)
		if m.Salt == "" {
			continue
		}
		if s.salt == "" {
			s.salt, s.last, s.lastContent = m.Salt, m.Turn, content
		}
		s.places[content] = append(s.places[content], m.Turn)
		filled[m.Turn] = true
		left--
		if left == 0 {
			break
		}
	}
	for place := max(0, s.last-reach+1); place < s.last; place++ {
		if !filled[place] {
			s.gaps = append(s.gaps, place)
		}
	}
	s.salt = cmp.Or(s.salt, event.NewID())
	return s, nil
}

func (s *session) id(place int, content digest) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %x", s.salt, place, content))
	return strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(sum[:16]))
}

// place returns the place of the first of some turns, and which of them are new.
func (s *session) place(sent []digest, mayRepeat bool) (first int, isNew []bool) {
	if mayRepeat {
		for _, first := range s.alignments(sent) {
			if known := s.known(sent, first); s.isResent(sent, first, known) {
				return s.pastDropped(sent, first, s.unseen(sent, known))
			}
		}
	}
	// What is said again must not take the id of a forgotten turn, or of a branch that was left.
	first = s.last + 1
	for slices.Contains(s.known(sent, first), true) {
		first++
	}
	return first, slices.Repeat([]bool{true}, len(sent))
}

// pastDropped tells a conversation that has lost turns in its middle, such as a tool's, from one
// that was edited there. It has the last stored turn too early, and nothing new before that.
func (s *session) pastDropped(sent []digest, first int, isNew []bool) (int, []bool) {
	for end := min(len(sent), s.last-first) - 1; end >= 0; end-- {
		if sent[end] != s.lastContent || !isNew[end] {
			continue
		}
		if later := s.unseen(sent, s.known(sent, s.last-end)); !slices.Contains(later[:end], true) {
			return s.last - end, later
		}
	}
	return first, isNew
}

// alignments returns places for the first turn, by how many turns each lays on their like.
func (s *session) alignments(sent []digest) []int {
	votes := map[int]int{}
	for i, content := range sent {
		for _, place := range s.places[content] {
			votes[place-i]++
		}
	}
	firsts := slices.SortedFunc(maps.Keys(votes), func(a, b int) int { return cmp.Or(votes[b]-votes[a], b-a) })
	return firsts[:min(len(firsts), maxAlignments)]
}

// known says of each turn whether it was ever stored at its place.
func (s *session) known(sent []digest, first int) []bool {
	known := make([]bool, len(sent))
	for i, content := range sent {
		known[i] = slices.Contains(s.places[content], first+i) || s.used(s.id(first+i, content))
	}
	return known
}

// isResent tells a conversation that is sent again from new turns that happen to repeat old ones.
func (s *session) isResent(sent []digest, first int, known []bool) bool {
	if end := s.last - first; end >= 0 && end < len(sent) && sent[end] == s.lastContent {
		// It runs up to where the session stands. One that goes on from there may have lost turns on the way.
		if !slices.Contains(known[:end], false) || end < len(sent)-1 && !slices.Contains(s.unseen(sent, known)[:end], true) {
			return true
		}
	}
	// Otherwise it takes two turns in a row. A lone exchange, such as thanks and their answer, may well come twice.
	for i := 1; i < len(sent) && (len(sent) > 2 || first == 0); i++ {
		if known[i-1] && known[i] {
			return true
		}
	}
	return false
}

// unseen says which turns of a resent conversation are new. Before the last known one,
// a turn is out of place if others were dropped, so it is old if the session has had it anywhere.
func (s *session) unseen(sent []digest, known []bool) []bool {
	isNew, isBefore := make([]bool, len(sent)), false
	for i, content := range slices.Backward(sent) {
		isNew[i] = !known[i] && (!isBefore || !s.hasHad(content, i))
		isBefore = isBefore || known[i]
	}
	return isNew
}

// hasHad reports whether a turn is stored, or was forgotten from a gap. Its index in the
// call is tried too, for a conversation whose first turns are kept before a window.
func (s *session) hasHad(content digest, index int) bool {
	wasAt := func(place int) bool { return s.used(s.id(place, content)) }
	return s.places[content] != nil || wasAt(index) || slices.ContainsFunc(s.gaps, wasAt)
}
