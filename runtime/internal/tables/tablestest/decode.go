// Package tablestest decodes the files of a store of tables, so that a test can
// search them for what should have been erased.
//
// It is for tests only, and may import pebble and tables.
package tablestest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2/record"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/sstable/colblk"
	pebblefs "github.com/cockroachdb/pebble/v2/vfs"
	"github.com/klauspost/compress/snappy"

	"github.com/memrt/memrt/runtime/internal/tables"
)

// Decode returns all that one file of the store holds, as plain bytes: of an sstable
// every key, value, tombstone and index entry, and of a manifest every record. Other
// files are plain already. A key's zero bytes are as the plugin wrote them.
func Decode(name string, content []byte) ([]byte, error) {
	var plain []byte
	var err error
	switch name := filepath.Base(name); {
	case strings.HasSuffix(name, ".sst"):
		plain, err = decodeTable(content)
	case strings.HasPrefix(name, "MANIFEST-"):
		plain, err = decodeManifest(content)
	default:
		return content, nil
	}
	if err != nil {
		return nil, fmt.Errorf("decoding %s: %w", name, err)
	}
	return slices.Concat(content, plain, bytes.ReplaceAll(plain, []byte{0, 0xff}, []byte{0})), nil
}

// decodeManifest joins the records, which the file cuts at the ends of its blocks.
func decodeManifest(content []byte) (plain []byte, err error) {
	records := record.NewReader(bytes.NewReader(content), 0)
	for {
		next, err := records.Next()
		if err == nil {
			var data []byte
			data, err = io.ReadAll(next)
			plain = append(plain, data...)
		}
		if errors.Is(err, io.EOF) || record.IsInvalidRecord(err) {
			return plain, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func decodeTable(content []byte) (plain []byte, err error) {
	ctx := context.Background()
	readable, err := sstable.NewSimpleReadable(pebblefs.NewMemFile(content))
	if err != nil {
		return nil, err
	}
	comparer := tables.Comparer()
	schema := colblk.DefaultKeySchema(comparer, 16)
	reader, err := sstable.NewReader(ctx, readable, sstable.ReaderOptions{Comparer: comparer, KeySchemas: sstable.MakeKeySchemas(&schema)})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()

	points, err := reader.NewIter(sstable.NoTransforms, nil, nil, sstable.AssertNoBlobHandles)
	if err != nil {
		return nil, err
	}
	for entry := points.First(); entry != nil && err == nil; entry = points.Next() {
		var value []byte
		value, _, err = entry.Value(nil)
		plain = append(append(plain, entry.K.UserKey...), value...)
	}
	if err := errors.Join(err, points.Close()); err != nil {
		return nil, err
	}

	ranges, err := reader.NewRawRangeDelIter(ctx, sstable.NoFragmentTransforms, sstable.NoReadEnv)
	if err != nil {
		return nil, err
	}
	if ranges != nil {
		defer ranges.Close()
		span, err := ranges.First()
		for ; span != nil; span, err = ranges.Next() {
			plain = append(append(plain, span.Start...), span.End...)
		}
		if err != nil {
			return nil, err
		}
	}
	blocks, err := otherBlocks(reader, content)
	return append(plain, blocks...), err
}

// otherBlocks returns the index blocks and the properties, decompressed.
func otherBlocks(reader *sstable.Reader, content []byte) (plain []byte, err error) {
	layout, err := reader.Layout()
	if err != nil {
		return nil, err
	}
	for _, at := range append(layout.Index, layout.TopIndex, layout.Properties) {
		if at.Length == 0 {
			continue
		}
		data := content[at.Offset:][:at.Length]
		// A block's trailer begins with how it is compressed.
		switch compression := content[at.Offset+at.Length]; compression {
		case 0:
		case 1:
			data, err = snappy.Decode(nil, data)
		default:
			err = fmt.Errorf("a block has the unknown compression %d", compression)
		}
		if err != nil {
			return nil, err
		}
		plain = append(plain, data...)
	}
	return plain, nil
}
