package client

import (
	"context"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/wire"
)

// Tenants is [runtime.Store.Tenants].
func (c *Client) Tenants(ctx context.Context) (runtime.Tenants, error) {
	return call(ctx, c, wire.Tenants, wire.None{})
}

// Export is [runtime.Store.Export].
func (c *Client) Export(ctx context.Context, request runtime.ExportRequest) (runtime.ExportPage, error) {
	return call(ctx, c, wire.Export, request)
}

// ExportSetup is [runtime.Store.ExportSetup].
func (c *Client) ExportSetup(ctx context.Context, request runtime.ExportRequest) (runtime.ExportPage, error) {
	return call(ctx, c, wire.ExportSetup, request)
}

// Import is [runtime.Store.Import].
func (c *Client) Import(ctx context.Context, request runtime.ImportRequest) (runtime.Appended, error) {
	return call(ctx, c, wire.Import, request)
}

// Capture is [runtime.Store.Capture].
func (c *Client) Capture(ctx context.Context, request runtime.CaptureRequest) (runtime.Captured, error) {
	return call(ctx, c, wire.Capture, request)
}

// Deliver is [runtime.Store.Deliver].
func (c *Client) Deliver(ctx context.Context, request runtime.DeliverRequest) (runtime.Delivery, error) {
	return call(ctx, c, wire.Deliver, request)
}

// CheckAppend is [runtime.Store.CheckAppend].
func (c *Client) CheckAppend(ctx context.Context, request runtime.CheckAppendRequest) (runtime.Appended, error) {
	return call(ctx, c, wire.CheckAppend, request)
}

// Observe is [runtime.Store.Observe].
func (c *Client) Observe(ctx context.Context, request runtime.ObserveRequest) (runtime.Claimed, error) {
	return call(ctx, c, wire.Observe, request)
}

// Correct is [runtime.Store.Correct].
func (c *Client) Correct(ctx context.Context, request runtime.CorrectRequest) (runtime.Claimed, error) {
	return call(ctx, c, wire.Correct, request)
}

// Retract is [runtime.Store.Retract].
func (c *Client) Retract(ctx context.Context, request runtime.RetractRequest) (runtime.Claimed, error) {
	return call(ctx, c, wire.Retract, request)
}

// Authorities is [runtime.Store.Authorities].
func (c *Client) Authorities(ctx context.Context, request runtime.AuthoritiesRequest) (runtime.Authorities, error) {
	return call(ctx, c, wire.Authorities, request)
}

// SetAuthority is [runtime.Store.SetAuthority].
func (c *Client) SetAuthority(ctx context.Context, request runtime.AuthorityRequest) (runtime.Authority, error) {
	return call(ctx, c, wire.SetAuthority, request)
}

// RemoveAuthority is [runtime.Store.RemoveAuthority].
func (c *Client) RemoveAuthority(ctx context.Context, request runtime.AuthorityRequest) (runtime.Authority, error) {
	return call(ctx, c, wire.RemoveAuthority, request)
}

// Propose is [runtime.Store.Propose].
func (c *Client) Propose(ctx context.Context, request runtime.ProposeRequest) (runtime.Claimed, error) {
	return call(ctx, c, wire.Propose, request)
}

// Approve is [runtime.Store.Approve].
func (c *Client) Approve(ctx context.Context, request runtime.ApproveRequest) (runtime.Record, error) {
	return call(ctx, c, wire.Approve, request)
}

// Records is [runtime.Store.Records].
func (c *Client) Records(ctx context.Context, request runtime.RecordsRequest) (runtime.Records, error) {
	return call(ctx, c, wire.Records, request)
}

// Forget is [runtime.Store.Forget].
func (c *Client) Forget(ctx context.Context, request runtime.ForgetRequest) (runtime.Forgotten, error) {
	return call(ctx, c, wire.Forget, request)
}

// Receipts is [runtime.Store.Receipts].
func (c *Client) Receipts(ctx context.Context, tenant string) (runtime.Receipts, error) {
	return call(ctx, c, wire.Receipts, tenant)
}

// Retention is [runtime.Store.Retention].
func (c *Client) Retention(ctx context.Context, tenant string) (runtime.Retention, error) {
	return call(ctx, c, wire.Retention, tenant)
}

// SetRetention is [runtime.Store.SetRetention].
func (c *Client) SetRetention(ctx context.Context, rule runtime.RetentionRule) (runtime.Retention, error) {
	return call(ctx, c, wire.SetRetention, rule)
}

