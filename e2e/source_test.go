package e2e_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/memrt/memrt/runtime"
)

const shopPartitions = 4

// tillTotal is an answer of the plugin in testdata/totals.
type tillTotal struct {
	Sales, Cents int64
	Hash         uint32
}

// shop writes sales to a topic with clients that share no code with memrt's, a
// till to each partition, and keeps the totals of what it has committed.
type shop struct {
	t             *testing.T
	broker, topic string
	random        *mathrand.Rand
	totals        map[string]tillTotal
	sales, junk   uint64
}

// scratchTopic names a topic that is deleted when the test ends.
func scratchTopic(t *testing.T, broker string) string {
	topic := "e2e-" + strings.ToLower(rand.Text()[:12])
	t.Cleanup(func() {
		admin := kafkago.Client{Addr: kafkago.TCP(broker), Timeout: 30 * time.Second}
		_, _ = admin.DeleteTopics(context.Background(), &kafkago.DeleteTopicsRequest{Topics: []string{topic}})
	})
	return topic
}

func newShop(t *testing.T) *shop {
	s := &shop{t: t, broker: os.Getenv("MEMRT_TEST_KAFKA"), random: mathrand.New(mathrand.NewPCG(1, 2)), totals: map[string]tillTotal{}}
	if s.broker == "" {
		t.Skip("needs a real broker and kcat: run make kafka and set MEMRT_TEST_KAFKA")
	}
	s.topic = scratchTopic(t, s.broker)
	admin := kafkago.Client{Addr: kafkago.TCP(s.broker), Timeout: 30 * time.Second}
	created, err := admin.CreateTopics(t.Context(), &kafkago.CreateTopicsRequest{
		Topics: []kafkago.TopicConfig{{Topic: s.topic, NumPartitions: shopPartitions, ReplicationFactor: 1}},
	})
	must(t, err)
	must(t, created.Errors[s.topic])
	return s
}

// ring returns a till's next sales, and counts them if they are to be committed.
func (s *shop) ring(partition, n int, commit bool) (values []string) {
	for range n {
		cents, till := s.random.Int64N(100_000), "till:"+strconv.Itoa(partition)
		values = append(values, fmt.Sprintf(`{"till":%d,"cents":%d}`, partition, cents))
		if t := s.totals[till]; commit {
			s.totals[till] = tillTotal{t.Sales + 1, t.Cents + cents, t.Hash*31 + uint32(cents)}
			s.sales++
		}
	}
	return values
}

func (s *shop) kcat(partition int, values []string, flags ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "kcat", append([]string{
		"-P", "-b", s.broker, "-t", s.topic, "-p", strconv.Itoa(partition), "-X", "max.in.flight=1",
	}, flags...)...)
	cmd.Stdin = strings.NewReader(strings.Join(values, "\n") + "\n")
	printed, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", cmd, err, printed)
	}
	return string(printed)
}

