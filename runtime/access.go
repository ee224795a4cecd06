package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
)

const (
	accessFormat = 1

	typeTokenCreated = "memrt.token.created" //nolint:gosec // An event type.
	typeTokenRevoked = "memrt.token.revoked" //nolint:gosec // An event type.
	typeLimitsSet    = "memrt.limits.set"
)

// accessRecord is the payload of those events.
type accessRecord struct {
	Format int `json:"format"`
	// By is the writer that made the change. It is empty for the owner.
	By    string `json:"by,omitempty"`
	Token *Token `json:"token,omitempty"`
	// Hash is the SHA-256 of a token's secret, in hex.
	Hash string `json:"sha256,omitempty"`
	// Cascade has a revocation end the tokens that descend from that one too.
	Cascade bool          `json:"cascade,omitempty"`
	Limits  *TenantLimits `json:"limits,omitempty"`
}

// accessState is the tokens and limits in force. It does not wait for the admin
// turn, so that no install can hold up a revocation.
type accessState struct {
	mu     sync.RWMutex
	offset uint64
	// tokens holds every token ever made, by its hash.
	tokens map[string]*issued
	// writers holds the same, by [Token.Writer].
	writers map[string]*issued
	limits  map[string]*limited
	// resized holds the tenants whose projections run under an old memory limit.
	resized []string
	// open ends when the first token is made.
	open context.Context
	lock context.CancelCauseFunc
}

// issued is a token with the lifetime that its calls run under.
type issued struct {
	Token
	life   context.Context
	revoke context.CancelCauseFunc
	// made holds the tokens that it made, and cascaded means that they ended with it.
	made     []*issued
	cascaded bool
}

// end revokes a token and, with cascade, all that descend from it.
func (t *issued) end(at time.Time, cascade bool) {
	for queue := []*issued{t}; len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if t.RevokedAt.IsZero() {
			t.RevokedAt = at
			t.revoke(fail(ErrUnauthenticated, "the token was revoked: ask an admin for another"))
		}
		if cascade && !t.cascaded {
			t.cascaded, queue = true, append(queue, t.made...)
		}
	}
}

// issue adds a token. One whose maker had been revoked, as on a daemon that had
// yet to hear of that, is revoked from the start.
func (a *accessState) issue(e *event.Event, r *accessRecord) {
	t := &issued{Token: *r.Token}
	t.CreatedAt, t.CreatedBy = e.RecordedAt, r.By
	t.life, t.revoke = context.WithCancelCause(context.Background())
	if maker := a.writers[r.By]; maker != nil {
		if maker.made = append(maker.made, t); !maker.RevokedAt.IsZero() {
			t.end(e.RecordedAt, true)
		}
	}
	a.tokens[r.Hash], a.writers[t.Writer()] = t, t
}

// refreshAccess folds what the system tenant has gained of tokens and limits.
// It may be called at any time.
func (s *Store) refreshAccess(ctx context.Context) error {
	a := &s.access
	a.mu.Lock()
	if a.tokens == nil {
		a.tokens, a.writers, a.limits = map[string]*issued{}, map[string]*issued{}, map[string]*limited{}
		a.open, a.lock = context.WithCancelCause(context.Background())
	}
	filter := log.Filter{After: a.offset, Types: []string{"memrt.token.*", "memrt.limits.*"}}
	a.mu.Unlock()

	defer s.applyMemoryLimits()
	for e, err := range s.log.Read(ctx, log.SystemTenant, filter) {
		if err != nil {
			return err
		}
		var r accessRecord
		if err := json.Unmarshal(e.Payload, &r); err != nil || r.Format != accessFormat || !a.fold(&e, &r) {
			return fmt.Errorf("the log's %s at offset %d is in a format that this memrt does not know: upgrade memrt", e.Type, e.Offset)
		}
	}
	return nil
}

func (a *accessState) fold(e *event.Event, r *accessRecord) (known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case e.Offset <= a.offset:
		return true // Another refresh got there first.
	case e.Type == typeTokenCreated && r.Token != nil:
		if a.tokens[r.Hash] == nil { // A copy, as from a restore, must not undo a revocation.
			a.issue(e, r)
		}
		a.lock(errNoToken)
	case e.Type == typeTokenRevoked:
		if t := a.tokens[r.Hash]; t != nil {
			t.end(e.RecordedAt, r.Cascade)
		}
	case e.Type == typeLimitsSet && r.Limits != nil:
		if old := a.limits[r.Limits.Tenant]; cmp.Or(old, new(limited)).PluginMemoryBytes != r.Limits.PluginMemoryBytes {
			a.resized = append(a.resized, r.Limits.Tenant)
		}
		a.limits[r.Limits.Tenant] = newLimited(r.Limits.Limits)
	default:
		return false
	}
	a.offset = e.Offset
	return true
}

// recordAccess appends a change, and has it in force when it returns.
func (s *Store) recordAccess(ctx context.Context, eventType, entity string, r accessRecord) error {
	r.Format, r.By = accessFormat, callerOf(ctx).Name
	payload, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	// A change that reached the log must be folded, though its caller has gone.
	ctx = context.WithoutCancel(ctx)
	e := event.Event{ID: event.NewID(), Type: eventType, EntityID: entity, Payload: payload}
	if _, err := s.log.Append(ctx, log.SystemTenant, []event.Event{e}); err != nil {
		return err
	}
	defer s.keepRevocation(e)
	s.options.Logger.Info("access has changed", "event", eventType, "entity", entity, "by", cmp.Or(r.By, "the owner"))
	if err := s.refreshAccess(ctx); err != nil {
		return err
	}
	return s.log.Sync(ctx)
}
