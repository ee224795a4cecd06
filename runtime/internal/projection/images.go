package projection

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/memrt/memrt/runtime/internal/sandbox"
)

const (
	// keptImages is the newest, and up to six older ones for as-of queries.
	keptImages = 7
	// The older ones may take as much room as the events that were folded, or else this much.
	leastImageRoomBytes = 4 << 20
	bufferBytes         = 256 << 10
)

// restoreImage loads the newest good image up to an offset, if there is one.
func (f *fold) restoreImage(ctx context.Context, through uint64) error {
	for _, c := range slices.Backward(f.checkpoints.list()) {
		if c.through > through {
			continue
		}
		if good, err := f.read(ctx, c, f.readImage); good || err != nil {
			return err
		}
	}
	return nil
}

// readImage loads an image into a fold that has no instance.
func (f *fold) readImage(ctx context.Context, r io.Reader, c checkpoint) error {
	r = bufio.NewReaderSize(r, bufferBytes)
	h, err := readHeader(r)
	if err != nil {
		return err
	}
	if erased, err := f.engine.erasedSince(ctx, f.tenant, h.Receipt); err != nil || h.State.reach() >= erased {
		return cmp.Or(err, errOutdated)
	}
	if err := f.check(ctx, h, 0, c.through); err != nil {
		return err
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
	f.instance = instance
	f.resume(h)
	return nil
}

// image is a fold as it was at one moment.
type image struct {
	header *header
	memory *sandbox.Snapshot
}

// image captures the fold, which nothing may advance meanwhile. Its memory must be closed.
func (f *fold) image(ctx context.Context) (i image, err error) {
	if i.header, err = f.header(ctx); err == nil {
		i.memory, err = f.instance.Snapshot()
	}
	return i, err
}

func (i image) write(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, bufferBytes)
	if _, err := buffered.Write(i.header.encode()); err != nil {
		return err
	}
	return errors.Join(i.memory.WriteImage(buffered), buffered.Flush())
}

// saveImage captures the fold, and returns the work of storing that.
func (f *fold) saveImage(ctx context.Context) (func() error, error) {
	i, err := f.image(ctx)
	return func() error {
		defer i.memory.Close()
		state := &i.header.State
		if err := f.put(ctx, checkpoint{suffix: imageSuffix, through: state.Offset, receipt: f.receipt}, state.reach(), i.write); err != nil {
			return err
		}
		return f.checkpoints.thin(max(state.RecordBytes, leastImageRoomBytes))
	}, err
}

// thin drops images until few are left, and those before the newest fit in so much room.
func (s *checkpointDir) thin(roomBytes uint64) error {
	all := s.list()
	sizes, olderBytes := map[checkpoint]uint64{}, uint64(0)
	for _, c := range all[:max(0, len(all)-1)] {
		sizes[c] = s.size(c)
		olderBytes += sizes[c]
	}
	dropped := map[checkpoint]bool{}
	for len(all) > keptImages || olderBytes > roomBytes {
		i := mostRedundant(all)
		dropped[all[i]], olderBytes = true, olderBytes-sizes[all[i]]
		all = slices.Delete(all, i, i+1)
	}
	return s.drop(func(c checkpoint) bool { return dropped[c] })
}

// size is 0 for a checkpoint that cannot be read.
func (s *checkpointDir) size(c checkpoint) uint64 {
	file, err := s.fs.Open(s.path(c))
	if err != nil {
		return 0
	}
	defer file.Close()
	size, _ := file.Size()
	return uint64(size)
}

// mostRedundant picks the image, other than the newest, whose loss opens
// the smallest gap. Dropping those keeps the rest evenly spread.
func mostRedundant(images []checkpoint) int {
	best, smallest, before := 0, uint64(math.MaxUint64), uint64(0)
	for i := range len(images) - 1 {
		if gap := images[i+1].through - before; gap < smallest {
			best, smallest = i, gap
		}
		before = images[i].through
	}
	return best
}
