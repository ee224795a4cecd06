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
	// DryRun and ExpectedPlan are as in [ForgetRequest].
	DryRun       bool
	ExpectedPlan string
}

// DeleteMemoryRequest names one of a user's memories, by the id of any of its versions.
type DeleteMemoryRequest struct {
	Tenant, UserID, ID string
	// DryRun and ExpectedPlan are as in [ForgetRequest].
	DryRun       bool
	ExpectedPlan string
}

// DeleteMemories erases a user for good, as [Service.Forget] does: every memory, all
// that was derived from them, and the user's id. A user with none is no error.
func (s *Service) DeleteMemories(ctx context.Context, request DeleteMemoriesRequest) (eraser.Forgotten, error) {
	forgotten, err := s.Forget.Forget(ctx, forget.ForgetRequest{
		Tenant: request.Tenant, SessionID: request.SessionID, All: request.SessionID == "", DryRun: request.DryRun, ExpectedPlan: request.ExpectedPlan,
	})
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
func (s *Service) DeleteMemory(ctx context.Context, request DeleteMemoryRequest) (eraser.Forgotten, error) {
	// Unlike Forget, it takes neither the start of an id nor one of the runtime's own events.
	if _, err := s.find(ctx, MemoryLookup{request.Tenant, request.UserID, request.ID}); err != nil {
		if _, missing := s.Log.ByID(ctx, request.Tenant, request.ID); !errors.Is(missing, log.ErrForgotten) {
			return eraser.Forgotten{}, err
		}
	}
	return s.Forget.Forget(ctx, forget.ForgetRequest{
		Tenant: request.Tenant, IDs: []string{request.ID}, Versions: true, DryRun: request.DryRun, ExpectedPlan: request.ExpectedPlan,
	})
}
