package extract

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/users"
)

// ExtractionStatus says how far a model has read the messages of a user, or of all a tenant's users, for facts.
type ExtractionStatus struct {
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
	// Pending counts the messages that wait for the model, and Skipped those that it could not read.
	Pending uint64 `json:"pending"`
	Skipped uint64 `json:"skipped"`
}

// Status returns nil if no extractor is configured.
func (s *Service) Status(ctx context.Context, name string) (*ExtractionStatus, error) {
	if s.Extractor == nil {
		return nil, nil
	}
	open, err := s.progressIn(ctx, name)
	if err != nil {
		return nil, err
	}
	status := new(ExtractionStatus)
	var example string
	_, trouble := s.model.state()
	for _, name := range slices.Sorted(maps.Keys(open)) {
		sp, p := space{s.Log, name}, open[name]
		pending, skipped, err := sp.count(ctx)
		if err == nil && skipped > 0 && example == "" {
			example, err = sp.describeSkipped(ctx, &p)
		}
		if err != nil { // One space that cannot be read leaves the others to tell of.
			pending, p.trouble = max(pending, 1), err
		}
		if trouble == nil && pending > 0 {
			trouble = p.trouble
		}
		status.Pending, status.Skipped = status.Pending+pending, status.Skipped+skipped
	}
	switch {
	case status.Pending > 0 && trouble != nil:
		status.Reason = access.WithCause(ctx, messagesAre(status.Pending)+" not read for facts", trouble) + "; `memrt sync` tries again"
	case status.Pending > 0:
		status.Reason = messagesAre(status.Pending) + " not read for facts yet; `memrt sync` waits for that"
	}
	if status.Skipped > 0 {
		status.Reason = health.Join(status.Reason, fmt.Sprintf("%s skipped by the extractor, such as %s; `memrt sync` tries again", messagesAre(status.Skipped), example))
	}
	status.Status = health.Of(true, status.Reason)
	return status, ctx.Err()
}

// progressIn returns the spaces under a name that may have something to tell. A store that
// follows its log knows which those are, so its idle spaces are not read.
func (s *Service) progressIn(ctx context.Context, name string) (map[string]progress, error) {
	open := map[string]progress{}
	if s.Background.Lazy || users.IsSpace(name) {
		spaces, err := s.spacesOf(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, space := range spaces {
			open[space] = progress{}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for space, b := range s.backlogs {
		if isIn(space, name) {
			open[space] = b.progress
		}
	}
	return open, nil
}

func (sp space) count(ctx context.Context) (pending, skipped uint64, _ error) {
	through, err := sp.through(ctx)
	if err == nil {
		pending, err = length(sp.unread(ctx, through))
	}
	if err == nil {
		skipped, err = length(sp.skipped(ctx, 0))
	}
	return pending, skipped, err
}

func length(events iter.Seq2[event.Event, error]) (count uint64, _ error) {
	for _, err := range events {
		if err != nil {
			return count, err
		}
		count++
	}
	return count, nil
}

// describeSkipped names a skipped message, and says why if this process has tried it.
func (sp space) describeSkipped(ctx context.Context, p *progress) (string, error) {
	record, err := users.ReadRecord(ctx, sp.log, sp.name)
	if err != nil {
		return "", err
	}
	var described string
	for message, err := range sp.skipped(ctx, 0) {
		if err != nil {
			return "", err
		}
		described = fmt.Sprintf("%.200q of the user %.200q", message.ID, record.ID)
		if message.Offset == p.failedOffset && p.failure != nil {
			return access.WithCause(ctx, described, p.failure), nil
		}
	}
	return described, nil
}

func messagesAre(count uint64) string {
	if count == 1 {
		return "1 message is"
	}
	return fmt.Sprintf("%d messages are", count)
}

// IsDown reports whether the extractor has stopped answering.
func (s *Service) IsDown() bool {
	if s.Extractor == nil {
		return false
	}
	_, outage := s.model.state()
	return outage != nil
}