// Expire is [runtime.Store.Expire].
func (c *Client) Expire(ctx context.Context, request runtime.ExpireRequest) (runtime.Forgotten, error) {
	return call(ctx, c, wire.Expire, request)
}

// ChangeGraph is [runtime.Store.ChangeGraph].
func (c *Client) ChangeGraph(ctx context.Context, change runtime.GraphChange) (runtime.GraphChanged, error) {
	return call(ctx, c, wire.ChangeGraph, change)
}

// Nodes is [runtime.Store.Nodes].
func (c *Client) Nodes(ctx context.Context, request runtime.NodesRequest) (runtime.Nodes, error) {
	return call(ctx, c, wire.Nodes, request)
}

// Remember is [runtime.Store.Remember].
func (c *Client) Remember(ctx context.Context, request runtime.RememberRequest) (runtime.Remembered, error) {
	return call(ctx, c, wire.Remember, request)
}

// Impact is [runtime.Store.Impact].
func (c *Client) Impact(ctx context.Context, request runtime.ImpactRequest) (runtime.Impact, error) {
	return call(ctx, c, wire.Impact, request)
}

// Events is [runtime.Store.Events].
func (c *Client) Events(ctx context.Context, request runtime.EventsRequest) (runtime.EventsPage, error) {
	return call(ctx, c, wire.Events, request)
}

// Query is [runtime.Store.Query].
func (c *Client) Query(ctx context.Context, request runtime.QueryRequest) (runtime.Answer, error) {
	return call(ctx, c, wire.Query, request)
}

// Recall is [runtime.Store.Recall].
func (c *Client) Recall(ctx context.Context, request runtime.RecallRequest) (runtime.Recalled, error) {
	return call(ctx, c, wire.Recall, request)
}

// Expand is [runtime.Store.Expand].
func (c *Client) Expand(ctx context.Context, request runtime.ExpandRequest) (runtime.Expanded, error) {
	return call(ctx, c, wire.Expand, request)
}

// Context is [runtime.Store.Context].
func (c *Client) Context(ctx context.Context, request runtime.ContextRequest) (runtime.Context, error) {
	return call(ctx, c, wire.Context, request)
}

// Evaluate is [runtime.Store.Evaluate].
func (c *Client) Evaluate(ctx context.Context, request runtime.EvalRequest) (runtime.Evaluation, error) {
	return call(ctx, c, wire.Evaluate, request)
}

// Status is [runtime.Store.Status].
func (c *Client) Status(ctx context.Context, request runtime.StatusRequest) (runtime.Status, error) {
	return call(ctx, c, wire.Status, request)
}

// Sync is [runtime.Store.Sync].
func (c *Client) Sync(ctx context.Context, request runtime.StatusRequest) (runtime.Status, error) {
	return call(ctx, c, wire.Sync, request)
}

// Verify is [runtime.Store.Verify].
func (c *Client) Verify(ctx context.Context) (runtime.Verified, error) {
	return call(ctx, c, wire.Verify, wire.None{})
}

// Activity is [runtime.Store.Activity].
func (c *Client) Activity(ctx context.Context) ([]runtime.Work, error) {
	return call(ctx, c, wire.Activity, wire.None{})
}

// Install is [runtime.Store.Install].
func (c *Client) Install(ctx context.Context, request runtime.InstallRequest) (runtime.Installed, error) {
	return call(ctx, c, wire.Install, request)
}

// Rollback is [runtime.Store.Rollback].
func (c *Client) Rollback(ctx context.Context, name string) (runtime.Installed, error) {
	return call(ctx, c, wire.Rollback, name)
}

// Rebuild is [runtime.Store.Rebuild].
func (c *Client) Rebuild(ctx context.Context, name string) (runtime.Installed, error) {
	return call(ctx, c, wire.Rebuild, name)
}

// Remove is [runtime.Store.Remove].
func (c *Client) Remove(ctx context.Context, name string) (runtime.Plugin, error) {
	return call(ctx, c, wire.Remove, name)
}

// Plugins is [runtime.Store.Plugins].
func (c *Client) Plugins(ctx context.Context) ([]runtime.Plugin, error) {
	return call(ctx, c, wire.Plugins, wire.None{})
}

// Inspect is [runtime.Store.Inspect].
func (c *Client) Inspect(ctx context.Context, request runtime.ProjectionRequest) (runtime.Inspection, error) {
	return call(ctx, c, wire.Inspect, request)
}

// PluginLog is [runtime.Store.PluginLog].
func (c *Client) PluginLog(ctx context.Context, request runtime.ProjectionRequest) (runtime.PluginLog, error) {
	return call(ctx, c, wire.PluginLog, request)
}

