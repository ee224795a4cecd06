package main

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

// store is the plugin's tables. It files each event in a thread, which holds all that one
// fact depends on within its entity. Which claims stand is left to queries, since it also
// depends on the tenant's authorities, and a handler sees only its own entity.
type store struct {
	events *sdk.Table[record] // by thread and offset
	// pieces holds the events that are too large for a row, by their key and a number.
	pieces *sdk.Table[[]byte]
	ids    *sdk.Table[filing] // by event id
	// starts lists the events that may be the first of a fact, by entity and offset.
	starts      *sdk.Table[filing]
	threads     *sdk.Table[thread]    // all but the shared ones
	authorities *sdk.Table[authority] // by offset
}

func newStore(p *sdk.Plugin) *store {
	return &store{
		events: sdk.NewTable[record](p, "events"), pieces: sdk.NewTable[[]byte](p, "pieces"),
		ids: sdk.NewTable[filing](p, "ids"), starts: sdk.NewTable[filing](p, "starts"),
		threads: sdk.NewTable[thread](p, "threads"), authorities: sdk.NewTable[authority](p, "authorities"),
	}
}

type kind uint8

const (
	observed kind = iota
	corrected
	retracted
)

// record is an observation, a correction or a retraction.
type record struct {
	ID         string          `json:"id"`
	Kind       kind            `json:"kind"`
	Offset     uint64          `json:"offset"`
	Timestamp  time.Time       `json:"timestamp"`
	RecordedAt time.Time       `json:"recorded_at"`
	Key        string          `json:"key"`
	Value      json.RawMessage `json:"value,omitempty"`
	Confidence *float64        `json:"confidence,omitempty"`
	Supersedes string          `json:"supersedes,omitempty"`
	Reason     string          `json:"reason,omitempty"`
	Also       []uint64        `json:"also_offsets,omitempty"`
	// Project is the event's own, or else the one that it inherits, as JSON.
	Project json.RawMessage `json:"project,omitempty"`
	Stamp   rules.Stamp     `json:"stamp"`
	Source  source          `json:"source,omitzero"`
	// InPieces marks a row that only stands for the record.
	InPieces bool `json:"in_pieces,omitempty"`

	// These are set when a thread is read from the middle. Ends is the id to fold in the place of Supersedes.
	Repeats repeats `json:"-"`
	Ends    string  `json:"-"`
}

// filing says where an event is among its entity's.
type filing struct {
	Thread string `json:"thread"`
	Offset uint64 `json:"offset"`
}

type authority struct {
	rules.Authority
	Offset uint64 `json:"offset"`
}

const (
	// sharedThread has the facts of an entity that cannot be told apart when they are filed.
	// Which fact a correction of a text is of depends on other entities, and a long key does not fit a row's.
	sharedThread   = rules.TextKey
	maxThreadBytes = 1024
	// maxNameBytes is more than the log allows an id or an entity, so nothing has a longer one.
	maxNameBytes = 2048
	// afterNumbers sorts after every keyNumber.
	afterNumbers = "g"
)

// threadFor names the thread of a fact's key.
func threadFor(key string) string {
	if len(key) > maxThreadBytes || strings.HasPrefix(key, rules.TextKey+"#") {
		return sharedThread
	}
	return key
}

// keyPart puts a name's length before it, so that no part is a prefix of another.
func keyPart(name string) string { return strconv.Itoa(len(name)) + ":" + name }

// keyNumber writes a number so that keys sort by it.
func keyNumber(n uint64) string { return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, n)) }

func threadKey(entityID, thread string) string { return keyPart(entityID) + keyPart(thread) }

func (f filing) key(entityID string) string {
	return threadKey(entityID, f.Thread) + keyNumber(f.Offset)
}

// find returns where an event is filed. A handler finds only those of its own entity.
func (s *store) find(eventID string) (filing, bool) {
	if len(eventID) > maxNameBytes {
		return filing{}, false
	}
	return s.ids.Get(eventID)
}

// bytes is about what the record takes.
func (r *record) bytes() int {
	const fixedBytes, offsetBytes = 200, 9
	return fixedBytes + len(r.ID) + len(r.Key) + len(r.Value) + len(r.Supersedes) + len(r.Reason) + offsetBytes*len(r.Also) + len(r.Project) +
		len(r.Stamp.Source) + r.Source.bytes()
}

const pieceBytes = abi.MaxRowBytes / 2

func (s *store) put(key string, r *record) error {
	if r.bytes() <= pieceBytes {
		s.events.Put(key, *r)
		return nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(*r); err != nil {
		return err
	}
	for n := uint64(0); text.Len() > 0; n++ {
		s.pieces.Put(key+keyNumber(n), text.Next(pieceBytes))
	}
	s.events.Put(key, record{InPieces: true})
	return nil
}

// whole returns the record that a row of events is, or stands for.
func (s *store) whole(key string, row record) record {
	if !row.InPieces {
		return row
	}
	var text []byte
	for _, piece := range s.pieces.Prefix(key) {
		text = append(text, piece...)
	}
	var r record
	if err := json.Unmarshal(text, &r); err != nil {
		panic(err) // put wrote it.
	}
	return r
}
