package storage

import (
	"context"
	"slices"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/users"
)

// AllNames is [log.Log.Tenants] for a caller that must miss none.
func (l *Log) AllNames(ctx context.Context) ([]string, error) {
	names, err := l.Tenants(ctx)
	if trouble := l.Trouble(); err == nil && trouble != nil {
		return nil, fault.Unavailable("a list of tenants or users now could lack some: %v", trouble)
	}
	return names, err
}

// Spaces returns the sorted names of a tenant's users' spaces, with those of users who were erased.
func (l *Log) Spaces(ctx context.Context, tenant string) ([]string, error) {
	names, err := l.AllNames(ctx)
	return slices.DeleteFunc(names, func(name string) bool { return name == tenant || users.Tenant(name) != tenant }), err
}
