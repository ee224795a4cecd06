package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestKafkaATopicWithSmallMessagesTakesAnImportAndAnErasure(t *testing.T) {
	t.Parallel()
	topic := brokertest.Start(t).Create(t, 1, map[string]string{"cleanup.policy": "compact", "max.compaction.lag.ms": "60000", "max.message.bytes": "4194304"})
	local, s := open(t), open(t, logIn(topic.Address()))
	var batch []event.Event
	for range 7 {
		batch = append(batch, event.Event{Type: "filed", EntityID: "e", Payload: fmt.Appendf(nil, `{"scan":%q}`, strings.Repeat("x", 1<<20))})
	}
	local.Add(batch...)
	_, err := s.Append(t.Context(), "", batch...)
	featuretest.FailsWith(t, err, runtime.ErrTooLarge, "limit of 4194304 bytes")
	if got := must(s.Import(t.Context(), runtime.ImportRequest{Events: local.admitted("")}))(t); got.Appended != 7 || got.LastOffset != 7 {
		t.Fatalf("imported %+v", got)
	}
	must(s.Forget(t.Context(), runtime.ForgetRequest{EntityID: "e"}))(t)
	if left := s.admitted(""); len(left) != 0 {
		t.Fatalf("%d events are left", len(left))
	}
}
