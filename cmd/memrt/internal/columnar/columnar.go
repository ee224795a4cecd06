// Package columnar writes events as Parquet.
//
// It imports runtime/event.
package columnar

import (
	"io"
	"iter"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/memrt/memrt/runtime/event"
)

// groupBytes bounds a row group, which is held in memory until it is written.
const groupBytes = 64 << 20

// row has its times in microseconds, since nanoseconds reach only the years 1678 to 2262.
type row struct {
	TenantID   string `parquet:"tenant_id,dict"`
	Offset     uint64 `parquet:"offset"`
	ID         string `parquet:"id"`
	Type       string `parquet:"event_type,dict"`
	EntityID   string `parquet:"entity_id"`
	Timestamp  int64  `parquet:"timestamp,timestamp(microsecond)"`
	RecordedAt int64  `parquet:"recorded_at,timestamp(microsecond)"`
	Payload    []byte `parquet:"payload,json"`
	Metadata   []byte `parquet:"metadata,json"`
	Standing   string `parquet:"standing,dict"`
	Source     string `parquet:"source,optional,dict"`
	Writer     string `parquet:"writer,optional,dict"`
	Route      string `parquet:"route,optional,dict"`
	ValidFrom  *int64 `parquet:"valid_from,optional,timestamp(microsecond)"`
	ValidTo    *int64 `parquet:"valid_to,optional,timestamp(microsecond)"`
}

// Write writes a file with a row for each event.
func Write(w io.Writer, events iter.Seq2[event.Event, error]) error {
	writer := parquet.NewGenericWriter[row](w, parquet.Compression(&parquet.Zstd), parquet.KeyValueMetadata("memrt_export", "1"))
	sizeBytes := 0
	for e, err := range events {
		if err == nil {
			_, err = writer.Write([]row{newRow(&e)})
		}
		sizeBytes += e.Size()
		if err == nil && sizeBytes > groupBytes {
			sizeBytes, err = 0, writer.Flush()
		}
		if err != nil {
			return err
		}
	}
	return writer.Close()
}

func newRow(e *event.Event) row {
	r := row{
		TenantID: e.TenantID, Offset: e.Offset, ID: e.ID, Type: e.Type, EntityID: e.EntityID,
		Timestamp: e.Timestamp.UnixMicro(), RecordedAt: e.RecordedAt.UnixMicro(), Payload: e.Payload, Metadata: e.Metadata,
		Standing: string(e.Standing()), Source: e.Stamp.Source, Writer: e.Stamp.Writer, Route: e.Stamp.Route,
		ValidFrom: optionalTime(e.ValidFrom), ValidTo: optionalTime(e.ValidTo),
	}
	if len(r.Metadata) == 0 {
		r.Metadata = []byte("{}")
	}
	return r
}

func optionalTime(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	return new(t.UnixMicro())
}
