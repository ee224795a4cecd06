// Package forget selects what is to be erased, on request or by a tenant's retention
// rules, and lists the receipts. Package eraser carries the erasure out.
//
// It may import the packages eraser, reads, replay, rank, ingest, agent and spooler.
package forget

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/users"
)

// Service forgets.
type Service struct {
	Log        *storage.Log
	Eraser     *eraser.Service
	Ingest     *ingest.Service
	Reads      *reads.Service
	Agent      *agent.Service
	Spool      *spooler.Service
	Background *background.Group

	expiries expiries
}

// The causes that receipts are read for.
const causeTenant, causeUser, causeRetention = log.CauseTenant, "user", "retention"

func (s *Service) newRequest(ctx context.Context, tenant, cause string, dryRun bool, selections ...erasure.Selection) eraser.Request {
	if users.IsSpace(tenant) { // No hook writes to one.
		return eraser.Request{Tenant: tenant, Cause: cause, Selections: selections, DryRun: dryRun, Planned: func(*erasure.Plan) error { return nil }}
	}
	return eraser.Request{
		Tenant: tenant, Cause: cause, Selections: selections, DryRun: dryRun,
		Planned: func(plan *erasure.Plan) error { return s.Spool.ForgetProjectNames(ctx, tenant, plan) },
	}
}

// eraseWithUsers makes an erasure in a tenant, and the like of it in each of its users' spaces.
func (s *Service) eraseWithUsers(ctx context.Context, tenant string, requestFor func(name string) eraser.Request) (eraser.Forgotten, error) {
	if users.IsSpace(tenant) {
		return s.Eraser.Erase(ctx, requestFor(tenant))
	}
	spaces, err := s.Log.Spaces(ctx, tenant)
	if err != nil {
		return eraser.Forgotten{}, err
	}
	requests := []eraser.Request{requestFor(tenant)}
	for _, space := range spaces {
		requests = append(requests, requestFor(space))
	}
	return s.Eraser.EraseAll(ctx, requests)
}
