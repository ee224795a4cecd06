package source

import (
	"strconv"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// Reread is a source's return to the start of its topic, under the mapping of now.
type Reread struct {
	// Number counts from 1.
	Number int `json:"number"`
	// From and Until are each partition's stretch of records that may have events already.
	From  []int64 `json:"from"`
	Until []int64 `json:"until"`
	// At is when it was written to the log.
	At time.Time `json:"-"`
	// Unfinished means that replaced events may still be in the log.
	Unfinished bool `json:"-"`
}

// Covers reports whether the record at a place may have an event of an earlier reading.
func (r *Reread) Covers(p Place) bool {
	return p.Partition < len(r.Until) && p.Offset < r.Until[p.Partition]
}

// RereadID is the id of the event that a reread stores in place of another, since an id is
// used once. Number 0 gives the record's own id.
func RereadID(id string, number int) string {
	if number == 0 {
		return id
	}
	return id + "#reread-" + strconv.Itoa(number)
}

// RecordID undoes [RereadID] for a stored event.
func RecordID(e *event.Event) (id string, number int) {
	number = PlaceOf(e).Reread
	if id, replaces := strings.CutSuffix(e.ID, RereadID("", number)); replaces {
		return id, number
	}
	return e.ID, 0
}

// MarkReread says in the event's metadata which reread made it.
func (e *Mapped) MarkReread(topic Topic, number int) {
	e.Place.Reread = number
	e.Metadata = withPlace(e.Metadata, topic.Name, e.Place)
}

// Supersede has a correction or a retraction name another event.
func (e *Mapped) Supersede(id string) {
	e.Payload = withMember(e.Payload, "supersedes", quote(nil, id))
}
