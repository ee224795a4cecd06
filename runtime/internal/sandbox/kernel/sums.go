package kernel

import "sync"

// sums adds up the scores of one part's documents.
type sums struct {
	damping [norms]uint64
	// once is the saturation of a posting with no repeats, by norm.
	once [norms]uint32
	// of is by document. The first count of passed are those whose sums have reached bar.
	of     [maxPartDocuments]uint32
	passed [2 * maxPartDocuments]uint16
	count  uint
	bar    uint64
}

var sumsPool = sync.Pool{New: func() any { return new(sums) }}

func (s *sums) setDamping(table []byte) {
	for norm := range s.damping {
		s.damping[norm] = min(le.Uint64(table[8*norm:]), maxDamping)
		s.once[norm] = uint32(saturation(0, s.damping[norm]))
	}
}

func saturation(repeats uint8, damping uint64) uint64 {
	frequency := (uint64(repeats) + 1) << scoreBits
	return frequency << scoreBits / (frequency + damping)
}

// add adds each posting of a list to its document.
func (s *sums) add(list, norms []byte, weight uint64) error {
	for at, document := uint(0), uint(0); ; document++ {
		at, document = s.addPlain(list, norms, weight, at, document)
		if at == uint(len(list)) {
			return nil
		}
		skipped, repeats, size := decode(list[at:])
		at, document = at+size, document+skipped
		if at > uint(len(list)) {
			return errPostings
		} else if document >= uint(len(norms)) {
			return nil
		}
		s.count = s.addScore(s.count, uint16(document), weight*saturation(repeats, s.damping[norms[document]]))
	}
}

// addPlain is add for as long as postings have one or two bytes and no repeats, as nearly all do. It
// is small enough to stay in registers. It takes and returns a byte of the list, and the next document.
func (s *sums) addPlain(list, norms []byte, weight uint64, at, document uint) (_, _ uint) {
	count := s.count
	for at+1 < uint(len(list)) {
		word, after := uint(list[at]), at+1
		if word >= 0x80 {
			word, after = word-0x80+uint(list[at+1])<<7, at+2
		}
		found := document + word>>1
		if word&(1<<14|1) != 0 || found >= uint(len(norms)) {
			break
		}
		count = s.addScore(count, uint16(found), weight*uint64(s.once[norms[found]]))
		at, document = after, found+1
	}
	s.count = count
	return at, document
}

func (s *sums) addScore(count uint, document uint16, weighted uint64) uint {
	before := uint64(s.of[document])
	after := before + weighted>>scoreBits + 1
	s.of[document], s.passed[count%uint(len(s.passed))] = uint32(after), document
	return count + uint((before-s.bar)&^(after-s.bar)>>63) // One more if it has just reached bar, with no branch to mispredict.
}

// decode reads any posting. Its size is past the list's end if it is cut short.
func decode(list []byte) (skipped uint, repeats uint8, size uint) {
	var padded [4]byte
	copy(padded[:], list)
	word := uint(padded[0])
	for size = 1; size < 3 && padded[size-1] >= 0x80; size++ {
		word += (uint(padded[size]) - 1) << (7 * size) // The one takes away the bit that said that more follows.
	}
	if word&1 == 0 {
		return word >> 1, 0, size
	}
	return word >> 1, padded[size], size + 1
}

// drain offers the documents and clears their sums. It returns how many could have taken a place.
func (s *sums) drain(best *leaders, p *part, number uint64) (offered uint64) {
	for i := s.count; i > 0; i-- {
		document := s.passed[i-1]
		if rank := uint64(s.of[document])<<32 | number<<16 | uint64(document); rank > best.floor {
			best.offer(leader{rank, p.firstKey + uint64(le.Uint32(p.distances[4*uint(document):]))})
			offered++
		}
	}
	clear(s.of[:len(p.norms)])
	s.count = 0
	return offered
}
