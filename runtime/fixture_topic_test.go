package runtime_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/kafka"
)

var topicFixtureFile = flag.String("make-topic-fixture", "", "a new file that TestMakeTopicFixture is to write")

// topicFixture is a log in Kafka, of one partition, whose daemon followed a source.
type topicFixture struct {
	// Source and SourceID are the source topic's, which every broker names anew.
	Source   string            `json:"source"`
	SourceID string            `json:"source_id"`
	Settings map[string]string `json:"settings"`
	Records  []fixtureRecord   `json:"records"`
	Answers  json.RawMessage   `json:"answers"`
}

type fixtureRecord struct {
	Time   time.Time `json:"time"`
	Key    string    `json:"key"`
	Header string    `json:"header"`
	Clock  string    `json:"clock,omitempty"`
	// Value is empty in a tombstone.
	Value string `json:"value"`
}

func fixtureFeed(t *testing.T) *feed {
	b := brokertest.StartFake(t)
	f := &feed{b.Create(t, 1, nil), t, b}
	f.put(0, `{"n":0}`, "not JSON", `{"n":1}`)
	return f
}

func (s *store) topicAnswers() map[string]any {
	t, ctx := s.t, s.t.Context()
	next := s.syncSource().Partitions[0].Next
	receipts := must(s.Receipts(ctx, ""))(t)
	for i := range receipts.Receipts {
		receipts.Receipts[i].Broker = nil // It changes as the broker compacts.
	}
	return map[string]any{
		"next":     next,
		"events":   s.exported(runtime.ExportRequest{}),
		"letters":  must(s.SourceDeadLetters(ctx, allLetters))(t),
		"receipts": receipts,
		"users":    must(s.Users(ctx, runtime.UsersRequest{}))(t).Users,
	}
}

func TestMakeTopicFixture(t *testing.T) {
	if *topicFixtureFile == "" {
		t.Skip("docs/internals/testing.md says how to make the fixture of a new format")
	}
	f := fixtureFeed(t)
	address := f.broker.Topic(t)
	s := open(t, logIn(address), f.follow("type=tick"))
	s.syncSource()
	must(s.RereadSource(t.Context(), runtime.RereadRequest{Source: "in"}))(t)
	s.syncSource()
	must(s.Append(t.Context(), "", leaseEvent()))(t)
	must(s.AddMemories(t.Context(), keyedCall))(t)
	s.speaker("erased").says("I live in Lima.")
	must(s.DeleteMemories(t.Context(), runtime.DeleteMemoriesRequest{UserID: "erased"}))(t)
	for range 2 {
		s.Say("kitten", "The kitten sleeps by the stove.")
	}
	s.Say("forgotten", "The stove is cold.")
	stale := event.Event{Type: "noted", EntityID: "chat:kitten", ExpectedOffset: new(uint64(0))}
	if _, err := s.Append(t.Context(), "", event.Event{Type: "noted", EntityID: "refused"}, stale); !errors.Is(err, runtime.ErrConflict) {
		t.Fatalf("a stale write gave %v", err)
	}
	must(s.Forget(t.Context(), runtime.ForgetRequest{EntityID: "refused"}))(t)
	s.forget(runtime.ForgetRequest{IDs: []string{"forgotten"}})
	client := brokertest.Client(t, address)
	brokertest.Eventually(t, func() error {
		if !slices.ContainsFunc(brokertest.ReadAll(t, client, 0), func(r broker.Record) bool { return r.Value == nil }) {
			return errors.New("there is no tombstone yet")
		}
		return nil
	})

	made := topicFixture{Source: f.Address().Topic, SourceID: s.syncSource().TopicID, Answers: must(json.Marshal(s.topicAnswers()))(t)}
	s.close()
	made.Settings = must(client.Settings(t.Context()))(t)
	for _, r := range brokertest.ReadAll(t, client, 0) {
		made.Records = append(made.Records, fixtureRecord{r.Time, string(r.Key), string(r.Header("memrt")), string(r.Header("memrt-clock")), string(r.Value)})
	}
	file := must(os.OpenFile(*topicFixtureFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600))(t)
	_, err := file.Write(append(must(json.MarshalIndent(made, "", " "))(t), '\n'))
	must(0, errors.Join(err, file.Close()))(t)
}

// If this fails, mend the code. A fixture is what users have on their brokers.
func TestEveryTopicFormatStillOpens(t *testing.T) {
	t.Parallel()
	paths := must(filepath.Glob("testdata/topic*.json"))(t)
	if len(paths) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			f, text := fixtureFeed(t), must(os.ReadFile(path))(t)
			var old topicFixture
			must(0, json.Unmarshal(text, &old))(t)
			renamed := strings.NewReplacer(old.Source, f.Address().Topic, old.SourceID, must(f.Identify(t.Context()))(t).ID)
			must(0, json.Unmarshal([]byte(renamed.Replace(string(text))), &old))(t)

			s := open(t, logIn(old.produce(t, f.broker)), f.follow("type=tick"))
			wantAtLeast(t, "answers", exactJSON(t, must(json.Marshal(s.topicAnswers()))(t)), exactJSON(t, old.Answers))
			s.Say("new", "The topic still takes writes.")
		})
	}
}

func (f *topicFixture) produce(t *testing.T, b *brokertest.Broker) kafka.Address {
	records := make([]broker.Record, len(f.Records))
	for i, r := range f.Records {
		records[i] = broker.Record{Time: r.Time, Key: []byte(r.Key), Headers: []broker.Header{{Key: "memrt", Value: []byte(r.Header)}}}
		if r.Clock != "" {
			records[i].Headers = append(records[i].Headers, broker.Header{Key: "memrt-clock", Value: []byte(r.Clock)})
		}
		if r.Value != "" {
			records[i].Value = []byte(r.Value)
		}
	}
	client := b.Create(t, 1, f.Settings)
	must(client.Produce(t.Context(), 0, records))(t)
	return client.Address()
}
