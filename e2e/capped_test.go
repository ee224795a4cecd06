package e2e_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	kafkago "github.com/segmentio/kafka-go"

	"github.com/memrt/memrt/runtime"
)

func TestKafkaCommandsCutTheirBatchesToFitTheTopic(t *testing.T) {
	t.Parallel()
	address, topic := os.Getenv("MEMRT_TEST_KAFKA"), "capped-"+rand.Text()
	if address == "" {
		address = fakeBroker(t).front.Addr().String()
	}
	created, err := (&kafkago.Client{Addr: kafkago.TCP(address)}).CreateTopics(t.Context(), &kafkago.CreateTopicsRequest{Topics: []kafkago.TopicConfig{{
		Topic: topic, NumPartitions: 1, ReplicationFactor: 1, ConfigEntries: []kafkago.ConfigEntry{
			{ConfigName: "cleanup.policy", ConfigValue: "compact"}, {ConfigName: "max.compaction.lag.ms", ConfigValue: "60000"},
			{ConfigName: "max.message.bytes", ConfigValue: "4194304"},
		},
	}}})
	must(t, err)
	must(t, created.Errors[topic])
	write := func(mebibytes ...int) string {
		var lines []byte
		for _, size := range mebibytes {
			lines = fmt.Appendf(lines, `{"event_type":"filed","entity_id":"e","payload":{"scan":%q}}`+"\n", strings.Repeat("x", size<<20))
		}
		name := filepath.Join(t.TempDir(), "events.jsonl")
		must(t, os.WriteFile(name, lines, 0o600))
		return name
	}
	local, cache, log := t.TempDir(), t.TempDir(), "kafka://"+address+"/"+topic
	memrt[runtime.Appended](t, "append", write(2, 2, 1), "--data", local)
	memrt[any](t, "copy", "--data", local, "--to", log)
	d := serve(t, cache, "--log", log)
	if got := memrt[runtime.Appended](t, "append", write(2, 2, 1), "--data", cache); got.Appended != 3 || got.LastOffset != 6 {
		t.Fatalf("appended %+v", got)
	}
	printed, err := command(t, "append", write(0, 5, 0), "--data", cache).CombinedOutput()
	if text := string(printed); err == nil || !strings.Contains(text, "line 2") || !strings.Contains(text, "the limit is 4194304") {
		t.Fatalf("an event past the limit gave %v: %s", err, printed)
	}
	t.Logf("%s", printed)
	if head := memrt[runtime.Status](t, "status", "--data", cache).Offset; head != 7 {
		t.Fatalf("the log ends at offset %d", head)
	}
	d.stop(t)
}
