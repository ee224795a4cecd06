package spooler

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/fault"
)

func spooledFor(entry *spool.Entry, tenant string) bool {
	return cmp.Or(entry.Tenant, event.DefaultTenant) == tenant
}

// Find returns the caller's oldest observation in the spool that has this
// id, or else holds this phrase in any case. Its Reason is empty if it waits, and
// otherwise says why it was rejected. It returns nil if there is none.
func (s *Service) Find(ctx context.Context, tenant, idOrPhrase string) (*spool.Entry, error) {
	if s.Directory.InMemory || idOrPhrase == "" {
		return nil, nil
	}
	var found *spool.Entry
	caller, phrase := access.CallerOf(ctx), strings.ToLower(idOrPhrase)
	for entry, err := range s.spool().Of(tenant).Entries() {
		switch o := &entry.Observation; {
		case err != nil || ctx.Err() != nil:
			return nil, cmp.Or(err, ctx.Err())
		case !spooledFor(&entry, tenant) || !caller.Has(o.Project):
		case o.ID == idOrPhrase:
			return &entry, nil
		case found == nil && (HoldsPhrase(o.Text, phrase) || HoldsPhrase(o.Input, phrase) || HoldsPhrase(o.Output, phrase)):
			found = &entry
		}
	}
	return found, nil
}

// HoldsPhrase reports whether text, or any string in some JSON, has a phrase that is in lower case.
func HoldsPhrase(value any, phrase string) bool {
	switch value := value.(type) {
	case json.RawMessage:
		var decoded any
		return json.Unmarshal(value, &decoded) == nil && HoldsPhrase(decoded, phrase)
	case string:
		return strings.Contains(strings.ToLower(value), phrase)
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return HoldsPhrase(element, phrase) })
	case map[string]any:
		for _, member := range value {
			if HoldsPhrase(member, phrase) {
				return true
			}
		}
	}
	return false
}

// Status returns nil if no hook has anything to report.
func (s *Service) Status(ctx context.Context, tenant string) *capture.HookStatus {
	if s.Directory.InMemory {
		return nil
	}
	caller := access.CallerOf(ctx)
	return s.spool().StatusOf(func(entry *spool.Entry) bool {
		// One that names no tenant that can exist is shown to all, or none would see it.
		_, err := fault.Tenant(entry.Tenant)
		return caller.Has(entry.Observation.Project) && (entry.Unreadable || err != nil || spooledFor(entry, tenant))
	})
}
