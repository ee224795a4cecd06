package kafka

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/memrt/memrt/internal/parts"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

func capped(limit int) map[string]string {
	return map[string]string{"cleanup.policy": "compact", "max.compaction.lag.ms": "60000", "max.message.bytes": strconv.Itoa(limit)}
}

func sized(id string, sizeBytes int) event.Event {
	e := note(id)
	e.Payload = []byte(`{"text":"` + strings.Repeat("x", sizeBytes) + `"}`)
	return e
}

func TestATopicWithSmallMessagesHasSmallerLimits(t *testing.T) {
	t.Parallel()
	l := open(t, optionsFor(brokertest.Start(t).Create(t, 1, capped(8<<20)).Address()))
	add(t, l, tenant, sized("fits", 8<<20-1024))
	_, err := l.Append(t.Context(), tenant, []event.Event{sized("large", 8<<20-100)})
	wantError(t, err, event.ErrTooLarge, "the limit is 8388608")

	// The envelopes of many small events count too.
	var batch []event.Event
	for n := range event.MaxBatchEvents {
		batch = append(batch, sized(fmt.Sprint(n), 700))
	}
	_, err = l.Append(t.Context(), tenant, batch)
	wantError(t, err, event.ErrTooLarge, "split it")
	wantIDs(t, l, "fits")
	err = parts.Store(append(batch[1:], sized("large", 8<<20-100)), func(part []event.Event) error {
		_, err := l.Append(t.Context(), tenant, part)
		return err
	})
	if refusal, ok := errors.AsType[*event.Error](err); !ok || refusal.Index != len(batch)-1 || must(l.Head(t.Context(), tenant))(t) != uint64(len(batch)) {
		t.Fatalf("in parts: %#v", err)
	}
}

func TestATopicIsCreatedWithinItsClustersCap(t *testing.T) {
	b := brokertest.StartFake(t)
	b.Fake.ControlKey(kmsg.CreateTopics.Int16(), func(r kmsg.Request) (kmsg.Response, error, bool) {
		b.Fake.KeepControl()
		topic, response := r.(*kmsg.CreateTopicsRequest).Topics[0], r.ResponseKind().(*kmsg.CreateTopicsResponse)
		response.Topics = []kmsg.CreateTopicsResponseTopic{{Topic: topic.Topic, ErrorCode: int16(kafkago.PolicyViolation)}}
		return response, nil, slices.ContainsFunc(topic.Configs, func(c kmsg.CreateTopicsRequestTopicConfig) bool {
			return c.Name == "max.message.bytes" && must(strconv.Atoi(*c.Value))(t) > 8<<20
		})
	})
	if got := open(t, optionsFor(b.Topic(t))).MessageBytes(); got != 8<<20 {
		t.Fatalf("the limit is %d", got)
	}
}

func TestTheLargestRecordsFitTheSmallestTopic(t *testing.T) {
	t.Parallel()
	const far = 1 << 40
	client, o := brokertest.Start(t).Create(t, 1, capped(minMessageBytes)), origin{ID: strings.Repeat("i", 26)}
	// A batch of receipts names an event in 69 bytes.
	largest := ruling{
		Void:   slices.Repeat([]int64{far}, maxVoids+event.MaxBatchEvents),
		Erased: slices.Repeat([]erased{{far, far, 4e9, 999_999_999}}, minMessageBytes/69/2),
	}
	value := make([]byte, minMessageBytes/event.MaxBatchEvents-recordBytes)
	for _, records := range [][]broker.Record{
		o.bookkeeping(kindRuling, largest),
		o.records(plainFormat, kindTombstone, newBatchID(), noBasis, make([][]byte, maxTombstones)...),
		o.records(plainFormat, kindEvent, newBatchID(), math.MaxInt64, slices.Repeat([][]byte{value}, event.MaxBatchEvents)...),
	} {
		must(client.Produce(t.Context(), 0, records))(t)
	}
}
