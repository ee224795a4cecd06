package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/event"
)

// Activity lists the long work under way, for a progress display to poll.
func (s *Store) Activity(ctx context.Context) ([]Work, error) {
	return s.status.Activity(ctx)
}

// Append stores a batch of one tenant's events, all or nothing, and returns
// once it is durable. An empty tenant means the one that the events name, or
// else the default. A refusal caused by one event is an [*event.Error].
func (s *Store) Append(ctx context.Context, tenant string, events ...event.Event) (Appended, error) {
	return s.ingest.Append(ctx, tenant, events...)
}

// Approve stores an approved decision or procedure, and ends its revision before.
// It is the only way to the standing "approved". Whoever authenticates a caller
// must check its right to approve, as package server does.
func (s *Store) Approve(ctx context.Context, request ApproveRequest) (Record, error) {
	return s.trust.Approve(ctx, request)
}

// WhoAmI says who a call is made for, as [TokenOf] does.
func (s *Store) WhoAmI(ctx context.Context) (Token, error) {
	return s.access.WhoAmI(ctx)
}

// SetAuthority makes some sources authoritative for a domain, in place of any
// before. It settles the disputes that stand as well as later ones.
func (s *Store) SetAuthority(ctx context.Context, request AuthorityRequest) (Authority, error) {
	return s.trust.SetAuthority(ctx, request)
}

// RemoveAuthority ends a domain's policy and returns it. The disputes that it
// had settled are open again.
func (s *Store) RemoveAuthority(ctx context.Context, request AuthorityRequest) (Authority, error) {
	return s.trust.RemoveAuthority(ctx, request)
}

// Authorities returns the policy in force.
func (s *Store) Authorities(ctx context.Context, request AuthoritiesRequest) (Authorities, error) {
	return s.trust.Authorities(ctx, request)
}

// Capture sanitises, shapes and stores observations, and returns once they are
// durable. An observation's id becomes that of the event that recall finds. If
// one is malformed none is stored, and the error is an [*event.Error] with its
// index. After any other failure, send them all again.
func (s *Store) Capture(ctx context.Context, request CaptureRequest) (Captured, error) {
	return s.agent.Capture(ctx, request)
}

// CheckAppend stores nothing, and refuses a batch as [Store.Append] would now: for
// its envelopes, schemas, corrections, forgotten sources, and ids that stored events
// have. It counts what would be appended. It does not judge expected_offset or
// expected_version, or the batch's ids against each other.
func (s *Store) CheckAppend(ctx context.Context, request CheckAppendRequest) (Appended, error) {
	return s.ingest.CheckAppend(ctx, request)
}

// Context writes what an agent should know into a budget of tokens.
func (s *Store) Context(ctx context.Context, request ContextRequest) (Context, error) {
	return s.recall.Context(ctx, request)
}

// Correct ends a memory and puts a value in its place. The old one leaves recall,
// and stays in the history. A corrected note gets its new text in the graph too.
func (s *Store) Correct(ctx context.Context, request CorrectRequest) (Claimed, error) {
	return s.trust.Correct(ctx, request)
}

// Retract ends a memory with nothing in its place. It leaves recall, and stays in
// the history. A retracted node is deleted from the graph too.
func (s *Store) Retract(ctx context.Context, request RetractRequest) (Claimed, error) {
	return s.trust.Retract(ctx, request)
}

// DeadLetters lists the events that a projection could not fold.
func (s *Store) DeadLetters(ctx context.Context, request ProjectionRequest) (DeadLetters, error) {
	return s.plugins.DeadLetters(ctx, request)
}

// Skip has a projection go on without a dead letter. The skip is kept in the log,
// holds for this version of the plugin, and still counts in its answers.
func (s *Store) Skip(ctx context.Context, request DeadLetterRequest) (ProjectionStatus, error) {
	return s.plugins.Skip(ctx, request)
}

// Retry gives dead letters to a projection again, skipped ones too. It folds
// again from before them, so events keep their order.
func (s *Store) Retry(ctx context.Context, request DeadLetterRequest) (ProjectionStatus, error) {
	return s.plugins.Retry(ctx, request)
}

