package vectors

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/users"
)

// MayLag reports whether a tenant is worth a worker's look, which folds its projections. Of
// many users' spaces, one whose last event has been followed by a vector is taken to be done.
// If it is not, as after a change of model, its next search sees to that.
func (s *Service) MayLag(ctx context.Context, tenant string) bool {
	if !users.IsSpace(tenant) {
		return true
	}
	for e, err := range s.Log.Read(ctx, tenant, log.Filter{Types: []string{"*", event.TypeEmbeddingDerived}, Reverse: true}) {
		return err != nil || e.Type != event.TypeEmbeddingDerived
	}
	return false
}

// ResumeTenant is [Service.Notify] for a tenant that another process has had.
func (s *Service) ResumeTenant(tenant string) {
	if s.Worker != nil && s.MayLag(s.Background.Closing, tenant) {
		s.Notify(tenant)
	}
}
