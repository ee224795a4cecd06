package kernel

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	guestside "github.com/memrt/memrt/sdk/kernel"
)

// list returns postings of every size, of which some are past the part's documents.
func (l *layout) list(documents int) (list []byte) {
	spread := 1 + documents>>l.IntN(12)
	for next := 0; next <= documents && l.IntN(1000) > 0; next++ {
		skipped := min(l.IntN(spread), math.MaxUint16)
		word, size := guestside.Posting(uint16(skipped), []uint8{0, 0, 0, 0, 1, 0x80, 0xff}[l.IntN(7)])
		list, next = append(list, words(word)[:size]...), next+skipped
	}
	return list
}

func (l *layout) postingsCall(maxDocuments int) (PostingsCall, []byte) {
	s := guestside.Search{Parts: make([]guestside.Part, l.IntN(4)), Weights: make([]uint32, l.IntN(6)), Damping: new([norms]uint64)}
	var parts, spans, damping []byte
	for norm := range s.Damping {
		s.Damping[norm] = l.Uint64() >> []int{0, 44, 46, 63}[l.IntN(4)]
		damping = le.AppendUint64(damping, s.Damping[norm])
	}
	for i := range s.Parts {
		p := &s.Parts[i]
		p.FirstKey, p.Norms = uint64(i*100_000), l.noise(min(maxDocuments, l.IntN(1<<l.IntN(20))))
		for document := range p.Norms {
			p.Distances = append(p.Distances, uint32(document+document/3))
		}
	}
	for term := range s.Weights {
		s.Weights[term] = l.Uint32() >> []int{3, 12, 31}[l.IntN(3)]
		for i := range s.Parts {
			p, from := &s.Parts[i], uint32(len(s.Parts[i].Postings))
			if l.IntN(5) > 0 {
				p.Postings = append(p.Postings, l.list(len(p.Norms))...)
			}
			s.Spans, spans = append(s.Spans, guestside.Span{From: from, To: uint32(len(p.Postings))}), append(spans, words(from, uint32(len(p.Postings)))...)
		}
	}
	for _, p := range s.Parts {
		parts = append(le.AppendUint64(parts, p.FirstKey),
			words(uint32(len(p.Norms)), uint32(l.put(words(p.Distances...))), uint32(l.put(p.Norms)), uint32(l.put(p.Postings)), uint32(len(p.Postings)))...)
	}
	call := PostingsCall{
		Parts: l.put(parts), PartCount: uint64(len(s.Parts)), Weights: l.put(words(s.Weights...)), TermCount: uint64(len(s.Weights)),
		Spans: l.put(spans), Damping: l.put(damping), Limit: l.Uint64N(1 << l.IntN(11)),
	}
	if l.IntN(2) == 0 {
		_, allow := l.keys()
		s.Allow, call.Allow, call.AllowBytes = allow, l.put(allow.Bytes()), uint64(len(allow.Bytes()))
	}
	call.Top = l.put(make([]byte, scoredBytes*call.Limit))
	var want []byte
	for _, hit := range guestside.PostingsTop(make([]guestside.Scored, call.Limit), &s) {
		want = le.AppendUint64(le.AppendUint64(want, hit.Key), hit.Score)
	}
	return call, want
}

func TestPostingsTopAgreesWithTheSDK(t *testing.T) {
	for seed := range uint64(300) {
		l := newLayout(seed)
		call, want := l.postingsCall(maxPartDocuments)
		count, err := l.guest().PostingsTop(call)
		if got := l.memory[call.Top:][:scoredBytes*count]; err != nil || !bytes.Equal(got, want) || l.fuel < uint64(len(want)) {
			t.Fatalf("seed %d: error %v, %d fuel\n got %.64x\nwant %.64x", seed, err, l.fuel, got, want)
		}
	}
}

// A call with a wrong argument or wrong bytes may succeed or fail. It must not panic,
// write outside its result, or leave anything behind for the next call.
func TestWrongPostingsAreContained(t *testing.T) {
	seen := map[error]int{}
	for seed := range uint64(1500) {
		l := newLayout(seed)
		good, want := l.postingsCall(300)
		call, intact := good, slices.Clone(l.memory)
		wrong := []uint64{0, 1, 33, 0x81818181, uint64(len(l.memory)) - 3, math.MaxUint32}[l.IntN(6)]
		arguments := []*uint64{&call.Parts, &call.PartCount, &call.Weights, &call.TermCount, &call.Spans, &call.Damping, &call.Allow, &call.AllowBytes}
		if l.IntN(3) == 0 {
			*arguments[l.IntN(len(arguments))] = wrong
		} else {
			at := []uint64{call.Parts + 4*l.Uint64N(7), call.Spans + 4*l.Uint64N(4), call.Weights, l.Uint64N(call.Parts)}[l.IntN(4)]
			copy(l.memory[at:], words(uint32(wrong)))
		}
		before := slices.Clone(l.memory)
		_, err := l.guest().PostingsTop(call)
		seen[err]++
		if !bytes.Equal(before[:call.Top], l.memory[:call.Top]) {
			t.Fatalf("seed %d: the kernel wrote outside its result", seed)
		}
		l.memory = intact
		count, err := l.guest().PostingsTop(good)
		if err != nil || !bytes.Equal(l.memory[good.Top:][:scoredBytes*count], want) {
			t.Fatalf("seed %d: the next call is wrong, with the error %v", seed, err)
		}
	}
	if seen[errOutside] == 0 || seen[errPostings] == 0 {
		t.Errorf("the errors were %v", seen)
	}
}

func TestAPostingThatIsCutShortIsRefused(t *testing.T) {
	word, size := guestside.Posting(math.MaxUint16, 3)
	for kept := range size {
		if err := new(sums).add(words(word)[:kept], make([]byte, maxPartDocuments), 1); errors.Is(err, errPostings) != (kept > 0) {
			t.Errorf("%d of %d bytes: got %v", kept, size, err)
		}
	}
}