// Decide records a decision with the exact memories that it relied on: those that
// a recall selects now, those that the request names, or both.
func (s *Store) Decide(ctx context.Context, request DecideRequest) (Decided, error) {
	return s.provenance.Decide(ctx, request)
}

// Deliver writes the project's index and latest sessions, or the memories that
// bear on a prompt, less what the session has had since its last compaction.
// It records what it delivered, and what the budget cut.
func (s *Store) Deliver(ctx context.Context, request DeliverRequest) (Delivery, error) {
	return s.delivery.Deliver(ctx, request)
}

// Diff runs two versions of a plugin on a tenant's log, to the same offset, and
// returns the answers that differ. Nothing is installed.
func (s *Store) Diff(ctx context.Context, request DiffRequest) (Diff, error) {
	return s.plugins.Diff(ctx, request)
}

// Evaluate syncs a tenant, and then asks every question of each arm and of all.
func (s *Store) Evaluate(ctx context.Context, request EvalRequest) (Evaluation, error) {
	return s.evaluate.Evaluate(ctx, request)
}

// Event returns the event with an id, or [ErrNotFound], which is also all that
// a caller is told of an event outside its projects.
func (s *Store) Event(ctx context.Context, tenant, id string) (event.Event, error) {
	return s.reads.Event(ctx, tenant, id)
}

// Events returns a page of a tenant's events.
func (s *Store) Events(ctx context.Context, request EventsRequest) (EventsPage, error) {
	return s.reads.Events(ctx, request)
}

// Expand returns an event whole, with its neighbours in its thread and in the graph.
func (s *Store) Expand(ctx context.Context, request ExpandRequest) (Expanded, error) {
	return s.recall.Expand(ctx, request)
}

// Tenants lists the tenants that have events.
func (s *Store) Tenants(ctx context.Context) (Tenants, error) {
	return s.archive.Tenants(ctx)
}

// Export returns a page of a tenant's whole log.
func (s *Store) Export(ctx context.Context, request ExportRequest) (ExportPage, error) {
	return s.archive.Export(ctx, request)
}

// ExportSetup is [Store.Export] for the plugins, schemas, tokens and all else
// that belongs to no tenant.
func (s *Store) ExportSetup(ctx context.Context, request ExportRequest) (ExportPage, error) {
	return s.archive.ExportSetup(ctx, request)
}

// Forget erases events for good, with all that was derived from them. Once it
// has returned, no answer shows them and no file in the data directory holds
// them. Projections fold again from before the first of them. A receipt without
// content stays, by which their ids are never stored again.
func (s *Store) Forget(ctx context.Context, request ForgetRequest) (Forgotten, error) {
	return s.forget.Forget(ctx, request)
}

// ChangeGraph adds a node or an edge, embeds a node, or deletes one.
func (s *Store) ChangeGraph(ctx context.Context, change GraphChange) (GraphChanged, error) {
	return s.graph.ChangeGraph(ctx, change)
}

// UnfinishedErasures lists the erasures that hold up a tenant.
func (s *Store) UnfinishedErasures() []UnfinishedErasure {
	return s.eraser.UnfinishedErasures()
}

// Impact says which installed plugins a writer's new schemas or events would
// break. It changes nothing.
func (s *Store) Impact(ctx context.Context, request ImpactRequest) (Impact, error) {
	return s.plugins.Impact(ctx, request)
}

// Import stores exported events as they were: with their offsets, times and
// stamps, and the runtime's own among them. The tenant must hold nothing but the
// start of the same export, so an import that was cut short can be repeated.
func (s *Store) Import(ctx context.Context, request ImportRequest) (Appended, error) {
	return s.archive.Import(ctx, request)
}

// Install adds a plugin or upgrades one, and returns once it has folded the log.
// The new version catches up beside the old, which answers until then. If
// anything fails, nothing has changed.
//
// Unless forced, it fails with [ErrContract] for a plugin that contradicts a
// writer's schema or the events in the log, that halts, or that leaves more
// dead letters than the version it would replace.
func (s *Store) Install(ctx context.Context, request InstallRequest) (Installed, error) {
	return s.plugins.Install(ctx, request)
}

