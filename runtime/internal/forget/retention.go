package forget

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	typeRetentionSet = "memrt.retention.set"
	retentionFormat  = 1
	maxRules         = 100
	maxAgeSeconds    = 200 * 365 * 24 * 60 * 60

	// retainEvery is how often a store that stays open looks for expired events.
	retainEvery = time.Minute
	// Expiring old events costs most of a rebuild, so they gather until the first
	// is overdue by a quarter of its age limit, or by longestGrace.
	longestGrace = 24 * time.Hour
)

// RetentionRule erases events once they have been stored for some time.
type RetentionRule struct {
	Tenant string `json:"-"`
	// Type is an event type, or a prefix followed by "*". Route, unless empty,
	// takes only the events that came that way. The two name the rule.
	Type  string `json:"event_type"`
	Route string `json:"route,omitempty"`
	// MaxAgeSeconds counts from recorded_at. Zero removes the rule.
	MaxAgeSeconds uint64 `json:"max_age_seconds"`
	// KeepDerived spares what was shaped or summarised from those events.
	KeepDerived bool `json:"keep_derived,omitempty"`
	// Force sets it in spite of an ErrContract.
	Force bool `json:"-"`
}

// Retention is a tenant's rules. An event expires by the first that it outlives.
type Retention struct {
	Rules []RetentionRule `json:"rules"`
}

// ExpireRequest applies a tenant's rules now.
type ExpireRequest struct {
	Tenant string `json:"-"`
	DryRun bool   `json:"dry_run,omitempty"`
}

// rawToolOutput is the rule that every tenant starts with.
var rawToolOutput = RetentionRule{Type: event.TypeToolObserved, Route: event.RouteHook, MaxAgeSeconds: 30 * 24 * 60 * 60, KeepDerived: true}

type storedRule struct {
	Format int `json:"format"`
	RetentionRule
}

// Retention returns a tenant's rules, which are also those of its users.
func (s *Service) Retention(ctx context.Context, tenant string) (Retention, error) {
	at, err := s.Reads.Point(ctx, users.Tenant(tenant), timeline.AsOf{}, 0)
	if err != nil {
		return Retention{}, err
	}
	return s.rulesAt(ctx, at.Tenant, time.Time{})
}

// rulesAt returns the rules that had been set by a time, or with none, by now.
func (s *Service) rulesAt(ctx context.Context, tenant string, at time.Time) (Retention, error) {
	r := initialRetention()
	for e, err := range s.Log.Read(ctx, tenant, log.Filter{Types: []string{typeRetentionSet}}) {
		if err == nil && (at.IsZero() || !e.RecordedAt.After(at)) {
			err = r.fold(&e)
		}
		if err != nil {
			return Retention{}, err
		}
	}
	return r, nil
}

func initialRetention() Retention { return Retention{Rules: []RetentionRule{rawToolOutput}} }

func (r *Retention) fold(e *event.Event) error {
	var stored storedRule
	if err := log.Decode(e, &stored, retentionFormat); err != nil {
		return err
	}
	r.set(stored.RetentionRule)
	return nil
}

func (r *Retention) set(rule RetentionRule) (replaced bool) {
	before := len(r.Rules)
	r.Rules = slices.DeleteFunc(r.Rules, func(old RetentionRule) bool { return old.Type == rule.Type && old.Route == rule.Route })
	replaced, rule.Tenant, rule.Force = len(r.Rules) < before, "", false
	if rule.MaxAgeSeconds > 0 {
		r.Rules = append(r.Rules, rule)
	}
	return replaced
}

// SetRetention adds, replaces or removes a rule, and returns the rules. A store
// that is not lazy applies them in the background.
//
// Unless forced, it fails with [ErrContract] if the rule is new or shorter, and an installed plugin reads its events.
func (s *Service) SetRetention(ctx context.Context, rule RetentionRule) (Retention, error) {
	tenant, err := fault.Tenant(rule.Tenant)
	if err = cmp.Or(err, rule.check()); err != nil {
		return Retention{}, err
	}
	r, err := s.Retention(ctx, tenant)
	if err == nil {
		err = s.checkReaders(tenant, r, rule)
	}
	switch replaced := r.set(rule); {
	case err != nil:
		return Retention{}, err
	case !replaced && rule.MaxAgeSeconds == 0:
		return Retention{}, fault.NotFound("there is no retention rule for the type %.200q and the route %.20q", rule.Type, rule.Route)
	case len(r.Rules) > maxRules:
		return Retention{}, fault.TooLarge("a tenant may have %d retention rules: use a prefix", maxRules)
	}
	payload, err := json.Marshal(storedRule{retentionFormat, rule})
	if err != nil {
		return Retention{}, err
	}
	_, err = s.Ingest.Store(ctx, tenant, []event.Event{{
		ID: event.NewID(), Type: typeRetentionSet, EntityID: "memrt:retention", Payload: payload, Stamp: event.Stamp{Writer: access.CallerOf(ctx).Name},
	}})
	return r, err
}

