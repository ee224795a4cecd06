package runtime

import "context"

// accessState is the tokens and limits in force.
type accessState struct{}

// refreshAccess folds what the system tenant has gained of tokens and limits.
func (s *Store) refreshAccess(context.Context) error { return nil }

// pluginMemoryBytes bounds one projection of a tenant.
func (s *Store) pluginMemoryBytes(string) uint64 { return s.options.PluginMemoryBytes }
