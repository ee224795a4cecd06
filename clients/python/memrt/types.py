# Written by `make clients` from the OpenAPI document. Do not edit.
"""The requests and answers of the whole API."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict


class Ack(TypedDict):
    duplicate: NotRequired[bool]
    forgotten: NotRequired[bool]
    id: str
    offset: int
    version: NotRequired[int]


class AddedMemories(TypedDict):
    duplicates: int
    ids: list[str]
    skipped: int


class Answer(TypedDict):
    counts_from: NotRequired[str]
    dead_letters: int
    halted: NotRequired[bool]
    lag: int
    note: NotRequired[str]
    offset: int
    reason: NotRequired[str]
    result: Any
    status: Literal["ok", "partial", "unavailable"]


class Appended(TypedDict):
    appended: int
    duplicates: int
    events: NotRequired[list[Ack] | None]
    last_offset: int


class Arm(TypedDict):
    halted: NotRequired[bool]
    hits: int
    reason: NotRequired[str]
    role: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]


class ArmFinding(TypedDict):
    halted: NotRequired[bool]
    hits: int
    lacks: NotRequired[str]
    rank: NotRequired[int]
    reason: NotRequired[str]
    role: NotRequired[str]
    score: NotRequired[float]
    status: Literal["ok", "partial", "unavailable"]


class Authority(TypedDict):
    domain: str
    keys: list[str] | None
    offset: int
    sources: list[str] | None


class AuthorityRequest(TypedDict):
    keys: NotRequired[list[str] | None]
    sources: list[str] | None


class Break(TypedDict):
    event_type: str
    field: NotRequired[str]
    message: str
    plugin: str


class BrokerCopy(TypedDict):
    confirmed_at: NotRequired[str]
    due_at: NotRequired[str]
    gone: bool


class Captured(TypedDict):
    captured: int
    duplicates: int
    last_offset: int
    skipped: int


class Change(TypedDict):
    deleted: NotRequired[bool]
    error: NotRequired[str]
    key: str
    key_base64: NotRequired[str]
    offset: int
    value: Any


class ChangesPage(TypedDict):
    changes: list[Change] | None
    cursor: str
    more: bool
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]


class ChatMessage(TypedDict):
    content: NotRequired[Any]
    """
    A string, or a list of parts.
    """
    role: NotRequired[str]
    """
    user, assistant, tool, system or developer. An item such as a function call has a type instead.
    """
    timestamp: NotRequired[str | None]
    """
    When it was said. Now by default.
    """
    type: NotRequired[str]


class Claimed(TypedDict):
    duplicate: NotRequired[bool]
    entity_id: NotRequired[str]
    forgotten: NotRequired[bool]
    id: str
    key: NotRequired[str]
    offset: int
    version: NotRequired[int]


class ContextRequest(TypedDict):
    as_of: NotRequired[int | str | None]
    """
    An offset or an RFC 3339 time: only what had been recorded by then.
    """
    filters: NotRequired[dict[str, Any]]
    limit: NotRequired[int]
    max_tokens: NotRequired[int]
    min_relevance: NotRequired[float]
    no_index: NotRequired[bool]
    or_no_project: NotRequired[bool]
    project: NotRequired[str]
    query: NotRequired[str]
    since: NotRequired[str]
    tier: NotRequired[str]
    time_zone: NotRequired[str]
    until: NotRequired[str]


class CorrectMemoryRequest(TypedDict):
    if_current: NotRequired[bool]
    origin: NotRequired[str]
    text: str
    user_id: str


class CorrectRequest(TypedDict):
    agent: NotRequired[str]
    expected_offset: NotRequired[int]
    id: NotRequired[str]
    if_current: NotRequired[bool]
    origin: NotRequired[str]
    project: NotRequired[str]
    session_id: NotRequired[str]
    source: NotRequired[str]
    source_event_id: NotRequired[str]
    source_version: NotRequired[str]
    supersedes: str
    value: Any


class CreatedEvent(TypedDict):
    event_id: str
    timestamp: NotRequired[str]
    version: NotRequired[int]


class Daemon(TypedDict):
    address: NotRequired[str]
    owns: list[int] | None
    self: NotRequired[bool]
    standby: list[int] | None


class DeadLetter(TypedDict):
    dismissed: NotRequired[bool]
    event_id: str
    event_type: str
    field: NotRequired[str]
    halts: NotRequired[bool]
    kind: str
    offset: int
    reason: str
    remedy: NotRequired[str]


class DeadLetters(TypedDict):
    dead_letters: list[DeadLetter] | None
    reason: NotRequired[str]
    total: int


class DeliverRequest(TypedDict):
    max_tokens: NotRequired[int]
    project: str
    prompt: NotRequired[str]
    prompt_id: NotRequired[str]
    session: str
    time_zone: NotRequired[str]


class Delivery(TypedDict):
    cut: list[str]
    delivered: list[str]
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]
    text: str
    tokens: int


class DeliveryFinding(TypedDict):
    cut: bool
    max_tokens: int
    prompt_id: NotRequired[str]
    recorded_at: str
    session_id: str


class Difference(TypedDict):
    arguments: NotRequired[Any]
    new: Answer
    old: Answer
    query: str


class Document(TypedDict):
    modified: NotRequired[str]
    name: NotRequired[str]
    path: NotRequired[str]
    text: str


class EarlierVersion(TypedDict):
    id: str
    standing: str
    timestamp: str
    value: Any


class EmbeddingStatus(TypedDict):
    model: str
    pending: int
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]


class EvalScore(TypedDict):
    median_ms: float
    mrr: float
    name: str
    reason: NotRequired[str]
    recall: list[float] | None
    status: Literal["ok", "partial", "unavailable"]


class Evaluation(TypedDict):
    cutoffs: list[int] | None
    questions: int
    scores: list[EvalScore] | None
    unknown: NotRequired[list[str] | None]


class EventAck(TypedDict):
    data: NotRequired[CreatedEvent]
    """
    For AllSource's SDKs. An event of a batch has none.
    """
    duplicate: NotRequired[bool]
    event_id: NotRequired[str]
    """
    The same as id.
    """
    forgotten: NotRequired[bool]
    id: str
    offset: int
    timestamp: NotRequired[str]
    version: NotRequired[int]


class ExpandRequest(TypedDict):
    as_of: NotRequired[int | str | None]
    """
    An offset or an RFC 3339 time: only what had been recorded by then.
    """
    id: str
    window: NotRequired[int]


class ExpireRequest(TypedDict):
    dry_run: NotRequired[bool]


class ExtractionStatus(TypedDict):
    pending: int
    reason: NotRequired[str]
    skipped: int
    status: Literal["ok", "partial", "unavailable"]


class Fault(TypedDict):
    count: int
    detail: NotRequired[str]
    kind: str
    last: str


class Feature(TypedDict):
    description: str
    part: float
    signal: str
    value: float


class Feed(TypedDict):
    cursor: str
    erasures: str
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]
    tenant: str


class FieldArrivals(TypedDict):
    events: int
    path: str
    rare: NotRequired[str]
    required: bool
    type: str


class ForgetRequest(TypedDict):
    all: NotRequired[bool]
    dry_run: NotRequired[bool]
    entity_id: NotRequired[str]
    expected_plan: NotRequired[str]
    ids: NotRequired[list[str] | None]
    project: NotRequired[str]
    session_id: NotRequired[str]
    versions: NotRequired[bool]


class ForgottenText(TypedDict):
    derived: NotRequired[bool]
    entity_id: str
    event_type: str
    id: str
    text: str
    truncated: NotRequired[bool]


class GraphChanged(TypedDict):
    entity_id: str
    id: str
    offset: int


class Healthy(TypedDict):
    service: Literal["memrt"]
    status: Literal["healthy"]


class HistoryChecked(TypedDict):
    projects: NotRequired[list[str] | None]
    states: list[str] | None


class HistoryItem(TypedDict):
    id: str
    session: NotRequired[str]


class Impact(TypedDict):
    breaks: list[Break] | None
    checked: list[str] | None


class ImportMarkdownRequest(TypedDict):
    documents: list[Document] | None
    dry_run: NotRequired[bool]
    project: NotRequired[str]


class Installed(TypedDict):
    builtin: bool
    dead_letters: int
    description: NotRequired[str]
    displaced: NotRequired[list[str] | None]
    folded: int
    hash: str
    installed_at: NotRequired[str]
    name: str
    previous: NotRequired[str]
    queries: list[str] | None
    reads: list[str] | None
    roles: NotRequired[list[str] | None]
    tenants: NotRequired[list[str] | None]
    texts: NotRequired[list[str] | None]
    unchanged: NotRequired[bool]
    version: str
    warnings: NotRequired[list[str] | None]


class Installing(TypedDict):
    dead_letters: int
    lag: int
    plugin: NotRequired[str]
    stage: Literal["compiling", "waiting", "folding", "folded"]
    version: NotRequired[str]


class LabelledQuestion(TypedDict):
    evidence: list[str] | None
    project: NotRequired[str]
    query: str


class Limits(TypedDict):
    burst: NotRequired[int]
    plugin_memory_bytes: NotRequired[int]
    requests_per_second: NotRequired[float]
    table_bytes: NotRequired[int]


class ListedProject(TypedDict):
    last_stored: str
    memories: int
    name: str


class ListedProjects(TypedDict):
    more: NotRequired[bool]
    projects: list[ListedProject]
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]


class ManifestQuery(TypedDict):
    allow: NotRequired[bool]
    arguments: dict[str, Any]
    arm: NotRequired[bool]
    as_of: NotRequired[bool]
    description: NotRequired[str]
    examples: NotRequired[list[Any] | None]
    name: str
    result: dict[str, Any]
    scoped: NotRequired[bool]
    whole_tenant: NotRequired[bool]


class ManifestRead(TypedDict):
    event_type: str
    rare: NotRequired[str]
    schema: dict[str, Any]
    text: NotRequired[list[str] | None]


class MarkdownImported(TypedDict):
    added: int
    duplicates: int
    last_offset: int
    removed: int
    warnings: NotRequired[list[str] | None]


class NewEdge(TypedDict):
    properties: NotRequired[Any]
    relation: str
    source: str
    target: str
    weight: NotRequired[float]


class NewEvent(TypedDict):
    entity_id: str
    event_type: str
    expected_offset: NotRequired[int | None]
    """
    Refuse the event if the entity has one after this offset. 0 demands a new entity.
    """
    expected_version: NotRequired[int | None]
    """
    Refuse the event unless the entity has had exactly this many.
    """
    id: NotRequired[str | None]
    """
    Unique in the tenant. The same id and content again is a no-op.
    """
    metadata: NotRequired[dict[str, Any] | None]
    payload: NotRequired[dict[str, Any] | None]
    tenant_id: NotRequired[str | None]
    """
    The caller's tenant by default.
    """
    timestamp: NotRequired[str | None]
    """
    When it happened. Now by default.
    """
    valid_from: NotRequired[str | None]
    """
    When what it states became true.
    """
    valid_to: NotRequired[str | None]
    """
    When that stopped being true.
    """


class NewNode(TypedDict):
    node_type: str
    project: NotRequired[str]
    properties: Any


class NewToken(TypedDict):
    all_tenants: NotRequired[bool]
    created_at: NotRequired[str]
    created_by: NotRequired[str]
    expires_at: NotRequired[str]
    id: NotRequired[str]
    name: NotRequired[str]
    origins: NotRequired[list[str] | None]
    projects: NotRequired[list[str] | None]
    revoked_at: NotRequired[str]
    rights: list[str] | None
    secret: str
    sources: NotRequired[list[str] | None]
    tenant: NotRequired[str]


class Node(TypedDict):
    entity_id: str
    event_id: str
    node_type: str
    offset: int
    project: NotRequired[str]
    properties: Any
    standing: str
    timestamp: str


class NodeEmbedding(TypedDict):
    details: NotRequired[Any]
    model: NotRequired[str]
    node: str
    text: NotRequired[str]
    vector: NotRequired[list[float] | None]


class Nodes(TypedDict):
    nodes: list[Node] | None
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]


class NodesRequest(TypedDict):
    ids: NotRequired[list[str] | None]
    limit: NotRequired[int]
    node_type: NotRequired[str]
    or_no_project: NotRequired[bool]
    project: NotRequired[str]


class None1(TypedDict):
    pass


class Observation(TypedDict):
    agent: NotRequired[str]
    author: NotRequired[Literal["user", "program", "agent", "tool"]]
    failed: NotRequired[bool]
    id: str
    input: NotRequired[Any]
    kind: Literal[
        "session_start",
        "prompt",
        "tool_call",
        "compaction",
        "closing_message",
        "session_end",
    ]
    output: NotRequired[Any]
    project: str
    redacted: NotRequired[bool]
    root: NotRequired[str]
    session: str
    text: NotRequired[str]
    time: NotRequired[str]
    tool: NotRequired[str]
    trimmed: NotRequired[bool]


class ObserveRequest(TypedDict):
    agent: NotRequired[str]
    confidence: NotRequired[float]
    entity_id: str
    expected_offset: NotRequired[int]
    id: NotRequired[str]
    key: str
    origin: NotRequired[str]
    project: NotRequired[str]
    session_id: NotRequired[str]
    source: NotRequired[str]
    source_event_id: NotRequired[str]
    source_version: NotRequired[str]
    value: Any


class Owner(TypedDict):
    address: NotRequired[str]
    """
    Where a daemon listens. Absent for a command that has the store for a while.
    """
    pid: NotRequired[int]
    """
    This and the address are told only to the owner, and to an admin of the whole store.
    """
    status: Literal["ok"]


class PartitionStatus(TypedDict):
    end: int
    erasures: int
    foreign: int
    lag: int
    partition: int
    reason: NotRequired[str]
    tenants: int


class PinRequest(TypedDict):
    id: str


class Plugin(TypedDict):
    builtin: bool
    description: NotRequired[str]
    hash: str
    installed_at: NotRequired[str]
    name: str
    previous: NotRequired[str]
    queries: list[str] | None
    reads: list[str] | None
    roles: NotRequired[list[str] | None]
    tenants: NotRequired[list[str] | None]
    texts: NotRequired[list[str] | None]
    version: str


class PluginList(TypedDict):
    plugins: list[Plugin] | None


class PluginLog(TypedDict):
    text: str


class Problem(TypedDict):
    current_version: NotRequired[int]
    detail: str
    error: NotRequired[str]
    """
    version_conflict, if expected_version was not met.
    """
    expected_version: NotRequired[int]
    field: NotRequired[str]
    """
    The refused field, such as payload.speaker.
    """
    index: NotRequired[int]
    """
    The refused event's place in its batch, from 0.
    """
    message: NotRequired[str]
    """
    The store's own words, where detail adds to them.
    """
    reason: NotRequired[str]
    """
    What is wrong with that event or field.
    """
    retry_after_seconds: NotRequired[int]
    """
    As the Retry-After header.
    """
    status: int
    stored: NotRequired[int]
    """
    0 for a refused append: nothing of it was stored.
    """
    title: str
    type: str
    """
    The kind of failure, as urn:memrt:problem:KIND.
    """


class ProjectionStatus(TypedDict):
    checkpoint: int
    dead_letters: int
    dismissed: NotRequired[int]
    drift: NotRequired[list[str] | None]
    folded: int
    fuel: int
    halted: NotRequired[bool]
    lag: int
    memory_bytes: int
    offset: int
    plugin: str
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]
    table_bytes: NotRequired[int]
    version: str
    warnings: NotRequired[list[str] | None]


class Question(TypedDict):
    arguments: NotRequired[Any]
    query: str


class Ranked(TypedDict):
    cut: NotRequired[Literal["relevance", "limit", "budget", "duplicate", "copy"]]
    features: NotRequired[dict[str, Feature]]
    id: str
    offset: int
    preview: str
    rank: int
    ranks: NotRequired[dict[str, int]]
    relevance: NotRequired[float]
    score: float
    shares: NotRequired[dict[str, float]]


class Readiness(TypedDict):
    reason: NotRequired[str]
    status: Literal["ok", "partial"]
    """
    It is partial while an unfinished erasure holds up a tenant. The others are served.
    """


class RecallRequest(TypedDict):
    agent: NotRequired[str]
    arms: NotRequired[list[str] | None]
    as_of: NotRequired[int | str | None]
    """
    An offset or an RFC 3339 time: only what had been recorded by then.
    """
    depth: NotRequired[int]
    explain: NotRequired[bool]
    filters: NotRequired[dict[str, Any]]
    include_hidden: NotRequired[bool]
    limit: NotRequired[int]
    max_tokens: NotRequired[int]
    min_relevance: NotRequired[float]
    node_type: NotRequired[str]
    or_no_project: NotRequired[bool]
    project: NotRequired[str]
    query: NotRequired[str]
    rerank: NotRequired[bool]
    session_id: NotRequired[str]
    since: NotRequired[str]
    time_zone: NotRequired[str]
    types: NotRequired[list[str] | None]
    until: NotRequired[str]
    vector: NotRequired[list[float] | None]
    vector_model: NotRequired[str]


class Receipt(TypedDict):
    broker: NotRequired[BrokerCopy]
    cause: str
    events: int
    id: str
    recorded_at: str
    writer: NotRequired[str]


class Receipts(TypedDict):
    receipts: list[Receipt] | None


class Rejection(TypedDict):
    file: str
    reason: str


class RememberRequest(TypedDict):
    agent: NotRequired[str]
    domain: NotRequired[str]
    id: NotRequired[str]
    origin: NotRequired[Literal["user", "agent"]]
    project: NotRequired[str]
    text: str


class Remembered(TypedDict):
    entity_id: str
    id: str
    offset: int


class Replay(TypedDict):
    added: NotRequired[list[str] | None]
    missing: NotRequired[list[str] | None]
    reason: NotRequired[str]
    same: bool
    selected: list[str] | None
    status: Literal["ok", "partial", "unavailable"]


class RereadBegun(TypedDict):
    records: int
    sources: list[str] | None


class RetentionRule(TypedDict):
    event_type: str
    keep_derived: NotRequired[bool]
    max_age_seconds: int
    route: NotRequired[str]


class RetractRequest(TypedDict):
    agent: NotRequired[str]
    expected_offset: NotRequired[int]
    id: NotRequired[str]
    if_current: NotRequired[bool]
    origin: NotRequired[str]
    project: NotRequired[str]
    reason: NotRequired[str]
    session_id: NotRequired[str]
    source: NotRequired[str]
    source_event_id: NotRequired[str]
    source_version: NotRequired[str]
    supersedes: str


class Schema(TypedDict):
    builtin: bool
    event_type: str
    schema: Any


class SchemaList(TypedDict):
    schemas: list[Schema] | None


class SearchMemoriesRequest(TypedDict):
    as_of: NotRequired[int | str | None]
    """
    An offset or an RFC 3339 time: only what had been recorded by then.
    """
    filters: NotRequired[dict[str, Any]]
    limit: NotRequired[int]
    min_relevance: NotRequired[float]
    query: str
    rerank: NotRequired[bool]
    session_id: NotRequired[str]
    since: NotRequired[str]
    time_zone: NotRequired[str]
    until: NotRequired[str]
    user_id: str


class SinkStatus(TypedDict):
    lag: int
    offset: int
    plugin: str
    reason: NotRequired[str]
    records: int
    skipped_rows: int
    standby: NotRequired[bool]
    status: Literal["ok", "partial", "unavailable"]
    table: str
    tenant: str
    topic: str


class Source(TypedDict):
    agent: NotRequired[str]
    event_id: NotRequired[str]
    name: NotRequired[str]
    origin: NotRequired[str]
    project: NotRequired[str]
    session_id: NotRequired[str]
    version: NotRequired[str]


class SourceDeadLetter(TypedDict):
    kind: str
    last_offset: int
    offset: int
    partition: int
    reason: str
    recorded_at: str
    records: int
    topic: str
    topic_id: str


class SourceDeadLetters(TypedDict):
    dead_letters: list[SourceDeadLetter] | None


class SourcePartition(TypedDict):
    end: int
    lag: int
    next: int
    partition: int


class SourceRefusal(TypedDict):
    detail: NotRequired[str]
    offset: int
    partition: int
    reason: str


class SourceRetried(TypedDict):
    admitted: int
    deleted: int
    held_back: int
    lost: int
    refusals: NotRequired[list[SourceRefusal] | None]
    refused: int


class SourceStatus(TypedDict):
    address: NotRequired[str]
    behind: bool
    current_at: NotRequired[str]
    dead_letters: int
    error: NotRequired[str]
    held_back: int
    lag: int
    name: str
    partitions: NotRequired[list[SourcePartition] | None]
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]
    tenants: NotRequired[list[str] | None]
    topic: str
    topic_id: NotRequired[str]


class Stamp(TypedDict):
    route: NotRequired[str]
    source: NotRequired[str]
    standing: NotRequired[str]
    writer: NotRequired[str]


class Table(TypedDict):
    name: str
    row: dict[str, Any]


class TenantLimits(TypedDict):
    burst: NotRequired[int]
    plugin_memory_bytes: NotRequired[int]
    requests_per_second: NotRequired[float]
    table_bytes: NotRequired[int]
    tenant: str


class Tenants(TypedDict):
    tenants: list[str] | None


class Token(TypedDict):
    all_tenants: NotRequired[bool]
    created_at: NotRequired[str]
    created_by: NotRequired[str]
    expires_at: NotRequired[str]
    id: NotRequired[str]
    name: NotRequired[str]
    origins: NotRequired[list[str] | None]
    projects: NotRequired[list[str] | None]
    revoked_at: NotRequired[str]
    rights: list[str] | None
    sources: NotRequired[list[str] | None]
    tenant: NotRequired[str]


class TokenList(TypedDict):
    tokens: list[Token] | None


class TokenRequest(TypedDict):
    all_tenants: NotRequired[bool]
    expires_at: NotRequired[str]
    name: str
    origins: NotRequired[list[str] | None]
    projects: NotRequired[list[str] | None]
    rights: list[str] | None
    sources: NotRequired[list[str] | None]


class Tried(TypedDict):
    earlier: NotRequired[int]
    """
    How many of the first events are only there for corrections to name.
    """
    events: list[NewEvent] | None


class UnfinishedErasure(TypedDict):
    reason: str
    tenant: str


class User(TypedDict):
    created_at: str
    events: int
    user_id: str


class UserMemory(TypedDict):
    derived_from: NotRequired[list[str] | None]
    event_type: str
    id: str
    metadata: NotRequired[dict[str, Any]]
    recorded_at: str
    redacted: NotRequired[bool]
    role: NotRequired[str]
    session_id: NotRequired[str]
    standing: str
    state: Literal["current", "disputed", "overruled", "superseded", "retracted", "deleted"]
    text: str
    timestamp: str


class Users(TypedDict):
    cursor: NotRequired[str]
    users: list[User]


class Verified(TypedDict):
    bytes: int
    checkpoints: int
    events: int
    files: int
    ok: bool
    problems: list[str] | None


class VersionedEvent(TypedDict):
    entity_id: str
    event_type: str
    expected_offset: NotRequired[int]
    expected_version: NotRequired[int]
    id: NotRequired[str]
    metadata: NotRequired[Any]
    offset: NotRequired[int]
    payload: Any
    recorded_at: NotRequired[str]
    stamp: NotRequired[Stamp]
    tenant_id: NotRequired[str]
    timestamp: NotRequired[str]
    valid_from: NotRequired[str]
    valid_to: NotRequired[str]
    version: NotRequired[int]
    """
    Its place among its entity's events, from 1.
    """


class WhyNotRequest(TypedDict):
    agent: NotRequired[str]
    arms: NotRequired[list[str] | None]
    as_of: NotRequired[int | str | None]
    """
    An offset or an RFC 3339 time: only what had been recorded by then.
    """
    delivered_to: NotRequired[str]
    depth: NotRequired[int]
    expect: str
    explain: NotRequired[bool]
    filters: NotRequired[dict[str, Any]]
    include_hidden: NotRequired[bool]
    limit: NotRequired[int]
    max_tokens: NotRequired[int]
    min_relevance: NotRequired[float]
    node_type: NotRequired[str]
    or_no_project: NotRequired[bool]
    project: NotRequired[str]
    query: NotRequired[str]
    rerank: NotRequired[bool]
    session_id: NotRequired[str]
    since: NotRequired[str]
    time_zone: NotRequired[str]
    types: NotRequired[list[str] | None]
    until: NotRequired[str]
    vector: NotRequired[list[float] | None]
    vector_model: NotRequired[str]


class WhyRequest(TypedDict):
    as_of: NotRequired[int | str | None]
    """
    An offset or an RFC 3339 time: only what had been recorded by then.
    """
    brief: NotRequired[bool]
    id: str
    limit: NotRequired[int]


class Work(TypedDict):
    done: int
    label: str
    total: int


class EventEvidence(TypedDict):
    event_id: NotRequired[str]
    reference: NotRequired[str]
    version: NotRequired[str]


class WireChange(TypedDict):
    events: NotRequired[list[NewEvent] | None]
    schemas: NotRequired[dict[str, Any]]


class Activity(TypedDict):
    work: list[Work] | None


class AddMemoriesRequest(TypedDict):
    idempotency_key: NotRequired[str]
    messages: str | list[ChatMessage]
    """
    What the user said, or messages as OpenAI's and Anthropic's APIs write them.
    """
    metadata: NotRequired[dict[str, Any]]
    session_id: NotRequired[str]
    user_id: str


class ApproveRequest(TypedDict):
    evidence: NotRequired[list[EventEvidence] | None]
    expected_revision: NotRequired[int]
    id: NotRequired[str]
    kind: NotRequired[str]
    lesson: NotRequired[str]
    name: str
    owner: NotRequired[str]
    project: NotRequired[str]
    reason: NotRequired[str]
    text: NotRequired[str]
    withdraw: NotRequired[bool]


class Arrivals(TypedDict):
    event_type: str
    events: int
    fields: list[FieldArrivals] | None
    misfits: int


class Authorities(TypedDict):
    authorities: list[Authority] | None


class Batch(TypedDict):
    events: list[NewEvent] | None


class BatchAck(TypedDict):
    appended: int
    count: NotRequired[int]
    data: NotRequired[list[CreatedEvent] | None]
    """
    For AllSource's SDKs.
    """
    duplicates: int
    events: list[EventAck] | None
    ingested: NotRequired[int]
    last_offset: int
    total: NotRequired[int]
    """
    The batch's events, with any duplicates. So are ingested and count.
    """


class CaptureRequest(TypedDict):
    observations: list[Observation] | None


class CheckHistoryRequest(TypedDict):
    items: list[HistoryItem] | None
    prefix: str


class ClusterStatus(TypedDict):
    daemons: list[Daemon] | None
    generation: int
    group: str
    reason: NotRequired[str]
    warming: NotRequired[list[int] | None]


class DecideRequest(TypedDict):
    action: str
    agent: NotRequired[str]
    entity_id: NotRequired[str]
    id: NotRequired[str]
    memory_event_ids: NotRequired[list[str] | None]
    model: NotRequired[str]
    project: NotRequired[str]
    recall: NotRequired[RecallRequest]
    session_id: NotRequired[str]


class Diff(TypedDict):
    asked: int
    differences: list[Difference] | None
    new_version: str
    offset: int
    old_version: str
    plugin: str


class DiffRequest(TypedDict):
    new: str
    old: NotRequired[str]
    questions: NotRequired[list[Question] | None]


class EvalRequest(TypedDict):
    cutoffs: NotRequired[list[int] | None]
    questions: list[LabelledQuestion] | None
    rerank: NotRequired[bool]


class Event(TypedDict):
    entity_id: str
    event_type: str
    expected_offset: NotRequired[int]
    expected_version: NotRequired[int]
    id: NotRequired[str]
    metadata: NotRequired[Any]
    offset: NotRequired[int]
    payload: Any
    recorded_at: NotRequired[str]
    stamp: NotRequired[Stamp]
    tenant_id: NotRequired[str]
    timestamp: NotRequired[str]
    valid_from: NotRequired[str]
    valid_to: NotRequired[str]


class EventsReply(TypedDict):
    count: int
    cursor: int
    entity_version: NotRequired[int]
    events: list[VersionedEvent] | None
    has_more: NotRequired[bool]
    """
    The same as more.
    """
    more: bool
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]
    total_count: NotRequired[int]
    """
    The events that match, in all pages. A request with a cursor gets none.
    """


class Evidence(TypedDict):
    entity_id: str
    event_type: str
    id: str
    offset: int
    recorded_at: str
    source: NotRequired[Source]
    stamp: NotRequired[Stamp]
    standing: str
    text: str
    timestamp: str
    truncated: NotRequired[bool]


class Explanation(TypedDict):
    arms: dict[str, list[Ranked] | None]
    candidates: int
    fused: list[Ranked] | None
    irrelevant: int
    left_out: list[Ranked] | None
    min_relevance: float


class ExportPage(TypedDict):
    cursor: int
    events: list[Event] | None
    spaces: NotRequired[list[str] | None]
    through: int


class Exported(TypedDict):
    after: NotRequired[str]
    """
    The id of the exported event before these.
    """
    dry_run: NotRequired[bool]
    events: list[NewEvent] | None


class Forgotten(TypedDict):
    derived: int
    dry_run: NotRequired[bool]
    events: int
    more_texts: NotRequired[bool]
    plan: NotRequired[str]
    receipt: NotRequired[str]
    texts: NotRequired[list[ForgottenText] | None]
    types: dict[str, int]
    users: NotRequired[int]


class GraphChange(TypedDict):
    add_edge: NotRequired[NewEdge]
    add_node: NotRequired[NewNode]
    delete_node: NotRequired[str]
    embed: NotRequired[NodeEmbedding]
    id: NotRequired[str]


Hit = TypedDict(
    "Hit",
    {
        "copies": NotRequired[list[str] | None],
        "entity_id": str,
        "event_type": str,
        "global": NotRequired[bool],
        "hidden": NotRequired[Literal["superseded", "overruled", "retracted", "deleted"]],
        "id": str,
        "offset": int,
        "outdated_at": NotRequired[str],
        "outdated_by": NotRequired[str],
        "recorded_at": str,
        "relevance": NotRequired[float],
        "replaces": NotRequired[str],
        "replaces_from": NotRequired[str],
        "score": float,
        "shares": NotRequired[dict[str, float]],
        "source": NotRequired[Source],
        "stamp": NotRequired[Stamp],
        "standing": str,
        "text": str,
        "timestamp": str,
        "truncated": NotRequired[bool],
    },
)


class HookStatus(TypedDict):
    faults: NotRequired[list[Fault] | None]
    last: NotRequired[str]
    reason: NotRequired[str]
    rejected: int
    rejections: NotRequired[list[Rejection] | None]
    spooled: int


class Lesson(TypedDict):
    event_id: str
    evidence: NotRequired[list[EventEvidence] | None]
    offset: int
    project: NotRequired[str]
    standing: str
    text: str
    writer: NotRequired[str]


class ListedMemory(TypedDict):
    agent: NotRequired[str]
    disputed: NotRequired[bool]
    entity_id: str
    file: NotRequired[str]
    id: str
    key: NotRequired[str]
    kind: Literal[
        "rule",
        "preference",
        "decision",
        "record",
        "note",
        "fact",
        "session",
        "message",
        "lesson",
    ]
    name: NotRequired[str]
    original_id: NotRequired[str]
    pinned: bool
    project: NotRequired[str]
    replaces: NotRequired[list[EarlierVersion] | None]
    revision: NotRequired[int]
    source: NotRequired[str]
    speaker: NotRequired[str]
    stamp: NotRequired[Stamp]
    standing: str
    text: str
    timestamp: str
    value: NotRequired[Any]


class LogStatus(TypedDict):
    message_bytes: int
    mirrored: list[PartitionStatus] | None
    partitions: int
    topic: str
    warnings: NotRequired[list[str] | None]


class Manifest(TypedDict):
    description: NotRequired[str]
    name: str
    on_fault: NotRequired[str]
    per_entity: NotRequired[bool]
    queries: list[ManifestQuery] | None
    reads: list[ManifestRead] | None
    roles: NotRequired[list[str] | None]
    segments: NotRequired[bool]
    tables: NotRequired[list[Table] | None]
    version: str


class MemoryHistory(TypedDict):
    reason: NotRequired[str]
    sources: list[UserMemory]
    status: Literal["ok", "partial", "unavailable"]
    versions: list[UserMemory]


MemoryHit = TypedDict(
    "MemoryHit",
    {
        "copies": NotRequired[list[str] | None],
        "entity_id": str,
        "event_type": str,
        "global": NotRequired[bool],
        "hidden": NotRequired[Literal["superseded", "overruled", "retracted", "deleted"]],
        "id": str,
        "metadata": NotRequired[dict[str, Any]],
        "offset": int,
        "outdated_at": NotRequired[str],
        "outdated_by": NotRequired[str],
        "recorded_at": str,
        "relevance": NotRequired[float],
        "replaces": NotRequired[str],
        "replaces_from": NotRequired[str],
        "role": NotRequired[str],
        "score": float,
        "session_id": NotRequired[str],
        "shares": NotRequired[dict[str, float]],
        "source": NotRequired[Source],
        "stamp": NotRequired[Stamp],
        "standing": str,
        "text": str,
        "timestamp": str,
        "truncated": NotRequired[bool],
    },
)


class ProposeRequest(TypedDict):
    agent: NotRequired[str]
    evidence: NotRequired[list[EventEvidence] | None]
    id: NotRequired[str]
    origin: NotRequired[str]
    project: NotRequired[str]
    session_id: NotRequired[str]
    source: NotRequired[str]
    source_event_id: NotRequired[str]
    source_version: NotRequired[str]
    text: str


class Recalled(TypedDict):
    arms: dict[str, Arm]
    below_relevance: int
    explanation: NotRequired[Explanation]
    hits: list[Hit] | None
    offset: int
    over_budget: NotRequired[int]
    tokens: int


class Record(TypedDict):
    approved_at: NotRequired[str]
    approved_by: NotRequired[str]
    event_id: str
    evidence: NotRequired[list[EventEvidence] | None]
    kind: str
    lesson: NotRequired[str]
    name: str
    offset: int
    owner: str
    project: NotRequired[str]
    revision: int
    status: str
    text: str


class RecordedRecall(TypedDict):
    arms: NotRequired[dict[str, Arm]]
    forgotten: NotRequired[bool]
    offset: int
    replay: NotRequired[Replay]
    request: NotRequired[RecallRequest]
    selected: NotRequired[list[str] | None]


class Records(TypedDict):
    cursor: NotRequired[int]
    lessons: list[Lesson] | None
    records: list[Record] | None


class Reliance(TypedDict):
    decision: Evidence
    ended: NotRequired[Literal["before_decision", "after_decision"]]
    state: Literal[
        "current",
        "disputed",
        "overruled",
        "superseded",
        "retracted",
        "deleted",
        "forgotten",
        "unknown",
    ]


class Retention(TypedDict):
    rules: list[RetentionRule] | None


class SinkList(TypedDict):
    sinks: list[SinkStatus] | None


class SourceList(TypedDict):
    sources: list[SourceStatus] | None


class Status(TypedDict):
    cluster: NotRequired[ClusterStatus]
    disk: NotRequired[str]
    embedding: NotRequired[EmbeddingStatus]
    events: int
    extraction: NotRequired[ExtractionStatus]
    hooks: NotRequired[HookStatus]
    installing: NotRequired[Installing]
    log: NotRequired[LogStatus]
    offset: int
    projections: list[ProjectionStatus] | None
    reason: NotRequired[str]
    sandbox: NotRequired[str]
    sinks: NotRequired[list[SinkStatus] | None]
    sources: NotRequired[list[SourceStatus] | None]
    status: Literal["ok", "partial", "unavailable"]
    tenant: str
    tenants: int
    unfinished_erasures: NotRequired[list[UnfinishedErasure] | None]
    users: NotRequired[int]


class UserMemories(TypedDict):
    cursor: NotRequired[int]
    memories: list[UserMemory]
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]


class Ancestor(TypedDict):
    event: NotRequired[Evidence]
    id: str
    of: str
    state: Literal[
        "current",
        "disputed",
        "overruled",
        "superseded",
        "retracted",
        "deleted",
        "forgotten",
        "unknown",
    ]


class Context(TypedDict):
    below_relevance: NotRequired[int]
    index: str
    nodes: NotRequired[list[Hit] | None]
    offset: int
    over_budget: NotRequired[int]
    reason: NotRequired[str]
    recent: NotRequired[list[Hit] | None]
    status: Literal["ok", "partial", "unavailable"]
    text: str
    tier: str
    tokens: int
    vectors: NotRequired[list[Hit] | None]


class Decided(TypedDict):
    duplicate: NotRequired[bool]
    entity_id: str
    id: str
    memory_event_ids: list[str] | None
    offset: int
    recalled: NotRequired[Recalled]


class Expanded(TypedDict):
    after: list[Hit] | None
    before: list[Hit] | None
    event: Event
    live: bool
    offset: int
    project: NotRequired[str]
    reason: NotRequired[str]
    related: list[Hit] | None
    status: Literal["ok", "partial", "unavailable"]
    text: str


class FoundMemories(TypedDict):
    arms: dict[str, Arm]
    below_relevance: int
    hits: list[MemoryHit]
    offset: int
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]
    tokens: int


class Inspection(TypedDict):
    arrivals: list[Arrivals] | None
    builtin: bool
    description: NotRequired[str]
    hash: str
    installed_at: NotRequired[str]
    manifest: Manifest
    name: str
    previous: NotRequired[str]
    projection: ProjectionStatus
    queries: list[str] | None
    reads: list[str] | None
    roles: NotRequired[list[str] | None]
    tenants: NotRequired[list[str] | None]
    texts: NotRequired[list[str] | None]
    version: str


class Listed(TypedDict):
    cursor: NotRequired[int]
    memories: list[ListedMemory]
    reason: NotRequired[str]
    status: Literal["ok", "partial", "unavailable"]


class Trace(TypedDict):
    derived_from: NotRequired[list[Ancestor] | None]
    ended: NotRequired[Literal["before_decision", "after_decision"]]
    ended_by: NotRequired[Evidence]
    event: NotRequired[Evidence]
    id: str
    latest: NotRequired[Evidence]
    more_sources: NotRequired[bool]
    state: Literal[
        "current",
        "disputed",
        "overruled",
        "superseded",
        "retracted",
        "deleted",
        "forgotten",
        "unknown",
    ]


class Diagnosis(TypedDict):
    arms: dict[str, ArmFinding]
    candidates: int
    caveat: NotRequired[str]
    delivery: NotRequired[DeliveryFinding]
    detail: str
    filters: NotRequired[list[str] | None]
    matches: NotRequired[int]
    memory: NotRequired[Trace]
    offset: int
    rank: NotRequired[int]
    reason: Literal[
        "never_captured",
        "spooled",
        "rejected",
        "forgotten",
        "superseded",
        "out_of_scope",
        "not_indexed",
        "not_enriched",
        "no_match",
        "below_relevance",
        "below_limit",
        "over_budget",
        "delivered",
    ]
    remedy: str
    score: NotRequired[float]
    status: Literal["ok", "partial", "unavailable"]
    tokens: NotRequired[int]


class Provenance(TypedDict):
    decision_count: int
    decisions: list[Reliance] | None
    kind: Literal["decision", "memory"]
    memories: list[Trace] | None
    memory_count: int
    offset: int
    reason: NotRequired[str]
    recall: NotRequired[RecordedRecall]
    status: Literal["ok", "partial", "unavailable"]
    subject: Trace
