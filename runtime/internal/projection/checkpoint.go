package projection

import (
	"bufio"
	"cmp"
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
	"github.com/memrt/memrt/runtime/internal/sandbox"
)

// A checkpoint file is the magic, a u32 version, a u32 length, that much JSON,
// a CRC-32C of all before it, and then the sandbox's image. The version also
// stands for the rules of binding and recall text, since state depends on them.
const (
	checkpointMagic   = "MEMRTCKP"
	checkpointVersion = 1
	maxHeaderBytes    = 64 << 20
	bufferBytes       = 256 << 10
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)

	// errBadCheckpoint wraps whatever makes a checkpoint unusable for good.
	errBadCheckpoint = errors.New("bad checkpoint")
	// errOtherSkips is no fault: an operator has skipped or retried an event.
	errOtherSkips = fmt.Errorf("%w: it was made with other skips", errBadCheckpoint)
)

// origin names everything that a checkpoint is a function of.
type origin struct {
	Log    string `json:"log"`
	Tenant string `json:"tenant"`
	Module string `json:"module"`
	// Texts is the digest of the recall text that plugins gave.
	Texts string `json:"texts,omitempty"`
	// LastEvent tells this history from another with the same offsets, as after
	// a log is put back from a backup and written to again.
	LastEvent string `json:"last_event"`
}

type header struct {
	Origin origin `json:"origin"`
	// Receipt is the offset of the last receipt that the state heeds.
	Receipt uint64 `json:"receipt,omitempty"`
	State   State  `json:"state"`
	Output  string `json:"output,omitempty"`
}

func (t *foldSpec) origin(ctx context.Context, offset uint64) (origin, error) {
	o := origin{Log: t.engine.Log.ID(), Tenant: digest(t.tenant), Module: t.plugin.Hash, Texts: TextsDigest(t.given)}
	for e, err := range t.engine.Log.Read(ctx, t.tenant, log.Filter{Through: offset, Reverse: true}) {
		o.LastEvent = fmt.Sprintf("%d:%d:%s", e.Offset, e.RecordedAt.UnixNano(), digest(e.ID))
		return o, err
	}
	return o, nil
}

func digest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// write stores the fold, which nothing may advance meanwhile.
func (f *fold) write(ctx context.Context, w io.Writer) error {
	origin, err := f.origin(ctx, f.state.Offset)
	if err != nil {
		return err
	}
	content, err := json.Marshal(header{origin, f.receipt, f.state, f.output.String()})
	if err != nil {
		return err
	}
	head := binary.LittleEndian.AppendUint32([]byte(checkpointMagic), checkpointVersion)
	head = append(binary.LittleEndian.AppendUint32(head, uint32(len(content))), content...)
	head = binary.LittleEndian.AppendUint32(head, crc32.Checksum(head, castagnoli))

	buffered := bufio.NewWriterSize(w, bufferBytes)
	if _, err := buffered.Write(head); err != nil {
		return err
	}
	snapshot, err := f.instance.Snapshot()
	if err != nil {
		return err
	}
	defer snapshot.Close()
	return errors.Join(snapshot.WriteImage(buffered), buffered.Flush())
}

func readHeader(r io.Reader) (*header, error) {
	const fixedBytes = len(checkpointMagic) + 8
	head := make([]byte, fixedBytes)
	if _, err := io.ReadFull(r, head); err != nil || string(head[:len(checkpointMagic)]) != checkpointMagic {
		return nil, fmt.Errorf("%w: it does not begin like one", errBadCheckpoint)
	}
	if version := binary.LittleEndian.Uint32(head[fixedBytes-8:]); version != checkpointVersion {
		return nil, fmt.Errorf("%w: it has format version %d, not %d", errBadCheckpoint, version, checkpointVersion)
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

// read loads a checkpoint into a fold that has no instance.
func (f *fold) read(ctx context.Context, r io.Reader, offset uint64) error {
	r = bufio.NewReaderSize(r, bufferBytes)
	h, err := readHeader(r)
	if err != nil {
		return err
	}
	if erased, err := f.engine.erasedSince(ctx, f.tenant, h.Receipt); err != nil || offset >= erased {
		return cmp.Or(err, errErased)
	}
	origin, err := f.origin(ctx, offset)
	if err != nil {
		return err
	}
	if h.Origin.Texts != origin.Texts {
		return errOtherText
	}
	if h.Origin != origin || h.State.Offset != offset || !h.State.fits(f.plugin.Binder) {
		return fmt.Errorf("%w: it was made from another history than this log holds", errBadCheckpoint)
	}
	if skips, _ := slices.BinarySearch(f.skips, offset+1); !slices.Equal(h.State.Skipped, f.skips[:skips]) {
		return errOtherSkips
	}
	module, done, err := f.engine.module(ctx, f.plugin)
	if err != nil {
		return err
	}
	defer done()
	instance, err := module.Restore(ctx, f.config(), r)
	if kind, _ := blame(err); errors.Is(err, sandbox.ErrBadImage) || kind != "" {
		return fmt.Errorf("%w: %w", errBadCheckpoint, err)
	} else if err != nil {
		return err
	}
	f.instance, f.state, f.saved = instance, h.State, h.State.work()
	_, err = io.WriteString(f.output, h.Output)
	return err
}

// checkFile verifies a checkpoint's checksums.
func checkFile(r io.Reader) error {
	r = bufio.NewReaderSize(r, bufferBytes)
	if _, err := readHeader(r); err != nil {
		return err
	}
	return sandbox.CheckImage(r)
}
