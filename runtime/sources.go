package runtime

import (
	"context"
	"time"
)

// SourceOptions name a topic whose records are admitted into the log.
type SourceOptions struct{}

// SourceStatus is the state of one source.
type SourceStatus struct{}

type sourcesState struct{}

func (s *Store) startSources(context.Context) error { return nil }

// sourceCaveat says which of a tenant's sources are behind, or is empty.
func (s *Store) sourceCaveat(string) string { return "" }

func (s *Store) syncSources(context.Context, time.Time) error { return nil }

func (s *Store) sourceStatus(context.Context, string) ([]SourceStatus, error) { return nil, nil }
