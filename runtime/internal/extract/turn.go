package extract

import (
	"context"
	"errors"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/redact"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/tokens"
)

const (
	// maxAttempts at a message, while the model reads the probe, have it skipped.
	maxAttempts = 3
	// maxMessageTokens is how much of a message the model is shown.
	maxMessageTokens = 2000
	// maxPlans bounds how often facts are laid out again because another writer came first.
	maxPlans = 10
)

// progress is what one turn in a space leaves for the next, and for status.
type progress struct {
	// attempts counts the failures of the message at failedOffset, and failure is the last.
	attempts     int
	failedOffset uint64
	failure      error
	// trouble is why the last turn could not use the log.
	trouble error
	// retrying means that the skipped messages after retriedThrough are to be tried again.
	retrying       bool
	retriedThrough uint64
	// unfinished means that the last turn left messages unread or skipped.
	unfinished bool
}

// turn reads one message of a space, and reports whether to go on. After trouble with the log
// it does not, since each try could cost a call of the model's: the next write or sync does.
func (s *Service) turn(ctx context.Context, name string, p progress) (_ progress, more bool) {
	if !s.Background.Owns(name) {
		return progress{}, false
	}
	sp := space{s.Log, name}
	message, err := p.next(ctx, sp)
	if err == nil && message.Offset != 0 {
		err = s.read(ctx, sp, &message, &p)
		p.trouble, p.unfinished = err, true
		return p, err == nil
	}
	var skipped event.Event
	if err == nil {
		skipped, err = first(sp.skipped(ctx, 0))
	}
	if _, missing := s.Log.ByOffset(ctx, name, p.failedOffset); missing != nil {
		p.failure = nil // It may quote the message.
	}
	p.trouble, p.unfinished = err, err != nil || skipped.Offset != 0
	return p, false
}

// next returns an empty event if there is nothing to read.
func (p *progress) next(ctx context.Context, sp space) (event.Event, error) {
	if p.retrying {
		if e, err := first(sp.skipped(ctx, p.retriedThrough)); err != nil || e.Offset != 0 {
			return e, err
		}
		p.retrying = false
	}
	through, err := sp.through(ctx)
	if err != nil {
		return event.Event{}, err
	}
	return first(sp.unread(ctx, through))
}

// read makes one attempt at a message. Its error is the log's, and never the model's.
func (s *Service) read(ctx context.Context, sp space, message *event.Event, p *progress) error {
	if endsText(message) {
		if err := s.withdraw(ctx, sp); err != nil {
			return err
		}
	}
	live, err := (&replay.Reader{Log: s.Log, Tenant: sp.name}).IsLive(ctx, message)
	if err != nil {
		return err
	}
	text := tokens.Cut(redact.Text(usersWords(message)), maxMessageTokens)
	if !live || folded(text) == "" {
		return s.store(ctx, sp, message, typeRead, &findings{})
	}
	known, err := readClaims(ctx, sp, message, projectOf(message))
	if err != nil {
		return err
	}
	found, failure := s.model.ask(ctx, text, known.keys())
	if failure == nil {
		s.model.hurry() // If it was down, another worker may still be resting.
		return s.store(ctx, sp, message, typeRead, &found)
	}
	if !s.model.await(ctx) {
		return ctx.Err()
	}
	if p.failedOffset != message.Offset || p.attempts == maxAttempts {
		p.attempts = 0
	}
	p.attempts, p.failedOffset, p.failure = p.attempts+1, message.Offset, failure
	if p.attempts < maxAttempts {
		return nil
	}
	p.retriedThrough = message.Offset
	return s.store(ctx, sp, message, typeSkipped, &findings{})
}

// store appends a message's facts with its mark, unless it has that mark or has been forgotten.
// The eraser refuses the batch if a forget comes between the look and the append.
func (s *Service) store(ctx context.Context, sp space, message *event.Event, markType string, found *findings) error {
	defer s.lock(sp)()
	return s.storePlanned(ctx, sp, func() ([]event.Event, error) { return s.plan(ctx, sp, message, markType, found) })
}

// storePlanned appends what plan returns, and plans again if another writer came first.
func (s *Service) storePlanned(ctx context.Context, sp space, plan func() ([]event.Event, error)) error {
	for plans := 1; ; plans++ {
		head, err := s.Log.Basis(ctx, sp.name)
		if err != nil {
			return err
		}
		batch, err := plan()
		if err != nil || len(batch) == 0 {
			return err
		}
		batch[0].ExpectedOffset = &head // It holds the facts' entity to what was read.
		if last := &batch[len(batch)-1]; last.EntityID == markEntity {
			last.ExpectedOffset = &head // It keeps out another daemon's mark.
		}
		_, err = s.Ingest.Store(ctx, sp.name, batch)
		if _, overtaken := errors.AsType[*event.Error](err); !overtaken || plans == maxPlans {
			return err
		}
	}
}

func (s *Service) plan(ctx context.Context, sp space, message *event.Event, markType string, found *findings) ([]event.Event, error) {
	if _, err := s.Log.ByID(ctx, sp.name, message.ID); errors.Is(err, log.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if marked, err := sp.hasMark(ctx, markType, message.ID); err != nil || marked {
		return nil, err
	}
	through, err := sp.through(ctx)
	if err != nil {
		return nil, err
	}
	known, err := readClaims(ctx, sp, message, projectOf(message))
	if err != nil {
		return nil, err
	}
	batch, err := known.changes(ctx, found)
	if err != nil {
		return nil, err
	}
	return append(batch, newMark(markType, message.ID, max(through, message.Offset), found)), nil
}
