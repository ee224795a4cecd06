package segment

import "context"

// Purge implements [log.Log].
func (l *Log) Purge(context.Context, string) (uint64, error) { return 0, nil }
