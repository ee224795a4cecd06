package source

import (
	"encoding/json"
	"strconv"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
)

// placeMember is the member of an event's metadata that names its record.
const placeMember = "kafka"

// Place says which record an event came from.
type Place struct {
	TopicID   string `json:"topic_id"`
	Partition int    `json:"partition"`
	Offset    int64  `json:"offset"`
	// Reread is the number of the source's reread that stored the event, or 0.
	Reread int `json:"reread"`
	// OvertakenMs is the time of a newer record of the entity that was stored before this one, or 0.
	OvertakenMs int64 `json:"overtaken_ms"`
}

// PlaceOf returns a stored event's place, which has no topic if no source made the event.
func PlaceOf(e *event.Event) (p Place) {
	if e.Stamp.Route == event.RouteSource {
		_ = json.Unmarshal(bind.Member(e.Metadata, placeMember), &p) // withPlace wrote it.
	}
	return p
}

// ID is that of the event of a record which brings none.
func (p Place) ID() string {
	id := append(append(append(make([]byte, 0, 64), "kafka:"...), p.TopicID...), ':')
	id = append(strconv.AppendInt(id, int64(p.Partition), 10), ':')
	return string(strconv.AppendInt(id, p.Offset, 10))
}

// Beside reports whether two places are in one partition.
func (p Place) Beside(other Place) bool {
	return p.TopicID == other.TopicID && p.Partition == other.Partition
}

// withPlace runs for each record, so it does without fmt. Kafka allows nothing in a topic's name or id that JSON must escape.
func withPlace(metadata []byte, topic string, p Place) []byte {
	out := openMember(metadata, placeMember, 64+len(topic)+len(p.TopicID))
	out = append(append(out, `{"topic":"`...), topic...)
	out = append(append(out, `","topic_id":"`...), p.TopicID...)
	out = strconv.AppendInt(append(out, `","partition":`...), int64(p.Partition), 10)
	out = strconv.AppendInt(append(out, `,"offset":`...), p.Offset, 10)
	if p.Reread > 0 {
		out = strconv.AppendInt(append(out, `,"reread":`...), int64(p.Reread), 10)
	}
	if p.OvertakenMs != 0 {
		out = strconv.AppendInt(append(out, `,"overtaken_ms":`...), p.OvertakenMs, 10)
	}
	return append(out, "}}"...)
}

// MarkOvertaken says in the event's metadata that it is stored after a newer record, of some time.
func (e *Mapped) MarkOvertaken(topic Topic, ms int64) {
	e.Place.OvertakenMs = ms
	e.Metadata = withPlace(e.Metadata, topic.Name, e.Place)
}

// CameAs reports whether a stored event was made from this very record, under
// whatever mapping.
func (e *Mapped) CameAs(stored *event.Event) bool {
	p := PlaceOf(stored)
	return p.Beside(e.Place) && p.Offset == e.Place.Offset
}

// Precedes reports whether a record is older than another event of its entity.
// Within a partition the offsets say, and otherwise the timestamps.
func (e *Mapped) Precedes(other *event.Event) bool {
	if p := PlaceOf(other); p.Beside(e.Place) {
		return e.Place.Offset < p.Offset
	}
	return e.Timestamp.Before(other.Timestamp)
}
