package status

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/users"
)

// feedInterval is how often a waiting call looks for news. Looking costs the features
// nothing while nobody waits, which telling of each step would not.
const feedInterval = 250 * time.Millisecond

// feedSpoolWait bounds one look's wait for what hooks have spooled, so that a backlog is not taken for a loss of contact.
const feedSpoolWait = time.Second

// FeedRequest asks whether anything has changed in a tenant.
type FeedRequest struct {
	Tenant string
	// Cursor is that of the last answer, if any.
	Cursor string
	// Wait is how long to hold the answer back while its cursor would be the same.
	Wait time.Duration
}

// Feed tells a reader when what it has read is out of date.
type Feed struct {
	Tenant string `json:"tenant"`
	// Cursor changes with the log, an erasure, a write for a user, an install, and the progress of a projection, a source or a sink.
	Cursor string `json:"cursor"`
	// Erasures changes when the tenant or one of its users has lost events, which changes the past too.
	Erasures string `json:"erasures"`
	// Status is Partial while the log's brokers are out of reach, and Unavailable while an erasure holds the tenant up.
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
}

// Feed waits until a tenant has news for the holder of a cursor. It wakes no projection.
func (s *Service) Feed(ctx context.Context, request FeedRequest) (Feed, error) {
	deadline := time.Now().Add(min(request.Wait, reads.MaxFollowWait))
	for {
		feed, err := s.feed(ctx, cmp.Or(request.Tenant, event.DefaultTenant))
		if err != nil || feed.Cursor != request.Cursor || !time.Now().Before(deadline) {
			return feed, err
		}
		select {
		case <-ctx.Done():
			return Feed{}, ctx.Err()
		case <-time.After(min(feedInterval, time.Until(deadline))):
		}
	}
}

func (s *Service) feed(ctx context.Context, name string) (Feed, error) {
	feed := Feed{Tenant: users.Tenant(name)}
	at, err := s.Reads.Point(ctx, name, timeline.AsOf{}, feedSpoolWait)
	if eraser.IsHeldUp(err) {
		feed.Cursor, feed.Erasures, feed.Status = "held", "unfinished", health.Unavailable
		feed.Reason = access.WithCause(ctx, "an erasure is not finished", err)
		return feed, nil
	} else if err != nil {
		return Feed{}, err
	}
	lastReceipt, err := s.Log.Purge(ctx, name)
	if err != nil {
		return Feed{}, err
	}
	userWrites, userErasures := s.UserNews.of(name)
	feed.Erasures = fmt.Sprintf("%d.%s", lastReceipt, userErasures)
	at.Exact = true // Only the log's own caveat holds for every answer.
	feed.Reason = s.Reads.Caveat(ctx, at)
	feed.Status = health.Of(true, feed.Reason)

	digest := fnv.New64a()
	fmt.Fprintln(digest, at.Offset, userWrites, feed.Erasures, feed.Status)
	err = s.writeProgress(ctx, digest, name)
	feed.Cursor = strconv.FormatUint(digest.Sum64(), 36)
	return feed, err
}

// writeProgress writes all that can change in a status while the log does not.
func (s *Service) writeProgress(ctx context.Context, to io.Writer, tenant string) error {
	glances, err := s.Engine.GlancesAt(ctx, tenant)
	var lines []string
	for _, g := range glances {
		lines = append(lines, fmt.Sprintln(g.Plugin.Name(), g.Compiling, g.Loaded, g.Lag, g.DeadLetters, g.Halted))
	}
	slices.Sort(lines)
	fmt.Fprintln(to, lines)
	for _, p := range s.Setup.Current().Serving(tenant) {
		fmt.Fprintln(to, p.Name(), p.Hash)
	}
	for _, source := range s.Sources.Status(ctx, tenant) {
		fmt.Fprintln(to, source.Status, source.Lag, source.HeldBack, source.DeadLetters)
	}
	for _, sink := range s.Sinks.Status(ctx, tenant) {
		fmt.Fprintln(to, sink.Status, sink.Standby, sink.Lag)
	}
	installing, installErr := s.Plugins.Installing(ctx, tenant)
	fmt.Fprintln(to, installing, s.Vectors.IsTroubled(tenant), s.Extract.IsDown())
	return cmp.Or(err, installErr)
}
