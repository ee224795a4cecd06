package source

import (
	"testing"

	"github.com/memrt/memrt/runtime/internal/users"
)

func TestATopicThatFeedsAnyTenantFeedsNoUsersSpace(t *testing.T) {
	space, err := users.Space("shop", "ana")
	if m := (&Mapping{Tenants: []string{anyName}}); err != nil || !m.Feeds("shop") || m.Feeds(space) {
		t.Errorf("it feeds %q, or not its tenant: %v", space, err)
	}
}
