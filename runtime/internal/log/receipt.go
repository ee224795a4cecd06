package log

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// The two events of erasure that a log itself heeds. Both lie in the tenant that
// they concern, and are never erased.
const (
	// TypeKey holds the tenant's [Key], and comes before its first receipt. It
	// has the id and the entity KeyID.
	TypeKey = "memrt.erasure.keyed"
	KeyID   = "memrt:erasure:key"
	// TypeReceipt holds a [Receipt].
	TypeReceipt = "memrt.erasure.recorded"
)

// TypeHole stands in a mirror for an event that was compacted away, until the receipt that erased it is carried out.
const TypeHole = "memrt.erasure.pending"

const receiptFormat = 1

// Hash stands for an id or an entity that was erased.
type Hash [16]byte

// Key makes a tenant's hashes, so that a receipt alone confirms no guess.
type Key struct {
	Format int    `json:"format"`
	Secret []byte `json:"secret"`
}

// Hash hashes an id or an entity id.
func (k Key) Hash(name string) Hash {
	mac := hmac.New(sha256.New, k.Secret)
	mac.Write([]byte(name))
	return Hash(mac.Sum(nil))
}

// Erased returns what is to remain of an event.
func (k Key) Erased(e *event.Event) Erased {
	return Erased{Offset: e.Offset, RecordedAt: e.RecordedAt, ID: k.Hash(e.ID), Entity: k.Hash(e.EntityID)}
}

// NewKey returns an event that holds a random key.
func NewKey() event.Event {
	k := Key{Format: receiptFormat, Secret: make([]byte, sha256.Size)}
	rand.Read(k.Secret)
	payload, _ := json.Marshal(k) // It has only a number and bytes.
	return event.Event{ID: KeyID, Type: TypeKey, EntityID: KeyID, Payload: payload}
}

// ReadKey reads an event of [TypeKey].
func ReadKey(e *event.Event) (k Key, err error) {
	if Decode(e, &k, receiptFormat) != nil || len(k.Secret) == 0 {
		return k, UnknownFormat(e)
	}
	return k, nil
}

// The causes of erasures that take a whole entity, and a whole tenant.
const (
	CauseEntity = "entity"
	CauseTenant = "tenant"
)

// Receipt is the permanent record of an erasure, and holds no content. Once it is
// in the log, its ids are acknowledged as forgotten duplicates, and [Log.Purge]
// removes its events. Of several receipts that name an offset, the last decides.
type Receipt struct {
	Format int `json:"format"`
	// First is the lowest offset that the receipt names.
	First uint64 `json:"first"`
	// Cause is the kind of selection, such as "entity" or "retention".
	Cause  string   `json:"cause"`
	Erased Erasures `json:"erased"`
	// Patches keep hidden what an erased event had hidden.
	Patches []Patch `json:"patches,omitempty"`
}

// Erased is all that remains of an event.
type Erased struct {
	Offset     uint64
	RecordedAt time.Time
	ID, Entity Hash
}

// Erasures rise by offset. In JSON they are packed, and written as base64.
type Erasures []Erased

const erasedBytes = 8 + 8 + 4 + 2*len(Hash{})

// MarshalJSON implements json.Marshaler.
func (list Erasures) MarshalJSON() ([]byte, error) {
	le, packed := binary.LittleEndian, make([]byte, 0, len(list)*erasedBytes)
	for _, e := range list {
		packed = le.AppendUint64(le.AppendUint64(packed, e.Offset), uint64(e.RecordedAt.Unix()))
		packed = append(append(le.AppendUint32(packed, uint32(e.RecordedAt.Nanosecond())), e.ID[:]...), e.Entity[:]...)
	}
	return json.Marshal(packed)
}

// UnmarshalJSON implements json.Unmarshaler.
func (list *Erasures) UnmarshalJSON(data []byte) error {
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	if len(packed)%erasedBytes != 0 {
		return fmt.Errorf("%d bytes are no whole number of erased events", len(packed))
	}
	*list = make(Erasures, 0, len(packed)/erasedBytes)
	for le := binary.LittleEndian; len(packed) > 0; packed = packed[erasedBytes:] {
		recordedAt := time.Unix(int64(le.Uint64(packed[8:])), int64(le.Uint32(packed[16:]))).UTC()
		*list = append(*list, Erased{le.Uint64(packed), recordedAt, Hash(packed[20:]), Hash(packed[36:])})
	}
	return nil
}

// Event returns the receipt as an event of an erasure, which may have several.
func (r Receipt) Event(id, erasureEntity string) (event.Event, error) {
	r.Format = receiptFormat
	payload, err := json.Marshal(r)
	return event.Event{ID: id, Type: TypeReceipt, EntityID: erasureEntity, Payload: payload}, err
}

// ReadReceipt reads an event of [TypeReceipt].
func ReadReceipt(e *event.Event) (r Receipt, err error) {
	err = Decode(e, &r, receiptFormat)
	return r, err
}
