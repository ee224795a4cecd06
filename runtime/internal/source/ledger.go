package source

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

// TypeEntry is the type of an [Entry], in the system tenant.
const TypeEntry = "memrt.source.advanced"

// An entry has the second format once its source has been reread, since a reader
// that knows only the first would take the wrong positions.
const plainFormat, rereadFormat = 1, 2

// The kinds of dead letter. Only a refused record can be fetched again.
const (
	KindRefused   = "refused"
	KindLost      = "lost"
	KindRecreated = "recreated"
	KindCompacted = "compacted"
	// KindLate is for records that were admitted, but out of their order.
	KindLate = "late"
)

// Letter is a dead letter: a run of one partition's records that were not
// admitted, for one reason. It holds nothing of their content.
type Letter struct {
	TopicID   string `json:"topic_id"`
	Partition int    `json:"partition"`
	Offset    int64  `json:"offset"`
	Last      int64  `json:"last"`
	Records   uint64 `json:"records"`
	Kind      string `json:"kind"`
	Reason    string `json:"reason"`
	// At is when it was written to the log.
	At time.Time `json:"-"`
}

// Key tells a letter from the others.
type Key struct {
	TopicID   string `json:"topic_id"`
	Partition int    `json:"partition"`
	Offset    int64  `json:"offset"`
	Last      int64  `json:"last"`
	Kind      string `json:"kind"`
}

// Key returns the letter's key.
func (l Letter) Key() Key { return Key{l.TopicID, l.Partition, l.Offset, l.Last, l.Kind} }

// Entry is one change to a source's ledger. Daemons write entries with no lock
// between them, so each part says when it counts, and every reader agrees.
type Entry struct {
	Format  int    `json:"format"`
	Topic   string `json:"topic"`
	TopicID string `json:"topic_id"`
	// Begin is each partition's first position. It counts once for a topic id.
	Begin []int64 `json:"begin,omitempty"`
	Moves []Move  `json:"moves,omitempty"`
	Swaps []Swap  `json:"swaps,omitempty"`
	// CurrentAt is a time before which every committed record has been dealt with.
	CurrentAt time.Time `json:"current_at,omitzero"`
	// Families are those that no earlier entry has. ListsFamilies, with Begin, says that all will be listed.
	Families      []Family `json:"families,omitempty"`
	ListsFamilies bool     `json:"lists_families,omitempty"`
	// Rereads is how many its writer knew of. Moves, Reread and Replaced count only if that is all.
	Rereads int     `json:"rereads,omitempty"`
	Reread  *Reread `json:"reread,omitempty"`
	// Replaced says that the events which the last reread replaced are gone.
	Replaced bool `json:"replaced,omitempty"`
}

// Move says that a partition is done with up to Next, but for some letters.
type Move struct {
	Partition int   `json:"partition"`
	Next      int64 `json:"next"`
	// From is where the search for Letters began. If the partition is past that,
	// another daemon has listed them, and the move does not count.
	From    int64    `json:"from,omitempty"`
	Letters []Letter `json:"letters,omitempty"`
	// Cut means that its one letter is for offsets before Next, which the partition has lost.
	Cut bool `json:"cut,omitempty"`
}

// Swap replaces a letter, if it is still open, by what is left of it.
type Swap struct {
	Old Key      `json:"old"`
	New []Letter `json:"new,omitempty"`
}

// Entity returns the entity of a source's entries.
func Entity(name string) string { return "memrt:source:" + name }

// Event returns the entry as an event of the system tenant.
func (entry Entry) Event(name string) (event.Event, error) {
	entry.Format = plainFormat
	if entry.Rereads > 0 || entry.Reread != nil {
		entry.Format = rereadFormat
	}
	payload, err := json.Marshal(entry)
	return event.Event{ID: event.NewID(), Type: TypeEntry, EntityID: Entity(name), Payload: payload}, err
}

// Ledger is the fold of a source's entries. Its zero value has begun no topic.
type Ledger struct {
	// Through is the offset of the last entry.
	Through uint64
	Topic   Topic
	// Next is each partition's position. One that was added later starts at 0.
	Next    map[int]int64
	Letters map[Key]Letter
	// First is where each partition was first read from.
	First []int64
	// CurrentAt is a time before which every committed record has been dealt with, or else the start of reading.
	CurrentAt time.Time
	// Families has those of the source's events. ListsFamilies means that none is missing.
	Families      map[Family]bool
	ListsFamilies bool
	// Reread is the last, or has the number 0.
	Reread Reread

	begun map[string]bool
	// compacted counts the open letters of that kind.
	compacted int
	// cuts has each partition's last letter of a move with Cut, though it be dismissed.
	cuts map[int]Letter
}

// Fold applies the next entry.
func (l *Ledger) Fold(e *event.Event) error {
	var entry Entry
	if err := log.Decode(e, &entry, plainFormat, rereadFormat); err != nil {
		return err
	}
	l.Through = e.Offset
	if entry.Begin != nil && !l.begun[entry.TopicID] {
		l.begin(&entry, e.RecordedAt)
	}
	if l.begun == nil {
		return nil
	}
	l.addFamilies(entry.Families)
	if entry.TopicID == l.Topic.ID && entry.Rereads == l.Reread.Number {
		l.advance(&entry, e.RecordedAt)
	}
	for _, swap := range entry.Swaps {
		if _, isOpen := l.Letters[swap.Old]; isOpen {
			delete(l.Letters, swap.Old)
			if swap.Old.Kind == KindCompacted {
				l.compacted--
			}
			l.open(e.RecordedAt, swap.New...)
		}
	}
	return nil
}