func (r *RetentionRule) check() error {
	routes := []string{event.RouteHook, event.RouteMCP, event.RouteSource, event.RouteProvider, event.RouteApproval}
	switch {
	case strings.HasPrefix(r.Type, abi.ReservedPrefix):
		return fault.Invalid("the runtime's own events take no rule: they expire with the events that they were made from")
	case r.Route != "" && !slices.Contains(routes, r.Route):
		return fault.Invalid("there is no route %.80q: the routes are %s", r.Route, strings.Join(routes, ", "))
	case r.MaxAgeSeconds > maxAgeSeconds:
		return fault.Invalid("the age is past the limit of 200 years")
	}
	return cmp.Or(event.CheckName("event_type", r.Type), fault.CheckPatterns([]string{r.Type}))
}

// Expire erases what has outlived a tenant's rules, in its users' spaces too.
func (s *Service) Expire(ctx context.Context, request ExpireRequest) (eraser.Forgotten, error) {
	tenant, err := fault.Tenant(request.Tenant)
	if err != nil {
		return eraser.Forgotten{}, err
	}
	r, err := s.Retention(ctx, tenant)
	if err != nil {
		return eraser.Forgotten{}, err
	}
	var sightErr error
	forgotten, err := s.eraseWithUsers(ctx, tenant, func(name string) eraser.Request {
		if !request.DryRun {
			sightErr = cmp.Or(sightErr, timeline.Of(s.Log, name).Sight(ctx))
		}
		if sightErr != nil {
			return s.expiryRequest(ctx, name, Retention{}, request.DryRun)
		}
		return s.expiryRequest(ctx, name, r, request.DryRun)
	})
	return forgotten, cmp.Or(sightErr, err)
}

func (s *Service) expiryRequest(ctx context.Context, tenant string, r Retention, dryRun bool) eraser.Request {
	var selections []erasure.Selection
	for _, rule := range r.Rules {
		selections = append(selections, s.expired(ctx, tenant, rule, 0))
	}
	return s.newRequest(ctx, tenant, causeRetention, dryRun, selections...)
}

// expired selects the events that have outlived a rule by some time.
func (s *Service) expired(ctx context.Context, tenant string, rule RetentionRule, overdue time.Duration) erasure.Selection {
	old := timeline.Of(s.Log, tenant).OlderThan(ctx, rule.maxAge()+overdue, rule.Type)
	return erasure.Selection{KeepDerived: rule.KeepDerived, Events: log.Where(old, func(e *event.Event) bool {
		return e.Stamp.Route != event.RouteErasure && cmp.Or(rule.Route, e.Stamp.Route) == e.Stamp.Route
	})}
}

func (r *RetentionRule) maxAge() time.Duration { return time.Duration(r.MaxAgeSeconds) * time.Second }

// Start applies the rules in the background.
func (s *Service) Start() {
	if s.Background.Lazy {
		return
	}
	s.Background.Go(func() {
		for s.Background.Rest(retainEvery); s.Background.Closing.Err() == nil; {
			start := time.Now()
			tenants, _ := s.Background.Tenants(s.Background.Closing) // They are asked for again.
			if err := s.expireOverdue(s.Background.Closing, tenants); err != nil && s.Background.Closing.Err() == nil {
				s.Background.Logger.Error("could not apply the retention rules", "error", err)
			}
			// In a store of many tenants, looking takes at most a hundredth of the time.
			s.Background.Rest(min(max(retainEvery, 100*time.Since(start)), time.Hour))
		}
	})
}

// expireOverdue applies the rules in those tenants and users' spaces that this daemon owns and that need it.
func (s *Service) expireOverdue(ctx context.Context, names []string) (failure error) {
	rulesOf := map[string]Retention{}
	var requests []eraser.Request
	for _, name := range names {
		if !s.Background.Owns(name) {
			continue
		}
		tenant, err := users.Tenant(name), timeline.Of(s.Log, name).Sight(ctx)
		r, known := rulesOf[tenant]
		if err == nil && !known {
			r, err = s.Retention(ctx, tenant)
		}
		overdue := false
		if err == nil {
			rulesOf[tenant] = r
			overdue, err = s.isOverdue(ctx, name, r)
		}
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("in the tenant %q: %w", name, err))
		} else if overdue {
			requests = append(requests, s.expiryRequest(ctx, name, r, false))
		}
	}
	_, err := s.Eraser.EraseAll(ctx, requests)
	return cmp.Or(failure, err)
}

func (s *Service) isOverdue(ctx context.Context, tenant string, r Retention) (bool, error) {
	for _, rule := range r.Rules {
		for _, err := range s.expired(ctx, tenant, rule, min(rule.maxAge()/4, longestGrace)).Events {
			return err == nil, err
		}
	}
	return false, nil
}
