package runtime

import (
	"github.com/memrt/memrt/runtime/internal/access"
	"github.com/memrt/memrt/runtime/internal/agent"
	"github.com/memrt/memrt/runtime/internal/archive"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/cluster"
	"github.com/memrt/memrt/runtime/internal/delivery"
	"github.com/memrt/memrt/runtime/internal/eraser"
	"github.com/memrt/memrt/runtime/internal/evaluate"
	"github.com/memrt/memrt/runtime/internal/fate"
	"github.com/memrt/memrt/runtime/internal/forget"
	"github.com/memrt/memrt/runtime/internal/graph"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/ingest"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/provenance"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/recall"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/sources"
	"github.com/memrt/memrt/runtime/internal/status"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
	"github.com/memrt/memrt/runtime/internal/trust"
	"github.com/memrt/memrt/runtime/internal/vectors"
)

// Caller is who a call is made for. A call with none is the store's owner's,
// who sees every project and may claim any origin and source.
type Caller = access.Caller

// Right is a kind of call that a token may make.
type Right = access.Right

// Grant is what a token may do.
type Grant = access.Grant

// RateError says when a refused request may be made again.
type RateError = access.RateError

// Limits bound what one tenant may use. Zero means no limit of the tenant's own.
type Limits = access.Limits

// TenantLimits are the limits of a tenant.
type TenantLimits = access.TenantLimits

// Token describes a token, and never holds its secret.
type Token = access.Token

// TokenRequest makes a token.
type TokenRequest = access.TokenRequest

// NewToken is a token with its secret, which is not kept and cannot be shown again.
type NewToken = access.NewToken

// TokenLookup names a token.
type TokenLookup = access.TokenLookup

// RightAdmin includes the others. None of those includes another.
const (
	RightRead    = access.RightRead
	RightWrite   = access.RightWrite
	RightApprove = access.RightApprove
	RightAdmin   = access.RightAdmin
)

// CaptureOptions say what is done with an agent's observations.
type CaptureOptions = agent.CaptureOptions

// CaptureRequest reports what has happened in agents' sessions, in order.
type CaptureRequest = agent.CaptureRequest

// Captured counts what became of the observations.
type Captured = agent.Captured

// Exporter is a store to read whole: a [Store], or a client of one.
type Exporter = archive.Exporter

// ExportRequest asks for a page of all that a tenant's log holds, the runtime's
// own events included. [Exported] follows the pages.
type ExportRequest = archive.ExportRequest

// ExportPage is one page of an export, which is whole once Cursor is Through.
type ExportPage = archive.ExportPage

// Tenants names a store's tenants.
type Tenants = archive.Tenants

// ImportRequest continues a tenant's log with a batch of exported events.
type ImportRequest = archive.ImportRequest

// Copied counts what a backup, a restore or a copy took.
type Copied = archive.Copied

// Repaired tells what a repair saved and what it could not.
type Repaired = archive.Repaired

// LostEvents is a run of offsets that no receipt accounts for.
type LostEvents = archive.LostEvents

// Work is something long that the store is doing now.
type Work = background.Work

// ClusterOptions make a store one of several daemons on a Kafka log. Any daemon
// can read and write any tenant. The group decides which one keeps a tenant's
// projections warm and embeds its events.
type ClusterOptions = cluster.ClusterOptions

// ClusterStatus says which daemon has which partitions, as one daemon sees it.
type ClusterStatus = cluster.ClusterStatus

// Daemon is one member of a group.
type Daemon = cluster.Daemon

// DeliverRequest asks for what an agent should be told now.
type DeliverRequest = delivery.DeliverRequest

// Delivery is text for an agent's context. It is empty if there is nothing to tell.
type Delivery = delivery.Delivery

// Forgotten tells of an erasure.
type Forgotten = eraser.Forgotten

// UnfinishedErasure is an erasure that could not be finished. Its tenant cannot
// be read until it is, and the store goes on trying.
type UnfinishedErasure = eraser.UnfinishedErasure

// EvalRequest scores recall on questions whose evidence is known.
type EvalRequest = evaluate.EvalRequest

// LabelledQuestion is a question with the ids of the events that answer it.
type LabelledQuestion = evaluate.LabelledQuestion

// Evaluation holds a score for each arm alone, and for all of them together.
type Evaluation = evaluate.Evaluation

// EvalScore is how well one way of recalling did.
type EvalScore = evaluate.EvalScore

// State is what has become of a memory.
type State = fate.State

