package server

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/wire"
)

func (r *router) addEvents() {
	handle(r, wire.AppendOne, func(ctx context.Context, one wire.Single) (event.Ack, error) {
		appended, err := r.append(ctx, one.Tenant, one.Event)
		if err != nil {
			return event.Ack{}, err
		}
		return appended.Events[0], nil
	})
	handle(r, wire.Append, func(ctx context.Context, batch wire.Batch) (runtime.Appended, error) {
		return r.append(ctx, batch.Tenant, batch.Events...)
	})
	handle(r, wire.Events, r.store.Events)
	handle(r, wire.Event, func(ctx context.Context, lookup wire.Lookup) (event.Event, error) {
		return r.store.Event(ctx, lookup.Tenant, lookup.ID)
	})
	handle(r, wire.Remember, r.store.Remember)
	handle(r, wire.CheckAppend, func(ctx context.Context, batch wire.Tried) (runtime.Appended, error) {
		return r.store.CheckAppend(ctx, runtime.CheckAppendRequest{Tenant: batch.Tenant, Events: batch.Events, Earlier: batch.Earlier})
	})
	handle(r, wire.Capture, r.store.Capture)
	handle(r, wire.Deliver, r.store.Deliver)
	handle(r, wire.ChangeGraph, r.store.ChangeGraph)
	handle(r, wire.Nodes, r.store.Nodes)
}

func (r *router) addRecall() {
	handle(r, wire.Query, r.store.Query)
	handle(r, wire.Recall, r.store.Recall)
	handle(r, wire.Expand, r.store.Expand)
	handle(r, wire.Context, r.store.Context)
	handle(r, wire.Evaluate, r.store.Evaluate)
	handle(r, wire.Decide, r.store.Decide)
	handle(r, wire.Why, r.store.Why)
	handle(r, wire.WhyNot, r.store.WhyNot)
}

func (r *router) addClaims() {
	handle(r, wire.Observe, r.store.Observe)
	handle(r, wire.Correct, r.store.Correct)
	handle(r, wire.Retract, r.store.Retract)
	handle(r, wire.Authorities, r.store.Authorities)
	handle(r, wire.SetAuthority, r.store.SetAuthority)
	handle(r, wire.RemoveAuthority, r.store.RemoveAuthority)
	handle(r, wire.Propose, r.store.Propose)
	handle(r, wire.Approve, r.store.Approve)
	handle(r, wire.Records, r.store.Records)
}

func (r *router) addErasure() {
	handle(r, wire.Forget, r.store.Forget)
	handle(r, wire.Receipts, r.store.Receipts)
	handle(r, wire.Retention, r.store.Retention)
	handle(r, wire.SetRetention, r.store.SetRetention)
	handle(r, wire.Expire, r.store.Expire)
}

func (r *router) addPlugins() {
	handle(r, wire.Plugins, func(ctx context.Context, _ wire.None) (wire.PluginList, error) {
		plugins, err := r.plugins(ctx)
		return wire.PluginList{Plugins: plugins}, err
	})
	handle(r, wire.Install, r.store.Install)
	handle(r, wire.Rollback, r.store.Rollback)
	handle(r, wire.Rebuild, r.store.Rebuild)
	handle(r, wire.Remove, r.store.Remove)
	handle(r, wire.Inspect, r.inspect)
	handle(r, wire.PluginLog, r.store.PluginLog)
	handle(r, wire.DeadLetters, r.store.DeadLetters)
	handle(r, wire.Skip, r.store.Skip)
	handle(r, wire.Retry, r.store.Retry)
	handle(r, wire.Diff, r.store.Diff)

	handle(r, wire.Schemas, func(ctx context.Context, _ wire.None) (wire.SchemaList, error) {
		schemas, err := r.store.Schemas(ctx)
		return wire.SchemaList{Schemas: schemas}, err
	})
	handle(r, wire.SetSchema, r.store.SetSchema)
	handle(r, wire.RemoveSchema, r.store.RemoveSchema)
	handle(r, wire.Impact, func(ctx context.Context, change wire.Change) (runtime.Impact, error) {
		return r.store.Impact(ctx, runtime.ImpactRequest{Schemas: change.Schemas, Events: change.Events})
	})
}

func (r *router) addSources() {
	handle(r, wire.Sources, func(ctx context.Context, _ wire.None) (wire.SourceList, error) {
		sources, err := r.store.Sources(ctx)
		return wire.SourceList{Sources: sources}, err
	})
	handle(r, wire.SourceDeadLetters, r.store.SourceDeadLetters)
	handle(r, wire.RetrySource, r.store.RetrySource)
	handle(r, wire.DismissSource, r.store.DismissSource)
}

func (r *router) addArchive() {
	handle(r, wire.Tenants, func(ctx context.Context, _ wire.None) (runtime.Tenants, error) { return r.store.Tenants(ctx) })
	handle(r, wire.Export, r.store.Export)
	handle(r, wire.ExportSetup, r.store.ExportSetup)
	handle(r, wire.Import, func(ctx context.Context, batch wire.Exported) (runtime.Appended, error) {
		return r.store.Import(ctx, runtime.ImportRequest{Tenant: batch.Tenant, After: batch.After, Events: batch.Events, DryRun: batch.DryRun})
	})
}

func (r *router) addAccess() {
	handle(r, wire.WhoAmI, func(ctx context.Context, _ wire.None) (runtime.Token, error) { return r.store.WhoAmI(ctx) })
	handle(r, wire.CreateToken, r.store.CreateToken)
	handle(r, wire.Tokens, func(ctx context.Context, tenant string) (wire.TokenList, error) {
		tokens, err := r.store.Tokens(ctx, tenant)
		return wire.TokenList{Tokens: tokens}, err
	})
	handle(r, wire.RevokeToken, r.store.RevokeToken)
	handle(r, wire.Limits, r.store.Limits)
	handle(r, wire.SetLimits, func(ctx context.Context, change wire.LimitsChange) (runtime.TenantLimits, error) {
		return r.store.SetLimits(ctx, runtime.TenantLimits{Tenant: change.Tenant, Limits: change.Limits})
	})
}

func (r *router) addOperations() {
	handle(r, wire.Status, tenantsStatus(r.store.Status))
	handle(r, wire.Sync, tenantsStatus(r.store.Sync))
	handle(r, wire.Verify, func(ctx context.Context, _ wire.None) (runtime.Verified, error) { return r.store.Verify(ctx) })
	handle(r, wire.Work, func(ctx context.Context, _ wire.None) (wire.Activity, error) {
		work, err := r.store.Activity(ctx)
		return wire.Activity{Work: work}, err
	})
	handle(r, wire.Health, r.health)
	handle(r, wire.Ready, r.ready)
	handle(r, wire.HandOver, r.handOver)
}
