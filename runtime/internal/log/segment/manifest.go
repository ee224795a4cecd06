package segment

import (
	"crypto/rand"
	"path/filepath"

	"github.com/dchest/siphash"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	manifestName  = "manifest"
	manifestMagic = "memrtlog"
	idBytes       = 16
	hashKeyBytes  = 16
)

// An identity is drawn when a log is made.
type identity struct {
	id      [idBytes]byte
	hashKey [hashKeyBytes]byte
}

func newIdentity() (i identity) {
	rand.Read(i.id[:])
	rand.Read(i.hashKey[:])
	return i
}

// hash stands for an id or an entity in the indexes. It is keyed so that a
// writer cannot choose names that collide.
func (i *identity) hash(name string) uint32 {
	var buffer [128]byte
	return uint32(siphash.Hash(le.Uint64(i.hashKey[:]), le.Uint64(i.hashKey[8:]), append(buffer[:0], name...)))
}

// The manifest says which segments make up the log. It is replaced atomically,
// so it is the one commit point for adding, sealing or swapping a segment.
type manifest struct {
	identity identity
	seals    []seal // of segments 1, 2, ...
}

// A seal names a segment file and vouches that it is durable up to a size. It
// lives outside the segment, or whatever cut the file short would take it too.
type seal struct {
	salt      uint32
	sizeBytes int64
}

func (m manifest) encode() []byte {
	block := append(append(beginBlock(manifestMagic), m.identity.id[:]...), m.identity.hashKey[:]...)
	for _, s := range m.seals {
		block = le.AppendUint32(le.AppendUint32(block, s.salt), uint32(s.sizeBytes))
	}
	return endBlock(block)
}

func (l *Log) manifestPath() string { return filepath.Join(l.dir, manifestName) }

func (l *Log) readManifest() (m manifest, err error) {
	path := l.manifestPath()
	block, err := vfs.ReadFile(l.options.FS, path)
	if err != nil {
		return m, err
	}
	body, err := blockBody(path, manifestMagic, block)
	if err != nil {
		return m, err
	}
	d := decoder{data: body}
	copy(m.identity.id[:], d.take(idBytes))
	copy(m.identity.hashKey[:], d.take(hashKeyBytes))
	for d.more() {
		m.seals = append(m.seals, seal{salt: d.uint32(), sizeBytes: int64(d.uint32())})
	}
	if d.failed {
		return m, &damage{path, preambleBytes, "the list of segments is malformed"}
	}
	return m, nil
}

// writeManifest seals the segments at their sizes, which must be durable.
func (l *Log) writeManifest(segments []*segment) error {
	m := manifest{identity: l.identity}
	for _, s := range segments {
		m.seals = append(m.seals, seal{s.salt, s.sizeBytes})
	}
	return vfs.Replace(l.options.FS, l.manifestPath(), m.encode())
}
