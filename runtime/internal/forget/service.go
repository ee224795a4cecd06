// Package forget selects what is to be erased, on request or by a tenant's retention
// rules, and lists the receipts. Package eraser carries the erasure out.
//
// It may import the packages eraser, reads, ingest, agent and spooler.
package forget

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/spooler"
	"github.com/memrt/memrt/runtime/internal/storage"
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
const causeTenant, causeRetention = "tenant", "retention"

func (s *Service) erase(ctx context.Context, tenant, cause string, dryRun bool, selections ...erasure.Selection) (eraser.Forgotten, error) {
	return s.Eraser.Erase(ctx, eraser.Request{
		Tenant: tenant, Cause: cause, Selections: selections, DryRun: dryRun,
		Planned: func(plan *erasure.Plan) error { return s.Spool.ForgetProjectNames(ctx, tenant, plan) },
	})
}