func (l *Ledger) addFamilies(families []Family) {
	for _, family := range families {
		if len(l.Families) == maxFamilies && !l.Families[family] {
			l.ListsFamilies = false
			return
		}
		l.Families[family] = true
	}
}

// advance applies the parts of an entry that count only for the present reading of the topic.
func (l *Ledger) advance(entry *Entry, at time.Time) {
	for _, move := range entry.Moves {
		if len(move.Letters) == 0 || l.Next[move.Partition] <= move.From {
			l.move(move, at)
		}
	}
	if currentAt := cmp.Or(entry.CurrentAt, at); len(entry.Moves) > 0 && currentAt.After(l.CurrentAt) {
		l.CurrentAt = currentAt
	}
	if entry.Replaced {
		l.Reread.Unfinished = false
	}
	if entry.Reread != nil {
		l.rewind(*entry.Reread, at)
	}
}

// rewind drops the letters of the records that will be judged again.
func (l *Ledger) rewind(reread Reread, at time.Time) {
	reread.At, reread.Unfinished = at, true
	l.Reread = reread
	for partition, from := range reread.From {
		l.Next[partition] = from
	}
	maps.DeleteFunc(l.Letters, func(_ Key, letter Letter) bool {
		return (letter.Kind == KindRefused || letter.Kind == KindLate) && letter.TopicID == l.Topic.ID && letter.Offset >= l.Next[letter.Partition]
	})
}

func (l *Ledger) move(move Move, at time.Time) {
	l.Next[move.Partition] = max(l.Next[move.Partition], move.Next)
	if move.Cut && len(move.Letters) == 1 {
		if l.Told(move.Partition, move.Letters[0].Offset, move.Next) {
			return
		}
		l.cuts[move.Partition] = move.Letters[0]
	}
	l.open(at, move.Letters...)
}

// Told reports whether a letter has said that a partition was cut back from next, to end or further.
func (l *Ledger) Told(partition int, end, next int64) bool {
	cut, known := l.cuts[partition]
	return known && cut.Offset <= end && cut.Last+1 >= next
}

func (l *Ledger) begin(entry *Entry, at time.Time) {
	if l.begun == nil {
		l.begun, l.Letters = map[string]bool{}, map[Key]Letter{}
		l.Families, l.ListsFamilies = map[Family]bool{}, entry.ListsFamilies
	} else {
		l.open(at, Letter{TopicID: l.Topic.ID, Kind: KindRecreated, Reason: "the topic was deleted and created again, or replaced by another: " +
			"what had not been admitted from the old one is lost, and the new one is read from its start"})
	}
	l.begun[entry.TopicID], l.Topic, l.Next = true, Topic{entry.Topic, entry.TopicID}, map[int]int64{}
	l.cuts, l.First, l.CurrentAt, l.Reread.Until = map[int]Letter{}, entry.Begin, at, nil
	for partition, next := range entry.Begin {
		l.Next[partition] = next
	}
}

func (l *Ledger) open(at time.Time, letters ...Letter) {
	for _, letter := range letters {
		letter.At = at
		if _, isOpen := l.Letters[letter.Key()]; !isOpen && letter.Kind == KindCompacted {
			l.compacted++
		}
		l.Letters[letter.Key()] = letter
	}
}

// FirstOf returns where a partition was first read from.
func (l *Ledger) FirstOf(partition int) int64 {
	if partition < len(l.First) {
		return l.First[partition]
	}
	return 0
}

// MayLackDeletes reports whether a letter of the kind KindCompacted is open.
func (l *Ledger) MayLackDeletes() bool { return l.compacted > 0 }

// Begun reports whether the source follows a topic, or ever has.
func (l *Ledger) Begun(topicID string) bool { return l.begun[topicID] }

// Sorted returns the open letters, by partition and offset.
func (l *Ledger) Sorted() []Letter {
	return slices.SortedFunc(maps.Values(l.Letters), func(a, b Letter) int {
		return cmp.Or(cmp.Compare(a.TopicID, b.TopicID), cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Kind, b.Kind))
	})
}

// Runs makes the dead letters of one partition's consecutive records. Neighbours
// with one reason share a letter, so a wrong mapping makes few.
type Runs struct {
	Letters []Letter
	// open means that the last record is in the last letter.
	open bool
}

// Add takes the next record's refusal, or nil.
func (r *Runs) Add(p Place, refusal *Refusal) {
	switch last := len(r.Letters) - 1; {
	case refusal == nil:
	case r.open && r.Letters[last].Reason == refusal.Reason:
		r.Letters[last].Last = p.Offset
		r.Letters[last].Records++
	default:
		r.Letters = append(r.Letters, Letter{
			TopicID: p.TopicID, Partition: p.Partition, Offset: p.Offset, Last: p.Offset, Records: 1, Kind: KindRefused, Reason: refusal.Reason,
		})
	}
	r.open = refusal != nil
}
