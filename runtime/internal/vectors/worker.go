package vectors

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/parts"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/embedding"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/provider"
)

// workerStore is the store as one space's worker sees it.
type workerStore struct {
	*Service
	space *Space
}

func (s workerStore) Missing(ctx context.Context, tenant string, model provider.Model, limit int) ([]uint64, uint64, error) {
	if err := s.beginTurn(ctx, tenant); err != nil {
		return nil, 0, err
	}
	at, err := s.Reads.Point(ctx, tenant, timeline.AsOf{}, 0)
	if err != nil {
		return nil, 0, err
	}
	wanted := s.space.wantedOf(tenant)
	all, err := s.worthEmbedding(ctx, at, wanted)
	if err != nil {
		return nil, 0, err
	}
	parts, err := s.Parts(ctx, &all)
	missing, answer := Missing{}, all.Answer
	if i := slices.IndexFunc(parts, func(p Part) bool { return p.Space == s.space }); i >= 0 && err == nil {
		missing, answer, err = parts[i].Missing(ctx, model, limit)
		answer = answer.LimitedBy(all.Answer)
	}
	if err == nil && (answer.Status == health.Unavailable || answer.Lag > 0) {
		err = errors.New(answer.Reason)
	}
	if err == nil && missing.Count == 0 {
		s.space.satisfied(tenant, wanted)
	}
	return missing.Offsets, missing.Count, err
}

func (s workerStore) Owns(tenant string) bool { return s.Background.Owns(tenant) }

func (s workerStore) Source(ctx context.Context, tenant string, offset uint64) (embedding.Source, error) {
	e, err := s.Log.ByOffset(ctx, tenant, offset)
	if err != nil {
		return embedding.Source{}, err
	}
	given := s.Reads.Setup.For(tenant).Texts
	text, err := s.Reads.TextUnder(ctx, tenant, given, &e)
	source := embedding.Source{ID: e.ID, Offset: offset, Text: text, Rule: projection.RuleDigest(given[e.Type])}
	// A speaker's name blurs a short text, and is taken out of questions too. English keeps it, as its stored vectors do.
	if s.space.IsCompanion {
		if label := bind.StringMember(e.Payload, "speaker") + ": "; strings.HasPrefix(text, label) && text != label {
			source.Start = len(label)
		}
	}
	return source, err
}

// again follows the id of an embedding that was erased while its source stayed,
// since a forgotten id is never stored twice.
const again = "+"

// beginTurn notes what had been erased before the embedder read any text.
func (s workerStore) beginTurn(ctx context.Context, tenant string) error {
	lastReceipt, err := s.Log.Purge(ctx, tenant)
	s.space.lastReceipts.Store(tenant, lastReceipt)
	return err
}

func (s workerStore) Has(ctx context.Context, tenant, id string) (bool, error) {
	_, stored, err := s.usableID(ctx, tenant, id)
	return stored, err
}

func (s workerStore) usableID(ctx context.Context, tenant, id string) (usable string, stored bool, err error) {
	for ; ; id += again {
		switch _, err := s.Log.ByID(ctx, tenant, id); {
		case errors.Is(err, log.ErrForgotten):
		case errors.Is(err, fault.ErrNotFound):
			return id, false, nil
		default:
			return id, err == nil, err
		}
	}
}

// Append drops vectors that an erasure has overtaken. Those that are still
// wanted are missing at the next turn.
func (s workerStore) Append(ctx context.Context, tenant string, derived []event.Event) error {
	defer s.Eraser.HoldOff(tenant)()
	lastReceipt, err := s.Log.Purge(ctx, tenant)
	if err != nil {
		return err
	}
	if before, _ := s.space.lastReceipts.Load(tenant); before != lastReceipt {
		return embedding.ErrOvertaken
	}
	if len(derived) == 0 {
		return nil
	}
	for i := 0; i < len(derived) && lastReceipt != 0; i++ {
		if derived[i].ID, _, err = s.usableID(ctx, tenant, derived[i].ID); err != nil {
			return err
		}
	}
	err = parts.Store(derived, func(part []event.Event) error {
		_, err := s.Log.AppendOn(ctx, tenant, lastReceipt, part)
		return err
	})
	if errors.Is(err, storage.ErrOvertaken) {
		return embedding.ErrOvertaken
	} else if err == nil {
		s.Embedded(tenant)
	}
	return err
}
