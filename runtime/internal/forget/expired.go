package forget

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/sdk/abi"
)

// maxExpiries bounds the tenants whose expiry is kept in memory.
const maxExpiries = 1024

// expiry is what retention has taken from a tenant, as far as its log has been read. It is not changed once kept.
type expiry struct {
	through uint64
	rules   Retention
	// before has, for the type of each rule that has been applied, the time before which it left no event.
	before map[string]time.Time
}

type expiries struct {
	mu       sync.Mutex
	byTenant map[string]expiry
}

func (x *expiries) of(tenant string) expiry {
	x.mu.Lock()
	defer x.mu.Unlock()
	if known, ok := x.byTenant[tenant]; ok {
		return known
	}
	return expiry{rules: initialRetention()}
}

func (x *expiries) keep(tenant string, known expiry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byTenant == nil || len(x.byTenant) == maxExpiries {
		x.byTenant = map[string]expiry{}
	}
	x.byTenant[tenant] = known
}

// ExpiredBefore returns the time before which retention has erased events of some types, or zero.
// It follows from the rules and receipts up to an offset, so it outlasts the rule.
func (s *Service) ExpiredBefore(ctx context.Context, tenant string, through uint64, patterns []string) (before time.Time, _ error) {
	known := s.expiries.of(tenant)
	if through > known.through {
		for e, err := range s.Log.Read(ctx, tenant, log.Filter{After: known.through, Through: through, Types: []string{typeRetentionSet, log.TypeReceipt}, Borrow: true}) {
			if err == nil && users.IsSpace(tenant) {
				known.rules, err = s.rulesAt(ctx, users.Tenant(tenant), e.RecordedAt)
			}
			if err == nil {
				known, err = known.after(&e)
			}
			if err != nil {
				return time.Time{}, err
			}
		}
		known.through = through
		s.expiries.keep(tenant, known)
	}
	for ruleType, at := range known.before {
		if overlaps(ruleType, patterns) && at.After(before) {
			before = at
		}
	}
	return before, nil
}

func (x expiry) after(e *event.Event) (expiry, error) {
	if e.Type == typeRetentionSet {
		x.rules.Rules = slices.Clone(x.rules.Rules)
		err := x.rules.fold(e)
		return x, err
	}
	switch bind.StringMember(e.Payload, "cause") {
	case causeTenant, causeUser:
		return expiry{rules: initialRetention()}, nil
	case causeRetention:
		before := map[string]time.Time{}
		maps.Copy(before, x.before)
		for _, rule := range x.rules.Rules {
			if at := e.RecordedAt.Add(-rule.maxAge()); at.After(before[rule.Type]) {
				before[rule.Type] = at
			}
		}
		x.before = before
	}
	return x, nil
}

// overlaps reports whether some type fits both a rule's and one of some patterns.
func overlaps(ruleType string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return abi.Match(ruleType, pattern) || abi.Match(pattern, ruleType) })
}

// checkReaders refuses a rule that would newly take events from under a plugin's totals.
func (s *Service) checkReaders(tenant string, now Retention, rule RetentionRule) error {
	takesNoMore := func(old RetentionRule) bool {
		return old.Type == rule.Type && old.Route == rule.Route && old.MaxAgeSeconds <= rule.MaxAgeSeconds
	}
	if rule.Force || rule.MaxAgeSeconds == 0 || slices.ContainsFunc(now.Rules, takesNoMore) {
		return nil
	}
	var readers []string
	for _, p := range s.Reads.Setup.Current().Serving(tenant) {
		if s.Reads.Setup.CountsHistory(p.Name(), tenant) && overlaps(rule.Type, p.Patterns()) {
			readers = append(readers, p.Name())
		}
	}
	if len(readers) == 0 {
		return nil
	}
	return fault.Contract("the rule was not set, since these plugins read %s: %s. Their totals would lose each event as it expires, for good. "+
		"To accept that, set it with --force", rule.Type, strings.Join(readers, ", "))
}