// Rollback returns a plugin to the version that it replaced, as an upgrade would.
// A second rollback undoes the first.
func (s *Store) Rollback(ctx context.Context, name string) (Installed, error) {
	return s.plugins.Rollback(ctx, name)
}

// Rebuild throws away a plugin's checkpoints and folds the whole log again, for
// every tenant. Its projections answer meanwhile.
func (s *Store) Rebuild(ctx context.Context, name string) (Installed, error) {
	return s.plugins.Rebuild(ctx, name)
}

// Propose stores a candidate lesson. Recall finds it, with its writer's standing
// and no more: only [Store.Approve] makes a record of it.
func (s *Store) Propose(ctx context.Context, request ProposeRequest) (Claimed, error) {
	return s.trust.Propose(ctx, request)
}

// Limits returns a tenant's limits.
func (s *Store) Limits(ctx context.Context, tenant string) (TenantLimits, error) {
	return s.access.Limits(ctx, tenant)
}

// SetLimits replaces all of a tenant's limits. A change to its plugins' memory
// loads them again, so one that had run out of memory goes on.
func (s *Store) SetLimits(ctx context.Context, request TenantLimits) (TenantLimits, error) {
	return s.access.SetLimits(ctx, request)
}

// Metrics returns the store's counters.
func (s *Store) Metrics(ctx context.Context) (Metrics, error) {
	return s.status.Metrics(ctx)
}

// Nodes returns nodes with their properties.
func (s *Store) Nodes(ctx context.Context, request NodesRequest) (Nodes, error) {
	return s.graph.Nodes(ctx, request)
}

// Observe stores a claim. If the fact has that value already, the claim supports
// it. If it has another, the fact is disputed: change a value with [Store.Correct].
func (s *Store) Observe(ctx context.Context, request ObserveRequest) (Claimed, error) {
	return s.trust.Observe(ctx, request)
}

// Plugins lists the installed plugins by name.
func (s *Store) Plugins(ctx context.Context) ([]Plugin, error) {
	return s.plugins.Plugins(ctx)
}

// Remove uninstalls a plugin and deletes its checkpoints. The log is untouched.
func (s *Store) Remove(ctx context.Context, name string) (Plugin, error) {
	return s.plugins.Remove(ctx, name)
}

// Inspect says what a plugin may read, and how often each field has arrived.
func (s *Store) Inspect(ctx context.Context, request ProjectionRequest) (Inspection, error) {
	return s.plugins.Inspect(ctx, request)
}

// PluginLog returns the end of what a projection has printed while folding.
func (s *Store) PluginLog(ctx context.Context, request ProjectionRequest) (PluginLog, error) {
	return s.plugins.PluginLog(ctx, request)
}

// Query asks one of a plugin's queries. The answer covers every event that was
// acknowledged before the call, or else its status and reason say what it lacks.
func (s *Store) Query(ctx context.Context, request QueryRequest) (Answer, error) {
	return s.reads.Query(ctx, request)
}

// Recall finds the events that bear on a question. An arm that is missing, behind
// or broken says so in the answer, and the others still answer.
func (s *Store) Recall(ctx context.Context, request RecallRequest) (Recalled, error) {
	return s.recall.Recall(ctx, request)
}

// Receipts returns the record of a tenant's erasures.
func (s *Store) Receipts(ctx context.Context, tenant string) (Receipts, error) {
	return s.forget.Receipts(ctx, tenant)
}

// Records lists the current revision of each approved record, apart from the
// candidate lessons.
func (s *Store) Records(ctx context.Context, request RecordsRequest) (Records, error) {
	return s.trust.Records(ctx, request)
}

// Remember stores a note as a node, where recall, the graph and the domain
// index all find it.
func (s *Store) Remember(ctx context.Context, request RememberRequest) (Remembered, error) {
	return s.graph.Remember(ctx, request)
}

// Retention returns a tenant's rules.
func (s *Store) Retention(ctx context.Context, tenant string) (Retention, error) {
	return s.forget.Retention(ctx, tenant)
}

// SetRetention adds, replaces or removes a rule, and returns the rules. A store
// that is not lazy applies them in the background.
func (s *Store) SetRetention(ctx context.Context, rule RetentionRule) (Retention, error) {
	return s.forget.SetRetention(ctx, rule)
}