// The states of a memory.
const (
	// StateCurrent means that nothing has ended it.
	StateCurrent = fate.StateCurrent
	// StateDisputed means that it stands, beside another value for the same fact.
	StateDisputed = fate.StateDisputed
	// StateOverruled means that an approved or authoritative value outranks it.
	StateOverruled = fate.StateOverruled
	// StateSuperseded means that a correction, or a later version, replaced it.
	StateSuperseded = fate.StateSuperseded
	// StateRetracted means that it was withdrawn, with nothing in its place.
	StateRetracted = fate.StateRetracted
	// StateDeleted means that its node, edge or vector was deleted.
	StateDeleted = fate.StateDeleted
	// StateForgotten means that it was erased.
	StateForgotten = fate.StateForgotten
	// StateUnknown means that the caller can see no event with its id.
	StateUnknown = fate.StateUnknown
)

// ForgetRequest selects what to erase, in exactly one way.
type ForgetRequest = forget.ForgetRequest

// Receipt is the lasting record of one erasure.
type Receipt = forget.Receipt

// Receipts lists a tenant's erasures, oldest first.
type Receipts = forget.Receipts

// RetentionRule erases events once they have been stored for some time.
type RetentionRule = forget.RetentionRule

// Retention is a tenant's rules. An event expires by the first that it outlives.
type Retention = forget.Retention

// ExpireRequest applies a tenant's rules now.
type ExpireRequest = forget.ExpireRequest

// GraphChange is exactly one change to the graph. Unlike an append, it is refused
// if it names a node that the graph does not have. A node is named by its entity
// id, or by a bare id that only it has.
type GraphChange = graph.GraphChange

// NewNode is a node to add.
type NewNode = graph.NewNode

// NewEdge is an edge to add. It takes its source's project, or else its target's.
type NewEdge = graph.NewEdge

// NodeEmbedding gives a node a vector of the caller's, in place of any before. Text
// alone becomes its property "embedded_text", and is embedded as all text is.
type NodeEmbedding = graph.NodeEmbedding

// GraphChanged names the event that made a change.
type GraphChanged = graph.GraphChanged

// NodesRequest reads nodes of the graph: those that it names, or else the newest of a type.
type NodesRequest = graph.NodesRequest

// Node is a node as the graph has it now.
type Node = graph.Node

// Nodes leaves out whatever is unknown, deleted or outside the caller's projects.
type Nodes = graph.Nodes

// RememberRequest writes a note as a node of the graph.
type RememberRequest = graph.RememberRequest

// Remembered names a stored note.
type Remembered = graph.Remembered

// Health says how far an answer can be relied on.
type Health = health.Health

// Anything but OK comes with a reason.
const (
	// OK means that the answer covers every acknowledged event.
	OK = health.OK
	// Partial means that the answer is behind, or leaves out dead letters.
	Partial = health.Partial
	// Unavailable means that there is no answer.
	Unavailable = health.Unavailable
)

// Appended is the outcome of a stored batch.
type Appended = ingest.Appended

// CheckAppendRequest is a batch to try.
type CheckAppendRequest = ingest.CheckAppendRequest

// DeadLetter is an event that a projection could not fold.
type DeadLetter = plugins.DeadLetter

// DeadLetters lists a projection's dead letters, oldest first.
type DeadLetters = plugins.DeadLetters

// DeadLetterRequest names a dead letter to skip or retry.
type DeadLetterRequest = plugins.DeadLetterRequest

// DiffRequest compares two versions of a plugin on a tenant's log.
type DiffRequest = plugins.DiffRequest

// Diff holds the answers that differ between two versions of a plugin.
type Diff = plugins.Diff

// Difference is one question that two versions answer differently.
type Difference = plugins.Difference

// ImpactRequest describes what a writer is about to emit.
type ImpactRequest = plugins.ImpactRequest

// Impact lists the installed plugins that a writer's change would break.
type Impact = plugins.Impact

// Break is one way in which a plugin and a writer do not fit.
type Break = plugins.Break

// InstallRequest installs a plugin, or upgrades the one of the same name.
type InstallRequest = plugins.InstallRequest

// Installed is the outcome of an install, a rollback or a rebuild.
type Installed = plugins.Installed

// Plugin describes an installed plugin.
type Plugin = plugins.Plugin

// Inspection says what a plugin may read, and what it has been getting.
type Inspection = plugins.Inspection

// Arrivals counts what has reached one of a plugin's declarations.
type Arrivals = plugins.Arrivals

// FieldArrivals counts the events that had one declared field, other than as null.
type FieldArrivals = plugins.FieldArrivals

// PluginLog is the end of what a projection has printed.
type PluginLog = plugins.PluginLog

// SchemaRequest registers the JSON Schema of an event type's payload, for every
// tenant. It replaces an earlier one.
type SchemaRequest = plugins.SchemaRequest

// Schema is what appends of one event type are checked against.
type Schema = plugins.Schema

// TrialRequest tries a plugin on given events, apart from any store.
type TrialRequest = plugins.TrialRequest

