package sources

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/source"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// byHand returns a source's merger, whose rounds the test runs.
func byHand(t *testing.T, b *featuretest.Base, topic *broker.Client, eventType string) *merger {
	options := SourceOptions{Name: "in", Address: topic.Address(), Mapping: url.Values{"type": {eventType}}}
	s := featuretest.Must(New(t.Context(), Config{Log: b.Log, Ingest: b.Ingest, Eraser: b.Eraser, Background: b.Background}, []SourceOptions{options}))(t)
	t.Cleanup(s.followers[0].client.Close)
	return s.mergers[0]
}

// catchUp runs rounds until one leaves nothing to do.
func (m *merger) catchUp(t *testing.T) {
	t.Helper()
	brokertest.Eventually(t, func() error {
		began := time.Now()
		m.round(t.Context())
		if v := m.followers[0].view.Load(); v.currentAt.Before(began) {
			return fmt.Errorf("the source is still at %+v", v)
		}
		return nil
	})
}

func tick(key string) broker.Record { return broker.Record{Key: []byte(key), Value: []byte("{}")} }

func TestABusySourceSavesItsPositionsAboutHourly(t *testing.T) {
	t.Parallel()
	b, topic := featuretest.New(t, storage.Config{}), brokertest.Start(t).Create(t, 1, nil)
	m := byHand(t, b, topic, "tick")
	f := m.followers[0]
	const hours, step = 8, 10 * time.Minute
	for range hours * time.Hour / step {
		featuretest.Must(topic.Produce(t.Context(), 0, []broker.Record{tick("k")}))(t)
		f.savedAt = f.savedAt.Add(-step)
		m.catchUp(t)
	}
	if entries := featuretest.Must(b.Log.CountTypes(t.Context(), log.SystemTenant, source.TypeEntry))(t); entries < hours || entries > hours+6 {
		t.Errorf("%d hours of records left %d entries", hours, entries)
	}
}

func TestWhatIsForgottenDuringASourcesRereadStaysOut(t *testing.T) {
	t.Parallel()
	b, topic, ctx := featuretest.New(t, storage.Config{}), brokertest.Start(t).Create(t, 1, nil), t.Context()
	featuretest.Must(topic.Produce(ctx, 0, []broker.Record{tick("old copy"), tick("new copy"), tick("kept")}))(t)
	byHand(t, b, topic, "wrong").catchUp(t)

	m := byHand(t, b, topic, "right")
	f := m.followers[0]
	featuretest.Must(m.service.RereadSource(ctx, RereadRequest{Source: "in"}))(t)
	turns := []*turn{{sourceFollower: f, following: true}}
	brokertest.Eventually(t, func() error {
		turns[0].err = nil
		turns[0].survey(ctx)
		return turns[0].err
	})
	m.prepare(ctx, turns)
	m.admit(ctx, turns)
	for entity, eventType := range map[string]string{"old copy": "wrong", "new copy": "right"} {
		one := erasure.Selection{Events: b.Log.Read(ctx, event.DefaultTenant, log.Filter{EntityID: entity, Types: []string{eventType}})}
		request := eraser.Request{Tenant: event.DefaultTenant, Cause: "event", Selections: []erasure.Selection{one}, Planned: func(*erasure.Plan) error { return nil }}
		if forgotten := featuretest.Must(b.Eraser.Erase(ctx, request))(t); forgotten.Events != 1 {
			t.Fatalf("got %+v", forgotten)
		}
	}
	// A crash just after the erasure has it made again.
	if err := f.eraseReplaced(ctx, f.presentReading()); err != nil {
		t.Fatal(err)
	}
	byHand(t, b, topic, "right").catchUp(t)
	if left := featuretest.Must(b.Reads.Events(ctx, reads.EventsRequest{}))(t).Events; len(left) != 1 || left[0].EntityID != "kept" || left[0].Type != "right" {
		t.Errorf("got %+v", left)
	}
}

func TestASourcesPageKeepsToItsShareOfALargeBatch(t *testing.T) {
	t.Parallel()
	topic := brokertest.Start(t).Create(t, 1, nil)
	const records, pageBytes = 500, 64 << 10
	featuretest.Must(topic.Produce(t.Context(), 0, slices.Repeat([]broker.Record{{Value: bytes.Repeat([]byte("x"), 1000)}}, records)))(t)
	for next, reader := int64(0), (sourceTopic{client: topic}); next < records; {
		page := featuretest.Must(reader.fetchPage(t.Context(), 0, next, pageBytes))(t)
		if len(page.records) == 0 || 1000*len(page.records) > pageBytes || page.records[0].Offset != next || page.next != next+int64(len(page.records)) {
			t.Fatalf("the page from %d has %d records, and ends at %d", next, len(page.records), page.next)
		}
		next = page.next
	}
}