// transact writes to every partition in one transaction, and leaves it open until
// end is called. kcat cannot be told to abort one.
func (s *shop) transact(commit bool) (end func()) {
	client, err := kgo.NewClient(kgo.SeedBrokers(s.broker), kgo.DefaultProduceTopic(s.topic),
		kgo.TransactionalID(rand.Text()), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	must(s.t, err)
	s.t.Cleanup(client.Close)
	var records []*kgo.Record
	for partition := range shopPartitions {
		for _, value := range s.ring(partition, 50, commit) {
			records = append(records, &kgo.Record{Partition: int32(partition), Value: []byte(value)})
		}
	}
	must(s.t, client.BeginTransaction())
	must(s.t, client.ProduceSync(s.t.Context(), records...).FirstErr())
	return func() { must(s.t, client.EndTransaction(s.t.Context(), kgo.TransactionEndTry(commit))) }
}

// trade writes a backlog in one codec, with junk, behind one transaction and before another.
func (s *shop) trade(codec string) {
	end := s.transact(false)
	for partition := range shopPartitions {
		values := append(append(s.ring(partition, 1500, true), "not JSON"), s.ring(partition, 1000, true)...)
		// librdkafka drops a codec that it thinks the broker lacks, and only its trace says so.
		if trace := s.kcat(partition, values, "-z", codec, "-d", "msg"); codec != "none" && !strings.Contains(trace, ", "+codec+")") {
			s.t.Fatalf("kcat did not use %s:\n%s", codec, trace)
		}
		s.junk++
	}
	end()
	s.transact(true)()
}

// admittedSales goes by the last offset, since nothing but the source writes.
func admittedSales(t *testing.T, d *daemon) uint64 {
	page, err := d.Events(t.Context(), runtime.EventsRequest{Limit: 1, Reverse: true})
	must(t, err)
	if page.Count == 0 {
		return 0
	}
	return page.Events[0].Offset
}

func TestKafkaSourceGivesExactTotalsThroughKills(t *testing.T) {
	for _, log := range []string{"local", "kafka"} {
		t.Run(log, func(t *testing.T) {
			t.Parallel()
			s := newShop(t)
			source := fmt.Sprintf("kafka://%s/%s?name=shop&type=sale.made&entity=till:{value.till}", s.broker, s.topic)
			dir, flags, module := t.TempDir(), []string{"--source", source}, filepath.Join(t.TempDir(), "totals.wasm")
			if log == "kafka" {
				flags = append(flags, "--group-timeout", "2s", "--log", fmt.Sprintf("kafka://%s/%s", s.broker, scratchTopic(t, s.broker)))
			}
			plugin, err := filepath.Abs("testdata/totals")
			must(t, err)
			memrt[any](t, "plugin", "build", plugin, "-o", module)
			d := serve(t, dir, flags...)
			memrt[any](t, "plugin", "install", module, "--server", d.url)
			d.kill(t)

			midway := 0
			for _, codec := range []string{"none", "gzip", "snappy", "lz4", "zstd"} {
				before := s.sales
				s.trade(codec)
				if log == "kafka" && codec == "snappy" {
					dir = t.TempDir() // It is only a cache, of positions and dead letters too.
				}
				d = serve(t, dir, flags...)
				seen, goal := uint64(0), before+1+s.random.Uint64N(3000)
				for deadline := time.Now().Add(time.Minute); seen < goal; time.Sleep(time.Millisecond) {
					if seen = admittedSales(t, d); time.Now().After(deadline) {
						t.Fatalf("only %d of %d sales were admitted", seen, s.sales)
					}
				}
				if d.kill(t); seen < s.sales {
					midway++
				}
			}
			if midway == 0 {
				t.Error("no kill came while records were being admitted")
			}
			s.kcat(0, s.ring(0, 10, true), "-X", "transactional.id="+rand.Text())
			s.check(serve(t, dir, flags...))
			if report := memrt[struct{ OK bool }](t, "contract", "test", module, "--source", source, "--records", "200"); !report.OK {
				t.Error("the plugin does not fit its topic")
			}
		})
	}
}

func (s *shop) check(d *daemon) {
	t := s.t
	var status runtime.Status
	// A broker writes a transaction's markers just after it has acknowledged the commit.
	for deadline := time.Now().Add(20 * time.Second); status.Events < s.sales && time.Now().Before(deadline); {
		status = memrt[runtime.Status](t, "sync", "--server", d.url)
	}
	if source := status.Sources[0]; status.Events != s.sales || source.DeadLetters != s.junk || source.Behind {
		t.Errorf("got %d events and %+v, want %d events and %d dead letters", status.Events, source, s.sales, s.junk)
	}
	memrt[any](t, "source", "dismiss", "shop", "--all", "--server", d.url)
	answer, err := d.Query(t.Context(), runtime.QueryRequest{Plugin: "totals", Query: "tills"})
	must(t, err)
	var got map[string]tillTotal
	must(t, json.Unmarshal(answer.Result, &got))
	if answer.Status != runtime.OK || !maps.Equal(got, s.totals) {
		t.Errorf("the totals are %v (%s %s), want %v", got, answer.Status, answer.Reason, s.totals)
	}
	d.stop(t)
}

func TestKafkaSourceReadsHeadersKeysAndTombstonesFromKcat(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.kcat(0, []string{`a|{"n":1}`}, "-K|", "-H", "ce_specversion=1.0", "-H", "ce_type=binary", "-H", "ce_source=/s", "-H", "ce_id=1")
	s.kcat(0, []string{`b|{"specversion":"1.0","type":"structured","source":"/s","id":"2"}`}, "-K|", "-H", "content-type=application/cloudevents+json")
	s.kcat(0, []string{"c|\x00\x00\x00\x00\x01" + `{"event_type":"framed","entity_id":"d","payload":{}}`, "e|"}, "-K|", "-Z")
	tried := memrt[struct{ Records []runtime.SampledRecord }](t, "source", "try", fmt.Sprintf("kafka://%s/%s?tombstone=deleted", s.broker, s.topic))
	var got []string
	for _, r := range tried.Records {
		got = append(got, r.Event.Type+" "+r.Event.EntityID)
	}
	if want := "binary a, structured b, framed d, deleted e"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