// Conditions vary one run of a [Trial]. The zero value is how a store runs a plugin.
type Conditions = plugins.Conditions

// Outcome is what one run of a [Trial] did.
type Outcome = plugins.Outcome

// Reply is a trial's answer to one question.
type Reply = plugins.Reply

// Trial is a plugin and a throw-away log to run it on, in the real sandbox.
// Package contracts is built on it. It is safe for concurrent use.
type Trial = plugins.Trial

// DecideRequest records an action with the memories that led to it.
type DecideRequest = provenance.DecideRequest

// Decided names a stored decision.
type Decided = provenance.Decided

// WhyRequest asks for the provenance of a decision or a memory.
type WhyRequest = provenance.WhyRequest

// Provenance is the path from sources to an action. It reads in the order of its
// fields: the recall selected the memories, each from its own sources; they led
// to the subject; and the decisions relied on that.
type Provenance = provenance.Provenance

// Reliance is a decision that relied on a memory.
type Reliance = provenance.Reliance

// Timing places the end of a memory against a decision, by the log's order.
type Timing = provenance.Timing

// Evidence is an event as provenance shows it.
type Evidence = provenance.Evidence

// RecordedRecall is the recall behind a decision, and what it selects when it
// is run again at its offset.
type RecordedRecall = provenance.RecordedRecall

// Replay is a recorded recall run again, with the plugins and models of today.
type Replay = provenance.Replay

// Trace is one event, with where it came from and what has become of it.
type Trace = provenance.Trace

// Ancestor is an event that another was made from.
type Ancestor = provenance.Ancestor

// WhyNotRequest asks where a recall loses a memory.
type WhyNotRequest = provenance.WhyNotRequest

// Absence is the reason for what a recall does with a memory.
type Absence = provenance.Absence

// Diagnosis says where a memory was lost, and what to do about it.
type Diagnosis = provenance.Diagnosis

// ArmFinding is what one arm made of a memory.
type ArmFinding = provenance.ArmFinding

// DeliveryFinding is what a hook's delivery did with a memory.
type DeliveryFinding = provenance.DeliveryFinding

// A decision made after the end relied on what was already known to be wrong.
const (
	BeforeDecision = provenance.BeforeDecision
	AfterDecision  = provenance.AfterDecision
)

// The reasons, in the order of a memory's way to an agent.
const (
	AbsenceNeverCaptured = provenance.AbsenceNeverCaptured
	AbsenceSpooled       = provenance.AbsenceSpooled
	AbsenceRejected      = provenance.AbsenceRejected
	AbsenceForgotten     = provenance.AbsenceForgotten
	AbsenceSuperseded    = provenance.AbsenceSuperseded
	AbsenceOutOfScope    = provenance.AbsenceOutOfScope
	AbsenceNotIndexed    = provenance.AbsenceNotIndexed
	AbsenceNotEnriched   = provenance.AbsenceNotEnriched
	AbsenceNoMatch       = provenance.AbsenceNoMatch
	AbsenceBelowLimit    = provenance.AbsenceBelowLimit
	AbsenceOverBudget    = provenance.AbsenceOverBudget
	// AbsenceDelivered means that it is not absent.
	AbsenceDelivered = provenance.AbsenceDelivered
)

// EventsRequest selects a page of a tenant's events, oldest first.
type EventsRequest = reads.EventsRequest

// EventsPage is one page of events.
type EventsPage = reads.EventsPage

// Question is a query with its arguments.
type Question = reads.Question

// QueryRequest asks one of a plugin's queries.
type QueryRequest = reads.QueryRequest

// Answer is a query's result, and how far to trust it.
type Answer = reads.Answer

// Tier says how much of memory a context holds.
type Tier = recall.Tier

// ContextRequest asks for text to put in a prompt.
type ContextRequest = recall.ContextRequest

// Context is text for a prompt. Stored text in it is quoted, a memory to a line.
type Context = recall.Context

// ExpandRequest asks for the whole evidence behind a hit.
type ExpandRequest = recall.ExpandRequest

// Expanded is an event in full, with what surrounds it.
type Expanded = recall.Expanded

// Cut is what kept a candidate out of an answer.
type Cut = recall.Cut

// Explanation is how a recall came to its hits. Each list is the best first, and
// goes 20 past the limit.
type Explanation = recall.Explanation

// Ranked is an event's place in one ranking.
type Ranked = recall.Ranked

// Hit is one recalled event.
type Hit = recall.Hit

// Source holds the known keys of an event's metadata. They are its writer's claims.
type Source = recall.Source

// RecallRequest looks for the events that bear on a question.
type RecallRequest = recall.RecallRequest

// Recalled is the answer to a recall.
type Recalled = recall.Recalled

// Arm is one arm's part in a recall.
type Arm = recall.Arm

