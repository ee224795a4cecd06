package segment

import (
	"encoding/binary"
	"maps"
	"path/filepath"
	"slices"

	"github.com/memrt/memrt/runtime/internal/vfs"
)

const (
	headsName  = "heads"
	headsMagic = "memrthds"
)

// The heads file has each tenant's last offset as of some seals. Only a salvage
// reads it, to tell whose events a lost stretch held.
type headsFile struct {
	seals []seal
	heads map[string]uint64
}

func (l *Log) headsPath() string { return filepath.Join(l.dir, headsName) }

// saveHeads notes the heads, all of whose events must be durable and within the
// seals. An older file is still true, so a failure stops nothing.
func (l *Log) saveHeads(seals []seal) {
	if len(l.index.tenants) == 0 {
		return
	}
	block := appendBytes(beginBlock(headsMagic), appendSeals(nil, seals))
	for _, name := range slices.Sorted(maps.Keys(l.index.tenants)) {
		block = binary.AppendUvarint(appendBytes(block, name), l.index.head(name))
	}
	if err := vfs.Replace(l.options.FS, l.headsPath(), endBlock(block)); err != nil && !vfs.IsFull(err) {
		l.options.Logger.Warn("could not note the tenants' last offsets", "file", l.headsPath(), "error", err)
	}
}

func (l *Log) readHeads() (headsFile, error) {
	block, err := vfs.ReadFile(l.options.FS, l.headsPath())
	if err != nil {
		return headsFile{}, err
	}
	body, err := blockBody(l.headsPath(), headsMagic, block)
	if err != nil {
		return headsFile{}, err
	}
	d := decoder{data: body}
	h := headsFile{seals: (&decoder{data: d.bytes()}).seals(), heads: map[string]uint64{}}
	for d.more() {
		name := string(d.bytes())
		h.heads[name] = d.uvarint()
	}
	if d.failed {
		return headsFile{}, &damage{l.headsPath(), preambleBytes, "the list of tenants is malformed"}
	}
	return h, nil
}
