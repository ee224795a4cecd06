package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// forgetUnsent removes what this machine's hooks still hold for a server that has
// forgotten: observations that it refused or never got, and projects' names.
func (a *app) forgetUnsent(request *runtime.ForgetRequest) error {
	outbox := a.hookSpool()
	projects := slices.DeleteFunc(outbox.Projects(), func(name string) bool { return !request.All && name != request.Project })
	err := errors.Join(outbox.RemoveProjects(projects), outbox.Remove(func(entry *spool.Entry) bool {
		if entry.Unreadable {
			return !entry.IsBeingWritten()
		}
		// A token has an outbox of its own, and decides the tenant that is not named.
		sameTenant := cmp.Or(entry.Tenant, event.DefaultTenant) == cmp.Or(request.Tenant, event.DefaultTenant) ||
			a.token != "" && (entry.Tenant == "" || request.Tenant == "")
		o := &entry.Observation
		return sameTenant && (request.All || slices.Contains(request.IDs, o.ID) || request.EntityID == "session:"+o.Session ||
			request.SessionID != "" && request.SessionID == o.Session || request.Project != "" && request.Project == o.Project)
	}))
	if err != nil {
		return fmt.Errorf("the server has forgotten, but %s may still hold it, so forget again: %w", outbox.Dir(), err)
	}
	return nil
}
