package projection

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/memrt/memrt/runtime/internal/log"
)

// A header is the magic, a u32 version, a u32 length, that much JSON, and a
// CRC-32C of all before it. The version also stands for the rules of binding
// and recall text, since state depends on them.
const (
	headerMagic    = "MEMRTCKP"
	headerVersion  = 2
	maxHeaderBytes = 64 << 20
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	// errBadCheckpoint wraps whatever makes stored state unusable for good.
	errBadCheckpoint = errors.New("bad checkpoint")
	// errOutdated wraps the reasons for that which are no fault.
	errOutdated     = fmt.Errorf("%w: it is out of date", errBadCheckpoint)
	errOtherHistory = fmt.Errorf("%w: it was made from another history than this log holds", errBadCheckpoint)
)

// header says what some stored state is. It begins an image or a segment, and marks the head of a plugin's rows.
type header struct {
	Origin origin `json:"origin"`
	// Receipt is the offset of the last receipt that the state heeds.
	Receipt uint64 `json:"receipt,omitempty"`
	State   State  `json:"state"`
	Output  string `json:"output,omitempty"`

	Segment   *segmentHeader `json:"segment,omitempty"`
	PerEntity bool           `json:"per_entity,omitempty"`
	// Cleared lists the entities whose rows an erasure has removed, and whose other events are yet to be folded again.
	Cleared []string `json:"cleared,omitempty"`
}

// origin names everything that stored state is a function of.
type origin struct {
	Log    string `json:"log"`
	Tenant string `json:"tenant"`
	Module string `json:"module"`
	// Texts is the digest of the recall text that plugins gave, and Skips that of the offsets that an operator skipped.
	Texts string `json:"texts,omitempty"`
	Skips string `json:"skips,omitempty"`
	// Last tells this history from another with the same offsets, as after
	// a log is put back from a backup and written to again.
	Last lastEvent `json:"last"`
}

type lastEvent struct {
	Offset     uint64 `json:"offset"`
	RecordedAt int64  `json:"recorded_at"`
	ID         string `json:"id"`
}

// origin returns that of the state which is made from the log in (after, through].
func (t *foldSpec) origin(ctx context.Context, after, through uint64) (o origin, err error) {
	o = origin{Log: t.engine.Log.ID(), Tenant: digest(t.tenant), Module: t.plugin.Hash, Texts: TextsDigest(t.given)}
	first, _ := slices.BinarySearch(t.skips, after+1)
	if end, _ := slices.BinarySearch(t.skips, through+1); first < end {
		o.Skips = digest(fmt.Sprint(t.skips[first:end]))
	}
	o.Last, err = t.engine.lastEvent(ctx, t.tenant, after, through)
	return o, err
}

func (e *Engine) lastEvent(ctx context.Context, tenant string, after, through uint64) (lastEvent, error) {
	for last, err := range e.Log.Read(ctx, tenant, log.Filter{After: after, Through: through, Reverse: true}) {
		return lastEvent{last.Offset, last.RecordedAt.UnixNano(), digest(last.ID)}, err
	}
	return lastEvent{}, nil
}

func digest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// header describes the fold as it is now. Nothing may advance it meanwhile.
func (f *fold) header(ctx context.Context) (*header, error) {
	origin, err := f.origin(ctx, f.after, f.state.Offset)
	return &header{
		Origin: origin, Receipt: f.receipt, State: f.state.clone(), Output: f.output.String(), PerEntity: f.plugin.Manifest.PerEntity,
	}, err
}

// check returns why a header is not that of the log in (after, through] as this fold would fold it.
func (t *foldSpec) check(ctx context.Context, h *header, after, through uint64) error {
	origin, err := t.origin(ctx, after, through)
	switch {
	case err != nil:
		return err
	case h.Origin.Texts != origin.Texts, h.Origin.Skips != origin.Skips:
		return errOutdated
	case h.Origin != origin || h.State.Offset != through || !h.State.fits(t.plugin.Binder):
		return errOtherHistory
	}
	return nil
}

func (h *header) encode() []byte {
	content, _ := json.Marshal(h) // It has only strings and numbers.
	head := binary.LittleEndian.AppendUint32([]byte(headerMagic), headerVersion)
	head = append(binary.LittleEndian.AppendUint32(head, uint32(len(content))), content...)
	return binary.LittleEndian.AppendUint32(head, crc32.Checksum(head, castagnoli))
}

func readHeader(r io.Reader) (*header, error) {
	const fixedBytes = len(headerMagic) + 8
	head := make([]byte, fixedBytes)
	if _, err := io.ReadFull(r, head); err != nil || string(head[:len(headerMagic)]) != headerMagic {
		return nil, fmt.Errorf("%w: it does not begin like one", errBadCheckpoint)
	}
	if version := binary.LittleEndian.Uint32(head[fixedBytes-8:]); version != headerVersion {
		return nil, fmt.Errorf("%w: it has format version %d, not %d", errBadCheckpoint, version, headerVersion)
	}
	length := int(min(binary.LittleEndian.Uint32(head[fixedBytes-4:]), maxHeaderBytes))
	head = append(head, make([]byte, length+4)...)
	_, err := io.ReadFull(r, head[fixedBytes:])
	end := len(head) - 4
	if err != nil || crc32.Checksum(head[:end], castagnoli) != binary.LittleEndian.Uint32(head[end:]) {
		return nil, fmt.Errorf("%w: its header fails its checksum", errBadCheckpoint)
	}
	h := new(header)
	if err := json.Unmarshal(head[fixedBytes:end], h); err != nil {
		return nil, fmt.Errorf("%w: its header is malformed: %w", errBadCheckpoint, err)
	}
	return h, nil
}
