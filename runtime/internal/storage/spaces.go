package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/log"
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

// Census counts tenants, and the users that have memories.
type Census struct {
	// UsersOf has every tenant.
	UsersOf map[string]int
	Users   int
}

// CountMirrored counts what is known without asking a broker, which would have a log in Kafka mirror every partition.
func (l *Log) CountMirrored(ctx context.Context) (Census, error) {
	census := Census{UsersOf: map[string]int{}}
	var failure error
	count := func(name string, in log.Log) bool {
		var records uint64
		if users.IsSpace(name) {
			records, failure = in.CountTypes(ctx, name, users.TypeRecord)
		}
		census.UsersOf[users.Tenant(name)] += int(min(records, 1))
		census.Users += int(min(records, 1))
		return failure == nil
	}
	if l.topic != nil {
		l.topic.Mirrored(count)
		return census, failure
	}
	names, err := l.Tenants(ctx)
	for _, name := range names {
		if !count(name, l.Log) {
			break
		}
	}
	return census, cmp.Or(err, failure)
}
