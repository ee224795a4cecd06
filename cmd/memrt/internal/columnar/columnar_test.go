package columnar

import (
	"bytes"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/memrt/memrt/runtime/event"
)

func TestValidityIsAColumnThatMayBeNull(t *testing.T) {
	var file bytes.Buffer
	e := event.Event{Payload: []byte("{}"), ValidFrom: time.Unix(0, 0)}
	if err := Write(&file, func(yield func(event.Event, error) bool) { yield(e, nil) }); err != nil {
		t.Fatal(err)
	}
	rows, err := parquet.Read[row](bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil || len(rows) != 1 || rows[0].ValidFrom == nil || *rows[0].ValidFrom != 0 || rows[0].ValidTo != nil {
		t.Fatalf("got %+v, %v", rows, err)
	}
}
