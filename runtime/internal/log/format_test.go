package log

import (
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
)

func TestOnlyAKnownFormatIsDecoded(t *testing.T) {
	for payload, known := range map[string]bool{
		`{"format":1,"name":"a"}`: true, `{"name":"a","format":2}`: true,
		`{"format":3,"name":"a"}`: false, `{"name":"a"}`: false, `{"format":"1","name":"a"}`: false,
		`{"name":"a","inner":{"format":1}}`: false, `{"format":1,"name":7}`: false, `[1]`: false, ``: false,
	} {
		var into struct{ Name string }
		err := Decode(&event.Event{Type: "memrt.test", Offset: 7, Payload: []byte(payload)}, &into, 1, 2)
		if known && (err != nil || into.Name != "a") || !known && (err == nil || !strings.Contains(err.Error(), "memrt.test at offset 7")) {
			t.Errorf("%s gave %+v and %v", payload, into, err)
		}
	}
}