// Expire erases what has outlived a tenant's rules.
func (s *Store) Expire(ctx context.Context, request ExpireRequest) (Forgotten, error) {
	return s.forget.Expire(ctx, request)
}

// Schemas lists the built-in and the registered schemas, by event type.
func (s *Store) Schemas(ctx context.Context) ([]Schema, error) {
	return s.plugins.Schemas(ctx)
}

// SetSchema registers a schema, which later appends must fit. Stored events stay
// as they are. Unless forced, it fails with [ErrContract] if a writer that kept
// to the schema could break an installed plugin.
func (s *Store) SetSchema(ctx context.Context, request SchemaRequest) (Schema, error) {
	return s.plugins.SetSchema(ctx, request)
}

// RemoveSchema stops checking appends of an event type.
func (s *Store) RemoveSchema(ctx context.Context, eventType string) (Schema, error) {
	return s.plugins.RemoveSchema(ctx, eventType)
}

// SourceDeadLetters lists what a source has not admitted.
func (s *Store) SourceDeadLetters(ctx context.Context, request SourceRequest) (SourceDeadLetters, error) {
	return s.sources.SourceDeadLetters(ctx, request)
}

// DismissSource gives dead letters up for good, so that answers no longer report
// them. It returns those that it dismissed.
func (s *Store) DismissSource(ctx context.Context, request SourceRequest) (SourceDeadLetters, error) {
	return s.sources.DismissSource(ctx, request)
}

// RetrySource fetches refused records again, and admits those that the present
// mapping and schemas let in. They come after whatever was admitted meanwhile.
func (s *Store) RetrySource(ctx context.Context, request SourceRequest) (SourceRetried, error) {
	return s.sources.RetrySource(ctx, request)
}

// Sources describes the sources that this process follows. It asks no broker.
func (s *Store) Sources(ctx context.Context) ([]SourceStatus, error) {
	return s.sources.Sources(ctx)
}

// Status describes a tenant's log and projections, after a short wait for them
// to catch up.
func (s *Store) Status(ctx context.Context, request StatusRequest) (Status, error) {
	return s.status.Status(ctx, request)
}

// Sync waits until a tenant's events are durable and embedded, and its projections
// have caught up, or until they can go no further. The status says which.
func (s *Store) Sync(ctx context.Context, request StatusRequest) (Status, error) {
	return s.status.Sync(ctx, request)
}

// CreateToken makes a token that is no stronger than the caller's own, and
// expires with that unless it says when. From the first token on, the store is
// served over TCP only to callers that have one.
func (s *Store) CreateToken(ctx context.Context, request TokenRequest) (NewToken, error) {
	return s.access.CreateToken(ctx, request)
}

// Tokens lists the tokens that the caller oversees, oldest first, with the
// revoked and the expired. A tenant that is not empty narrows the list.
func (s *Store) Tokens(ctx context.Context, tenant string) ([]Token, error) {
	return s.access.Tokens(ctx, tenant)
}

// RevokeToken ends a token, and the calls that are under way with it. Without
// Cascade, the tokens that it has made stay. One may be revoked again by its id.
func (s *Store) RevokeToken(ctx context.Context, lookup TokenLookup) (Token, error) {
	return s.access.RevokeToken(ctx, lookup)
}

// Verify reads everything stored and checks it. Damage is in the result; an
// error means that the check could not run.
func (s *Store) Verify(ctx context.Context) (Verified, error) {
	return s.status.Verify(ctx)
}

// Why tells which memories led to a decision and what has become of them, or
// where a memory came from and which decisions relied on it.
func (s *Store) Why(ctx context.Context, request WhyRequest) (Provenance, error) {
	return s.provenance.Why(ctx, request)
}

// WhyNot runs a recall, and follows one memory along its way there to the first
// step that loses it. To a caller that is bound to projects, whatever lies
// outside them was never captured.
func (s *Store) WhyNot(ctx context.Context, request WhyNotRequest) (Diagnosis, error) {
	return s.provenance.WhyNot(ctx, request)
}
