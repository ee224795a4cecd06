package access

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
)

const recordFormat = 1

// The events of the system tenant that tokens and limits are kept as.
const (
	TypeTokenCreated = "memrt.token.created" //nolint:gosec // An event type.
	TypeTokenRevoked = "memrt.token.revoked" //nolint:gosec // An event type.
	typeLimitsSet    = "memrt.limits.set"
)

// record is the payload of those events.
type record struct {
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

// state is the fold of those events.
type state struct {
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
			t.revoke(fault.New(ErrUnauthenticated, "the token was revoked: ask an admin for another"))
		}
		if cascade && !t.cascaded {
			t.cascaded, queue = true, append(queue, t.made...)
		}
	}
}

// issue adds a token. One whose maker had been revoked, as on a daemon that had
// yet to hear of that, is revoked from the start.
func (a *state) issue(e *event.Event, r *record) {
	t := &issued{Token: *r.Token}
	t.CreatedAt, t.CreatedBy = e.RecordedAt, r.By
	t.life, t.revoke = context.WithCancelCause(context.Background())
	if maker := a.writers[r.By]; maker != nil {
		maker.made = append(maker.made, t)
		if !maker.RevokedAt.IsZero() {
			t.end(e.RecordedAt, true)
		}
	}
	a.tokens[r.Hash], a.writers[t.Writer()] = t, t
}

// Refresh folds what the system tenant has gained of tokens and limits.
// It may be called at any time.
func (s *Service) Refresh(ctx context.Context) error {
	a := &s.state
	a.mu.RLock()
	filter := log.Filter{After: a.offset, Types: []string{"memrt.token.*", "memrt.limits.*"}}
	a.mu.RUnlock()

	defer s.tellOfPluginLimits()
	for e, err := range s.Log.Read(ctx, log.SystemTenant, filter) {
		if err != nil {
			return err
		}
		var r record
		if log.Decode(&e, &r, recordFormat) != nil || !a.fold(&e, &r) {
			return log.UnknownFormat(&e)
		}
	}
	return nil
}

func (a *state) fold(e *event.Event, r *record) (known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case e.Offset <= a.offset:
		return true // Another refresh got there first.
	case e.Type == TypeTokenCreated && r.Token != nil:
		if a.tokens[r.Hash] == nil { // A copy, as from a restore, must not undo a revocation.
			a.issue(e, r)
		}
		a.lock(errNoToken)
	case e.Type == TypeTokenRevoked:
		if t := a.tokens[r.Hash]; t != nil {
			t.end(e.RecordedAt, r.Cascade)
		}
	case e.Type == typeLimitsSet && r.Limits != nil:
		old := cmp.Or(a.limits[r.Limits.Tenant], new(limited))
		if old.PluginMemoryBytes != r.Limits.PluginMemoryBytes || old.TableBytes != r.Limits.TableBytes {
			a.resized = append(a.resized, r.Limits.Tenant)
		}
		a.limits[r.Limits.Tenant] = newLimited(r.Limits.Limits)
	default:
		return false
	}
	a.offset = e.Offset
	return true
}

// record appends a change, and has it in force when it returns.
func (s *Service) record(ctx context.Context, eventType, entity string, r record) error {
	r.Format, r.By = recordFormat, CallerOf(ctx).Name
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
	if _, err := s.Log.Append(ctx, log.SystemTenant, []event.Event{e}); err != nil {
		return err
	}
	defer s.keepRevocation(e)
	s.Logger.Info("access has changed", "event", eventType, "entity", entity, "by", cmp.Or(r.By, "the owner"))
	if err := s.Refresh(ctx); err != nil {
		return err
	}
	return s.Log.Sync(ctx)
}
