package access

import (
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/revoked"
)

// IsRevocation reports whether an event ends a token.
func IsRevocation(e *event.Event) bool { return e.Type == TypeTokenRevoked }

// keepRevocation saves what a backup from before a revocation cannot know.
func (s *Service) keepRevocation(e event.Event) {
	if !IsRevocation(&e) || !s.NotesRevocations {
		return
	}
	if err := revoked.Keep(e); err != nil {
		s.Logger.Warn("could not note the revocation outside the store, so only --receipts can carry it into a restore", "error", err)
	}
}
