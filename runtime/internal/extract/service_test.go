package extract

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/featuretest"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/trust"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/runtime/provider"
)

type counter struct {
	calls atomic.Int64
	err   error
}

func (c *counter) Extract(context.Context, string, string, json.RawMessage) (provider.Extraction, error) {
	c.calls.Add(1)
	return provider.Extraction{Text: `{"facts": []}`}, c.err
}

func TestAnIdleSpaceIsNeitherKeptNorAskedAbout(t *testing.T) {
	const spaces = 200
	base, model := featuretest.New(t, storage.Config{InMemory: true}), new(counter)
	for i := range spaces {
		e := featuretest.Must(event.New("chat", event.MessageRecorded{Speaker: "user", Text: "Thanks"}))(t)
		e.Metadata = []byte(`{"origin":"user"}`)
		featuretest.Must(base.Append(t.Context(), featuretest.Must(users.Space("", fmt.Sprint(i)))(t), e))(t)
	}
	s := New(Config{Log: base.Log, Ingest: base.Ingest, Background: base.Background, Extractor: model})
	s.Start()
	for range 2 {
		featuretest.Check(t, s.Sync(t.Context(), event.DefaultTenant, time.Now().Add(time.Minute)))
		s.mu.Lock()
		if calls := model.calls.Load(); calls != spaces || len(s.backlogs) > 0 {
			t.Errorf("the model had %d calls, and %d spaces are kept", calls, len(s.backlogs))
		}
		s.mu.Unlock()
	}
}

func TestAModelThatStaysDownIsLeftUntilThereIsAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down := &counter{err: errors.New("down")}
		group := background.New(slog.New(slog.DiscardHandler), false)
		m := newModel(down, group)
		group.Go(func() { m.await(group.Closing) })
		for writes := range int64(2) {
			time.Sleep(24 * time.Hour)
			if calls := down.calls.Load(); calls != maxProbes+writes {
				t.Errorf("after %d writes, the model has had %d calls", writes, calls)
			}
			signal(m.wanted)
		}
		group.Stop()
	})
}

type oneFact struct{}

func (oneFact) Extract(context.Context, string, string, json.RawMessage) (provider.Extraction, error) {
	return provider.Extraction{Text: `{"facts": [{"quote": "Oslo", "key": "city", "value": "Oslo"}]}`}, nil
}

func TestFactsThatAStopLeftStandingAreRetractedWithNoModel(t *testing.T) {
	for way, takeUp := range map[string]func(s *Service, space string){
		"a resume": (*Service).Resume,
		"a sync":   func(s *Service, _ string) { featuretest.Check(t, s.Sync(t.Context(), event.DefaultTenant, time.Now())) },
	} {
		base, space := featuretest.New(t, storage.Config{InMemory: true}), featuretest.Must(users.Space("", "ana"))(t)
		config := Config{Log: base.Log, Ingest: base.Ingest, Background: base.Background, Extractor: oneFact{}}
		e := featuretest.Must(event.New("chat", event.MessageRecorded{Speaker: "user", Text: "I live in Oslo"}))(t)
		e.ID, e.Metadata = "message", []byte(`{"origin":"user"}`)
		featuretest.Must(base.Append(t.Context(), space, e))(t)
		reader := New(config)
		reader.Start()
		featuretest.Check(t, reader.Sync(t.Context(), space, time.Now().Add(time.Minute)))
		// This store tells no service of the retraction, as if it had stopped just then.
		featuretest.Must(base.Trust.Retract(t.Context(), trust.RetractRequest{Tenant: space, Supersedes: "message"}))(t)

		config.Extractor = nil
		for range 2 {
			takeUp(New(config), space)
			if events := featuretest.Must(base.Log.Version(t.Context(), space, entity))(t); events != 2 {
				t.Errorf("after %s, the user has %d events, want a fact and its retraction", way, events)
			}
		}
	}
}
