package log

import "context"

type upkeepKey struct{}

// ForUpkeep returns a context for calls that only keep this process's own copies in order.
// They are no reason for a log to keep its copy of a tenant.
func ForUpkeep(ctx context.Context) context.Context { return context.WithValue(ctx, upkeepKey{}, true) }

// IsUpkeep reports whether a context comes from [ForUpkeep].
func IsUpkeep(ctx context.Context) bool { return ctx.Value(upkeepKey{}) != nil }