// The limit applies first, and the budget to what it leaves.
const (
	CutByLimit  = recall.CutByLimit
	CutByBudget = recall.CutByBudget
	// CutAsDuplicate is for the raw or the shaped event of a tool call, when the other stands for it.
	CutAsDuplicate = recall.CutAsDuplicate
)

// Each tier costs more tokens than the one before.
const (
	// L0 counts what memory holds.
	L0 = recall.L0
	// L1 adds the most recent memories.
	L1 = recall.L1
	// L2 is the domain index, and what the vectors and the graph have on a query.
	L2 = recall.L2
)

// ProjectionRequest names one plugin's projection of one tenant.
type ProjectionRequest = setup.ProjectionRequest

// ProjectionStatus is the state of one plugin for one tenant.
type ProjectionStatus = setup.ProjectionStatus

// SourceRequest selects a source's dead letters.
type SourceRequest = sources.SourceRequest

// SourceDeadLetter is a run of one partition's records that were not admitted,
// for one reason. It holds nothing of their content.
type SourceDeadLetter = sources.SourceDeadLetter

// SourceDeadLetters lists dead letters, by partition and offset.
type SourceDeadLetters = sources.SourceDeadLetters

// SourceRefusal explains why one record is not admitted. It is never stored.
type SourceRefusal = sources.SourceRefusal

// SourceRetried counts the records of a retry.
type SourceRetried = sources.SourceRetried

// SourceOptions name a topic whose records are admitted into the log.
type SourceOptions = sources.SourceOptions

// SampleRequest asks what some of a topic's records would become.
type SampleRequest = sources.SampleRequest

// SampledRecord is what became of one record: an event, a refusal, or neither
// for a tombstone that the mapping skips.
type SampledRecord = sources.SampledRecord

// SourceStatus is the state of one source.
type SourceStatus = sources.SourceStatus

// SourcePartition is how far one partition of a source has been admitted.
type SourcePartition = sources.SourcePartition

// Metrics are the store's counters since it was opened. Reading them wakes nothing.
type Metrics = status.Metrics

// PluginMetrics sums one plugin's projections that are in memory.
type PluginMetrics = status.PluginMetrics

// StatusRequest asks about one tenant, for [Store.Status] and [Store.Sync].
type StatusRequest = status.StatusRequest

// Status is the state of a tenant's log and projections.
type Status = status.Status

// Verified is the outcome of a full check of the stored data.
type Verified = status.Verified

// KafkaOptions keep the log in a Kafka topic. Only Address has no default.
type KafkaOptions = storage.KafkaOptions

// LogStatus is the state of a log in Kafka.
type LogStatus = storage.LogStatus

// PartitionStatus says how far a daemon has read one partition of the log.
type PartitionStatus = storage.PartitionStatus

// BrokerCopy says whether the broker still has the records of an erasure.
type BrokerCopy = storage.BrokerCopy

// AsOf names a point in the log: what had been recorded by an offset, or by a
// time. Its zero value is the present.
type AsOf = timeline.AsOf

// ApproveRequest makes, revises or withdraws an approved record. A revision keeps
// the kind, owner and project that it does not give.
type ApproveRequest = trust.ApproveRequest

// Authority says whose word settles the disputes of a domain.
type Authority = trust.Authority

// AuthorityRequest sets or removes the policy of one domain.
type AuthorityRequest = trust.AuthorityRequest

// AuthoritiesRequest asks for a tenant's policy.
type AuthoritiesRequest = trust.AuthoritiesRequest

// Authorities is a tenant's policy, in order of domain.
type Authorities = trust.Authorities

// CorrectRequest replaces a memory.
type CorrectRequest = trust.CorrectRequest

// RetractRequest withdraws a memory. Its other fields are those of [CorrectRequest].
type RetractRequest = trust.RetractRequest

// ProposeRequest stores a candidate lesson.
type ProposeRequest = trust.ProposeRequest

// Lesson is a candidate that nobody has approved, corrected or retracted.
type Lesson = trust.Lesson

// Attribution says where a claim comes from, and its scope for recall. It becomes
// the event's metadata. The stamp vouches for Source and Origin only as far as
// the caller may claim them.
type Attribution = trust.Attribution

// ObserveRequest claims that a key of an entity has a value.
type ObserveRequest = trust.ObserveRequest

// Claimed names a stored observation, correction, retraction or lesson.
type Claimed = trust.Claimed

// Record is one revision of an approved decision or procedure.
type Record = trust.Record

// RecordsRequest asks for approved records and candidate lessons.
type RecordsRequest = trust.RecordsRequest

// Records is a page of what has been approved, and of what waits. Both are oldest first.
type Records = trust.Records

// EmbeddingStatus says how far a tenant's events have been embedded.
type EmbeddingStatus = vectors.EmbeddingStatus
