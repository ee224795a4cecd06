package memories

import (
	"context"
	"errors"
	"strings"

	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/forget"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/sdk/abi"
)

// DeleteMemoriesRequest names a user, or one of a user's conversations.
type DeleteMemoriesRequest struct {
	Tenant, UserID string
	// SessionID keeps to one conversation.
	SessionID string
}

// DeleteMemories erases a user for good, as [Service.Forget] does: every memory, all
// that was derived from them, and the user's id. A user with none is no error.
func (s *Service) DeleteMemories(ctx context.Context, request DeleteMemoriesRequest) (eraser.Forgotten, error) {
	forgotten, err := s.Forget.Forget(ctx, forget.ForgetRequest{Tenant: request.Tenant, SessionID: request.SessionID, All: request.SessionID == ""})
	// The runtime's own events were selected too, but to an application they only went with the memories.
	forgotten.Events, forgotten.Derived = 0, 0
	for eventType, count := range forgotten.Types {
		if strings.HasPrefix(eventType, abi.ReservedPrefix) {
			forgotten.Derived += count
		} else {
			forgotten.Events += count
		}
	}
	return forgotten, err
}

// DeleteMemory erases every version of one of a user's memories, and all that was
// derived from them. One that was erased before is no error.
func (s *Service) DeleteMemory(ctx context.Context, lookup MemoryLookup) (eraser.Forgotten, error) {
	request := forget.ForgetRequest{Tenant: lookup.Tenant}
	versions, err := s.versions(ctx, lookup)
	if err != nil {
		if _, missing := s.Log.ByID(ctx, lookup.Tenant, lookup.ID); !errors.Is(missing, log.ErrForgotten) {
			return eraser.Forgotten{}, err
		}
		request.IDs = []string{lookup.ID}
	}
	for i := range versions {
		if !log.IsStandIn(&versions[i]) {
			request.IDs = append(request.IDs, versions[i].ID)
		}
	}
	return s.Forget.Forget(ctx, request)
}
