package segment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/internal/log"
)

const progressStepBytes = 1 << 20

// A verification is one run of Verify.
type verification struct {
	log      *Log
	report   log.Report
	progress func(doneBytes int64)
	// heads holds the offset of each tenant's last event checked.
	heads map[string]uint64
}

// A segmentSnapshot is what the log believed of a segment when Verify began.
type segmentSnapshot struct {
	// segment is a copy, and is opened anew: the log's own handle would go on
	// reading a file that has been removed or replaced.
	segment  segment
	sections map[string]section
}

// Verify implements [log.Log]. It reports the first problem of each file.
func (l *Log) Verify(ctx context.Context, progress func(doneBytes, totalBytes int64)) (log.Report, error) {
	if err := l.ready(ctx); err != nil {
		return log.Report{}, err
	}
	l.purgeMu.Lock()
	defer l.purgeMu.Unlock()
	snapshots, totalBytes := l.snapshotSegments()
	v := &verification{log: l, heads: map[string]uint64{}, progress: func(doneBytes int64) {
		if progress != nil {
			progress(doneBytes, totalBytes)
		}
	}}
	if err := v.note(v.checkManifest()); err != nil {
		return log.Report{}, err
	}
	v.checkHeads()
	for i := range snapshots {
		if err := v.note(v.checkSegment(ctx, &snapshots[i])); err != nil {
			return log.Report{}, err
		}
		v.report.Bytes += snapshots[i].segment.sizeBytes
		v.progress(v.report.Bytes)
	}
	return v.report, nil
}

func (l *Log) snapshotSegments() (snapshots []segmentSnapshot, totalBytes int64) {
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	for _, s := range l.segments {
		snapshots = append(snapshots, segmentSnapshot{*s, l.index.sectionsIn(s)})
		totalBytes += s.sizeBytes
	}
	return snapshots, totalBytes
}

func (v *verification) head(tenant string) uint64 { return v.heads[tenant] }

// note counts a file and puts its damage in the report. Other errors pass.
func (v *verification) note(err error) error {
	v.report.Files++
	if errors.Is(err, log.ErrDamaged) {
		v.report.Problems = append(v.report.Problems, err.Error())
		return nil
	}
	return err
}

func (v *verification) checkManifest() error {
	m, err := v.log.readManifest()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &damage{v.log.manifestPath(), 0, "the file is missing"}
	case err == nil && m.identity != v.log.identity:
		return &damage{v.log.manifestPath(), preambleBytes, "the manifest is that of another log"}
	}
	return err
}

func (v *verification) checkHeads() {
	_, err := v.log.readHeads()
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	v.report.Files++
	if err != nil {
		v.report.Problems = append(v.report.Problems,
			fmt.Sprintf("%s cannot be read; no event is lost, so delete it, and it is written again", v.log.headsPath()))
	}
}

func (v *verification) checkSegment(ctx context.Context, snapshot *segmentSnapshot) error {
	s := &snapshot.segment
	if err := s.open(v.log.options.FS); err != nil {
		return err
	}
	defer s.file.Close()
	if _, err := s.check(v.log.identity.id, s.sizeBytes); err != nil {
		return err
	}
	var scanned index
	sc := &scanner{segment: s, keys: &v.log.identity, at: segmentHeaderBytes, limit: s.sizeBytes, head: v.head}
	err := sc.run(func(f frame) error {
		scanned.addFrame(s, f)
		v.heads[f.tenant] = f.entries[len(f.entries)-1].offset
		v.report.Events += uint64(len(f.entries))
		if f.at/progressStepBytes != f.end/progressStepBytes {
			v.progress(v.report.Bytes + f.end)
		}
		return v.log.ready(ctx)
	})
	if err != nil {
		return err
	}
	if sc.at < s.sizeBytes {
		return sc.badFrame()
	}
	v.checkIndex(snapshot, scanned.sectionsIn(s))
	return nil
}

// checkIndex compares the rows in use with those that the segment gives, and
// checks the index file.
func (v *verification) checkIndex(snapshot *segmentSnapshot, scanned map[string]section) {
	s := &snapshot.segment
	_, err := v.log.readIndex(s, 1<<32) // The writer may have saved a longer one by now.
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	} else {
		v.report.Files++
	}
	if !maps.EqualFunc(snapshot.sections, scanned, sameRows) {
		err = errStaleIndex
	}
	if err != nil {
		v.report.Problems = append(v.report.Problems,
			fmt.Sprintf("%s: %v; it is only a cache, so delete it and restart memrt", s.indexPath(), err))
	}
}

func sameRows(a, b section) bool {
	return bytes.Equal(a.data, b.data) && slices.Equal(a.types, b.types) && a.recordedAt.Equal(b.recordedAt)
}
