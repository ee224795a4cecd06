package segment

import (
	"crypto/rand"
	"errors"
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
	return endBlock(appendSeals(block, m.seals))
}

func appendSeals(out []byte, seals []seal) []byte {
	for _, s := range seals {
		out = le.AppendUint32(le.AppendUint32(out, s.salt), uint32(s.sizeBytes))
	}
	return out
}

// seals decodes all that is left.
func (d *decoder) seals() (seals []seal) {
	for d.more() {
		seals = append(seals, seal{salt: d.uint32(), sizeBytes: int64(d.uint32())})
	}
	return seals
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
	m.seals = d.seals()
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
	if err := vfs.Replace(l.options.FS, l.manifestPath(), m.encode()); err != nil {
		return err
	}
	l.saveHeads(m.seals)
	return nil
}

// list makes the manifest list a new segment among the others. If it cannot, it
// closes that segment and file, its handle for writing.
func (l *Log) list(segments []*segment, next *segment, file vfs.File) error {
	err := l.writeManifest(segments)
	if err == nil {
		return nil
	}
	err = errors.Join(err, file.Close(), next.file.Close())
	if !vfs.Unchanged(err) {
		return l.refuseWrites(err)
	}
	_ = l.options.FS.Remove(next.path()) // Or else it goes as a stray, or as replaced.
	return err
}
