package tables

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// The keys, which sort as bytes. Numbers are big-endian. KEY and OWNER are
// escaped, so that each ends itself and keeps its order.
//
//	0 SPACE                                       bytes, generation, module
//	1 SPACE 'c' OFFSET                            the rows that one commit wrote, or none for a redo
//	1 SPACE 'm' OFFSET/markInterval               the last mark in that interval
//	1 SPACE 'o' OWNER TABLE KEY                   nothing: the owner has such a row
//	1 SPACE 'r' TABLE KEY OWNER ^OFFSET GENERATION  one version of a row
//
// A row's name is its key up to and with OWNER.
const (
	areaCatalog = 0
	areaSpaces  = 1

	kindCommit = 'c'
	kindMark   = 'm'
	kindOwned  = 'o'
	kindRow    = 'r'

	tenantIDBytes = 16
	spaceIDBytes  = tenantIDBytes + 8
	// kindBytes is the length of a key up to and with its kind.
	kindBytes    = 1 + spaceIDBytes + 1
	versionBytes = 8 + 4

	// markInterval is how many offsets share one kept mark.
	markInterval = 2048
)

// The first byte of a version's value.
const (
	valueDeleted = 0
	valueRow     = 1
)

type (
	tenantID [tenantIDBytes]byte
	spaceID  [spaceIDBytes]byte
)

func tenantIDOf(tenant string) tenantID {
	sum := sha256.Sum256([]byte(tenant))
	return tenantID(sum[:])
}

func spaceIDOf(module, tenant string) (id spaceID) {
	ofTenant, ofModule := tenantIDOf(tenant), sha256.Sum256([]byte(module))
	copy(id[:], ofTenant[:])
	copy(id[tenantIDBytes:], ofModule[:])
	return id
}

func (id spaceID) tenant() tenantID   { return tenantID(id[:]) }
func (id spaceID) catalogKey() []byte { return append([]byte{areaCatalog}, id[:]...) }
func (id spaceID) prefix() []byte     { return append([]byte{areaSpaces}, id[:]...) }

func (id spaceID) appendKind(to []byte, kind byte) []byte {
	return append(append(append(to, areaSpaces), id[:]...), kind)
}

func (id spaceID) kind(kind byte) []byte { return id.appendKind(nil, kind) }

func (id spaceID) commitKey(offset uint64) []byte {
	return binary.BigEndian.AppendUint64(id.kind(kindCommit), offset)
}

func (id spaceID) markKey(offset uint64) []byte {
	return binary.BigEndian.AppendUint64(id.kind(kindMark), offset/markInterval)
}

// owned is the prefix of the keys that list an owner's rows.
func (id spaceID) owned(owner string) []byte {
	return appendEscaped(id.kind(kindOwned), []byte(owner))
}

// appendKey appends the prefix that all owners' rows of one key share.
func (id spaceID) appendKey(to []byte, table int, key []byte) []byte {
	return appendEscaped(append(id.appendKind(to, kindRow), byte(table)), key)
}

// appendOwnedKey appends the key that lists the named row under its owner.
func appendOwnedKey(to, name []byte) []byte {
	owner := split(name)
	to = append(append(to, name[:kindBytes-1]...), kindOwned)
	return append(append(to, name[owner:]...), name[kindBytes:owner]...)
}

// appendName is the reverse of appendOwnedKey.
func appendName(to, owned []byte) []byte {
	table := kindBytes + escapedLen(owned[kindBytes:])
	to = append(append(to, owned[:kindBytes-1]...), kindRow)
	return append(append(to, owned[table:]...), owned[kindBytes:table]...)
}

// appendAsOf appends where a row's versions at or below an offset begin.
func appendAsOf(name []byte, offset uint64) []byte {
	return binary.BigEndian.AppendUint64(name, ^offset)
}

func nameOf(version []byte) []byte { return version[:len(version)-versionBytes] }

func offsetOf(version []byte) uint64 {
	return ^binary.BigEndian.Uint64(version[len(version)-versionBytes:])
}

// logicalBytes is what one version counts for in a quota.
func logicalBytes(nameBytes, valueBytes int) uint64 {
	return uint64(nameBytes - kindBytes + versionBytes + valueBytes)
}

// A zero byte is escaped as 00 ff, and 00 01 is the end.
var (
	escapedZero = []byte{0, 0xff}
	escapedEnd  = []byte{0, 1}
)

func appendEscaped(to, plain []byte) []byte {
	for {
		before, after, found := bytes.Cut(plain, escapedZero[:1])
		to = append(to, before...)
		if !found {
			return append(to, escapedEnd...)
		}
		to, plain = append(to, escapedZero...), after
	}
}

// escapedLen returns the length of the escaped string at the start, or of all if it has no end.
func escapedLen(escaped []byte) int {
	if at := bytes.Index(escaped, escapedEnd); at >= 0 {
		return at + len(escapedEnd)
	}
	return len(escaped)
}

// appendPlain appends the escaped string at the start, as it was before.
func appendPlain(to, escaped []byte) []byte {
	escaped = escaped[:escapedLen(escaped)-len(escapedEnd)]
	for {
		before, after, found := bytes.Cut(escaped, escapedZero)
		to = append(to, before...)
		if !found {
			return to
		}
		to, escaped = append(to, 0), after
	}
}

// after returns the first key past all that have the prefix.
func after(prefix []byte) []byte {
	for prefix[len(prefix)-1] == 0xff {
		prefix = prefix[:len(prefix)-1]
	}
	next := slices.Clone(prefix)
	next[len(next)-1]++
	return next
}

// split returns how much of a key the Bloom filters see: a row up to its owner.
func split(key []byte) int {
	const start = kindBytes + 1
	if len(key) <= start || key[kindBytes-1] != kindRow {
		return len(key)
	}
	return start + escapedLen(key[start:])
}

// appendNextPrefix appends the first key past all that split to a prefix. Pebble
// looks no further for the tombstones that cover them.
func appendNextPrefix(to, prefix []byte) []byte {
	next := append(append(to, prefix...), 0)
	if split(next[len(to):]) == len(prefix) {
		next = next[:len(next)-1]
		next[len(next)-1]++
	}
	return next
}

// Comparer returns the order of the keys, which a reader of the store's files needs.
func Comparer() *pebble.Comparer {
	comparer := *pebble.DefaultComparer
	comparer.Name, comparer.Split, comparer.ImmediateSuccessor = "memrt.tables", split, appendNextPrefix
	return &comparer
}
