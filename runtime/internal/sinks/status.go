package sinks

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
)

// Sync gives up on a sink that gets no further for so long, and sooner on one that is failing.
const (
	patience            = 20 * time.Second
	patienceWithFailing = 4 * time.Second
	syncPoll            = 2 * time.Millisecond
)

// SinkStatus is the state of one sink.
type SinkStatus struct {
	Topic  string `json:"topic"`
	Tenant string `json:"tenant"`
	Plugin string `json:"plugin"`
	Table  string `json:"table"`
	// Status is Unavailable while nothing can be published. It is Partial while the sink compares
	// its topic with the table, or leaves rows out, or the projection has halted.
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
	// Standby means that another daemon owns the tenant, and it alone knows the rest.
	Standby bool `json:"standby,omitempty"`
	// Offset is how much of the log the topic is known to cover, and Lag counts the events after it.
	Offset uint64 `json:"offset"`
	Lag    uint64 `json:"lag"`
	// SkippedRows counts the rows that are too large for the topic, or break their table's schema.
	SkippedRows int `json:"skipped_rows"`
	// Records counts those that this process has published.
	Records uint64 `json:"records"`
}

// SinkList has every tenant's sinks.
type SinkList struct {
	Sinks []SinkStatus `json:"sinks"`
}

// Sinks describes the sinks that this process was given. It asks no sink's broker.
func (s *Service) Sinks(ctx context.Context) (SinkList, error) {
	statuses := []SinkStatus{}
	for _, one := range s.sinks {
		statuses = append(statuses, one.status(ctx))
	}
	return SinkList{statuses}, nil
}

// Status describes a tenant's sinks.
func (s *Service) Status(ctx context.Context, tenant string) (statuses []SinkStatus) {
	for _, one := range s.sinks {
		if one.table.Tenant == tenant {
			statuses = append(statuses, one.status(ctx))
		}
	}
	return statuses
}

func (s *sink) status(ctx context.Context) SinkStatus {
	p := s.look()
	status := SinkStatus{
		Topic: s.name(), Tenant: s.table.Tenant, Plugin: s.table.Plugin, Table: s.table.Name,
		Status: health.OK, Standby: !s.owned(), Records: p.records,
	}
	if status.Standby {
		return status
	}
	lag, err := s.Log.Count(ctx, s.table.Tenant, p.offset, math.MaxUint64)
	if p.failure == nil {
		p.failure = err
	}
	switch {
	case p.failure != nil:
		status.Reason = access.WithCause(ctx, fmt.Sprintf("the sink %s cannot publish", s.name()), p.failure)
	case p.activity != "":
		status.Reason = fmt.Sprintf("the sink %s %s", s.name(), p.activity)
	case p.warning != "":
		status.Reason = fmt.Sprintf("the sink %s: %s", s.name(), p.warning)
	}
	status.Status, status.Offset, status.Lag, status.SkippedRows = health.Of(p.failure == nil, status.Reason), p.offset, lag, p.skipped
	return status
}

// Sync waits until a tenant's sinks have published all that came before the call.
// A sink that cannot get there is no error: the status says so.
func (s *Service) Sync(ctx context.Context, tenant string, deadline time.Time) error {
	began := time.Now()
	for _, one := range s.sinks {
		if one.table.Tenant != tenant {
			continue
		}
		one.rouse()
		for one.owned() && !one.look().settled(began) && time.Now().Before(deadline) {
			select {
			case <-time.After(syncPoll):
			case <-s.Background.Closing.Done():
				return fault.ErrClosed
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

// settled reports whether a wait that began at some time has nothing more to hope for.
func (p progress) settled(began time.Time) bool {
	still := min(time.Since(began), time.Since(p.movedAt))
	return !p.triedAt.Before(began) || still > patience || p.failure != nil && still > patienceWithFailing
}