// DeadLetters is [runtime.Store.DeadLetters].
func (c *Client) DeadLetters(ctx context.Context, request runtime.ProjectionRequest) (runtime.DeadLetters, error) {
	return call(ctx, c, wire.DeadLetters, request)
}

// Skip is [runtime.Store.Skip].
func (c *Client) Skip(ctx context.Context, request runtime.DeadLetterRequest) (runtime.ProjectionStatus, error) {
	return call(ctx, c, wire.Skip, request)
}

// Retry is [runtime.Store.Retry].
func (c *Client) Retry(ctx context.Context, request runtime.DeadLetterRequest) (runtime.ProjectionStatus, error) {
	return call(ctx, c, wire.Retry, request)
}

// Diff is [runtime.Store.Diff].
func (c *Client) Diff(ctx context.Context, request runtime.DiffRequest) (runtime.Diff, error) {
	return call(ctx, c, wire.Diff, request)
}

// SetSchema is [runtime.Store.SetSchema].
func (c *Client) SetSchema(ctx context.Context, request runtime.SchemaRequest) (runtime.Schema, error) {
	return call(ctx, c, wire.SetSchema, request)
}

// RemoveSchema is [runtime.Store.RemoveSchema].
func (c *Client) RemoveSchema(ctx context.Context, eventType string) (runtime.Schema, error) {
	return call(ctx, c, wire.RemoveSchema, eventType)
}

// Schemas is [runtime.Store.Schemas].
func (c *Client) Schemas(ctx context.Context) ([]runtime.Schema, error) {
	return call(ctx, c, wire.Schemas, wire.None{})
}

// Decide is [runtime.Store.Decide].
func (c *Client) Decide(ctx context.Context, request runtime.DecideRequest) (runtime.Decided, error) {
	return call(ctx, c, wire.Decide, request)
}

// Why is [runtime.Store.Why].
func (c *Client) Why(ctx context.Context, request runtime.WhyRequest) (runtime.Provenance, error) {
	return call(ctx, c, wire.Why, request)
}

// WhyNot is [runtime.Store.WhyNot].
func (c *Client) WhyNot(ctx context.Context, request runtime.WhyNotRequest) (runtime.Diagnosis, error) {
	return call(ctx, c, wire.WhyNot, request)
}

// Sources is [runtime.Store.Sources].
func (c *Client) Sources(ctx context.Context) ([]runtime.SourceStatus, error) {
	return call(ctx, c, wire.Sources, wire.None{})
}

// SourceDeadLetters is [runtime.Store.SourceDeadLetters].
func (c *Client) SourceDeadLetters(ctx context.Context, request runtime.SourceRequest) (runtime.SourceDeadLetters, error) {
	return call(ctx, c, wire.SourceDeadLetters, request)
}

// RetrySource is [runtime.Store.RetrySource].
func (c *Client) RetrySource(ctx context.Context, request runtime.SourceRequest) (runtime.SourceRetried, error) {
	return call(ctx, c, wire.RetrySource, request)
}

// DismissSource is [runtime.Store.DismissSource].
func (c *Client) DismissSource(ctx context.Context, request runtime.SourceRequest) (runtime.SourceDeadLetters, error) {
	return call(ctx, c, wire.DismissSource, request)
}

// WhoAmI is [runtime.Store.WhoAmI].
func (c *Client) WhoAmI(ctx context.Context) (runtime.Token, error) {
	return call(ctx, c, wire.WhoAmI, wire.None{})
}

// CreateToken is [runtime.Store.CreateToken].
func (c *Client) CreateToken(ctx context.Context, request runtime.TokenRequest) (runtime.NewToken, error) {
	return call(ctx, c, wire.CreateToken, request)
}

// Tokens is [runtime.Store.Tokens].
func (c *Client) Tokens(ctx context.Context, tenant string) ([]runtime.Token, error) {
	return call(ctx, c, wire.Tokens, tenant)
}

// RevokeToken is [runtime.Store.RevokeToken].
func (c *Client) RevokeToken(ctx context.Context, lookup runtime.TokenLookup) (runtime.Token, error) {
	return call(ctx, c, wire.RevokeToken, lookup)
}

// Limits is [runtime.Store.Limits].
func (c *Client) Limits(ctx context.Context, tenant string) (runtime.TenantLimits, error) {
	return call(ctx, c, wire.Limits, tenant)
}

// SetLimits is [runtime.Store.SetLimits].
func (c *Client) SetLimits(ctx context.Context, request runtime.TenantLimits) (runtime.TenantLimits, error) {
	return call(ctx, c, wire.SetLimits, request)
}
