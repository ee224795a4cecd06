# Written by `make clients` from the OpenAPI document. Do not edit.
"""A method for each operation of the HTTP API."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, cast

from . import types
from ._transport import Request, Route

ROUTES = {
    "activity": Route("GET", "/api/v1/activity", repeatable=True, takes_tenant=False),
    "add-memories": Route("POST", "/api/v1/memories", repeatable=False, takes_tenant=True),
    "allsource-health": Route("GET", "/health", repeatable=True, takes_tenant=False),
    "append-batch": Route("POST", "/api/v1/events/batch", repeatable=False, takes_tenant=True),
    "append-event": Route("POST", "/api/v1/events", repeatable=False, takes_tenant=True),
    "approve": Route("POST", "/api/v1/approve", repeatable=False, takes_tenant=True),
    "capture": Route("POST", "/api/v1/observations", repeatable=True, takes_tenant=True),
    "change-graph": Route("POST", "/api/v1/graph/change", repeatable=False, takes_tenant=True),
    "check-batch": Route("POST", "/api/v1/events/check", repeatable=False, takes_tenant=True),
    "check-history": Route("POST", "/api/v1/history/check", repeatable=True, takes_tenant=True),
    "context": Route("POST", "/api/v1/context", repeatable=True, takes_tenant=True),
    "correct": Route("POST", "/api/v1/correct", repeatable=False, takes_tenant=True),
    "correct-memory": Route("PATCH", "/api/v1/memories/{id}", repeatable=True, takes_tenant=True),
    "create-token": Route("POST", "/api/v1/tokens", repeatable=False, takes_tenant=True),
    "decide": Route("POST", "/api/v1/decide", repeatable=False, takes_tenant=True),
    "delete-memories": Route("DELETE", "/api/v1/memories", repeatable=True, takes_tenant=True),
    "delete-memory": Route("DELETE", "/api/v1/memories/{id}", repeatable=True, takes_tenant=True),
    "deliver": Route("POST", "/api/v1/deliver", repeatable=True, takes_tenant=True),
    "diff-plugin": Route("POST", "/api/v1/diff", repeatable=True, takes_tenant=True),
    "dismiss-dead-letter": Route("POST", "/api/v1/plugins/{plugin}/dead-letters/dismiss", repeatable=False, takes_tenant=True),
    "dismiss-source": Route("POST", "/api/v1/sources/{source}/dead-letters/dismiss", repeatable=False, takes_tenant=False),
    "evaluate": Route("POST", "/api/v1/eval", repeatable=True, takes_tenant=True),
    "expand": Route("POST", "/api/v1/expand", repeatable=True, takes_tenant=True),
    "expire": Route("POST", "/api/v1/retention/run", repeatable=True, takes_tenant=True),
    "export": Route("GET", "/api/v1/export", repeatable=True, takes_tenant=True),
    "export-setup": Route("GET", "/api/v1/export/setup", repeatable=True, takes_tenant=False),
    "feed": Route("GET", "/api/v1/feed", repeatable=True, takes_tenant=True),
    "forget": Route("POST", "/api/v1/forget", repeatable=True, takes_tenant=True),
    "get-event": Route("GET", "/api/v1/events/{id}", repeatable=True, takes_tenant=True),
    "get-limits": Route("GET", "/api/v1/limits", repeatable=True, takes_tenant=True),
    "get-memory": Route("GET", "/api/v1/memories/{id}", repeatable=True, takes_tenant=True),
    "hand-over": Route("POST", "/api/v1/hand-over", repeatable=False, takes_tenant=False),
    "health": Route("GET", "/healthz", repeatable=True, takes_tenant=False),
    "impact": Route("POST", "/api/v1/impact", repeatable=False, takes_tenant=False),
    "import": Route("POST", "/api/v1/import", repeatable=False, takes_tenant=True),
    "import-markdown": Route("POST", "/api/v1/markdown", repeatable=True, takes_tenant=True),
    "inspect-plugin": Route("GET", "/api/v1/plugins/{plugin}", repeatable=True, takes_tenant=True),
    "install-plugin": Route("POST", "/api/v1/plugins", repeatable=True, takes_tenant=False),
    "list-authorities": Route("GET", "/api/v1/authorities", repeatable=True, takes_tenant=True),
    "list-changes": Route("GET", "/api/v1/projections/{plugin}/tables/{table}/changes", repeatable=True, takes_tenant=True),
    "list-dead-letters": Route("GET", "/api/v1/plugins/{plugin}/dead-letters", repeatable=True, takes_tenant=True),
    "list-events": Route("GET", "/api/v1/events/query", repeatable=True, takes_tenant=True),
    "list-memories": Route("GET", "/api/v1/list", repeatable=True, takes_tenant=True),
    "list-plugins": Route("GET", "/api/v1/plugins", repeatable=True, takes_tenant=False),
    "list-projects": Route("GET", "/api/v1/projects", repeatable=True, takes_tenant=True),
    "list-receipts": Route("GET", "/api/v1/receipts", repeatable=True, takes_tenant=True),
    "list-records": Route("GET", "/api/v1/records", repeatable=True, takes_tenant=True),
    "list-retention-rules": Route("GET", "/api/v1/retention", repeatable=True, takes_tenant=True),
    "list-schemas": Route("GET", "/api/v1/schemas", repeatable=True, takes_tenant=False),
    "list-sinks": Route("GET", "/api/v1/sinks", repeatable=True, takes_tenant=False),
    "list-source-dead-letters": Route("GET", "/api/v1/sources/{source}/dead-letters", repeatable=True, takes_tenant=False),
    "list-sources": Route("GET", "/api/v1/sources", repeatable=True, takes_tenant=False),
    "list-tenants": Route("GET", "/api/v1/tenants", repeatable=True, takes_tenant=False),
    "list-tokens": Route("GET", "/api/v1/tokens", repeatable=True, takes_tenant=True),
    "list-user-memories": Route("GET", "/api/v1/memories", repeatable=True, takes_tenant=True),
    "list-users": Route("GET", "/api/v1/users", repeatable=True, takes_tenant=True),
    "memory-history": Route("GET", "/api/v1/memories/{id}/history", repeatable=True, takes_tenant=True),
    "metrics": Route("GET", "/metrics", repeatable=False, takes_tenant=False),
    "nodes": Route("POST", "/api/v1/graph/nodes", repeatable=True, takes_tenant=True),
    "observe": Route("POST", "/api/v1/observe", repeatable=False, takes_tenant=True),
    "openapi": Route("GET", "/openapi.json", repeatable=False, takes_tenant=False),
    "pin": Route("POST", "/api/v1/pin", repeatable=True, takes_tenant=True),
    "plugin-log": Route("GET", "/api/v1/plugins/{plugin}/log", repeatable=True, takes_tenant=True),
    "preview-start": Route("GET", "/api/v1/start", repeatable=True, takes_tenant=True),
    "propose": Route("POST", "/api/v1/propose", repeatable=False, takes_tenant=True),
    "query": Route("POST", "/api/v1/projections/{plugin}/{query}", repeatable=True, takes_tenant=True),
    "ready": Route("GET", "/readyz", repeatable=True, takes_tenant=False),
    "rebuild-plugin": Route("POST", "/api/v1/plugins/{plugin}/rebuild", repeatable=True, takes_tenant=False),
    "recall": Route("POST", "/api/v1/recall", repeatable=True, takes_tenant=True),
    "remember": Route("POST", "/api/v1/remember", repeatable=False, takes_tenant=True),
    "remove-authority": Route("DELETE", "/api/v1/authorities/{domain}", repeatable=False, takes_tenant=True),
    "remove-plugin": Route("DELETE", "/api/v1/plugins/{plugin}", repeatable=False, takes_tenant=False),
    "remove-schema": Route("DELETE", "/api/v1/schemas/{event_type}", repeatable=False, takes_tenant=False),
    "reread-source": Route("POST", "/api/v1/sources/{source}/reread", repeatable=False, takes_tenant=False),
    "retract": Route("POST", "/api/v1/retract", repeatable=False, takes_tenant=True),
    "retry-dead-letter": Route("POST", "/api/v1/plugins/{plugin}/dead-letters/retry", repeatable=False, takes_tenant=True),
    "retry-source": Route("POST", "/api/v1/sources/{source}/dead-letters/retry", repeatable=True, takes_tenant=False),
    "revoke-token": Route("DELETE", "/api/v1/tokens/{token}", repeatable=False, takes_tenant=True),
    "roll-back-plugin": Route("POST", "/api/v1/plugins/{plugin}/rollback", repeatable=False, takes_tenant=False),
    "search-memories": Route("POST", "/api/v1/memories/search", repeatable=True, takes_tenant=True),
    "set-authority": Route("PUT", "/api/v1/authorities/{domain}", repeatable=True, takes_tenant=True),
    "set-limits": Route("PUT", "/api/v1/limits", repeatable=True, takes_tenant=True),
    "set-retention-rule": Route("POST", "/api/v1/retention", repeatable=False, takes_tenant=True),
    "set-schema": Route("PUT", "/api/v1/schemas/{event_type}", repeatable=True, takes_tenant=False),
    "skip-dead-letter": Route("POST", "/api/v1/plugins/{plugin}/dead-letters/skip", repeatable=False, takes_tenant=True),
    "status": Route("GET", "/api/v1/status", repeatable=True, takes_tenant=True),
    "sync": Route("POST", "/api/v1/sync", repeatable=True, takes_tenant=True),
    "unpin": Route("POST", "/api/v1/unpin", repeatable=True, takes_tenant=True),
    "verify": Route("POST", "/api/v1/verify", repeatable=True, takes_tenant=False),
    "who-am-i": Route("GET", "/api/v1/whoami", repeatable=True, takes_tenant=False),
    "why": Route("POST", "/api/v1/why", repeatable=True, takes_tenant=True),
    "why-not": Route("POST", "/api/v1/why-not", repeatable=True, takes_tenant=True),
}


class Api:
    """The whole HTTP API."""

    def __init__(self, send: Callable[[Request], object]) -> None:
        self._send = send

    def activity(self) -> types.Activity:
        """List the long work in hand."""
        request = Request(ROUTES["activity"], {}, {})
        return cast("types.Activity", self._send(request))

    def add_memories(self, body: types.AddMemoriesRequest) -> types.AddedMemories:
        """Remember what was said with a user."""
        request = Request(ROUTES["add-memories"], {}, {}, body)
        return cast("types.AddedMemories", self._send(request))

    def allsource_health(self) -> types.Healthy:
        """Say that the log can be read, as AllSource's SDKs ask."""
        request = Request(ROUTES["allsource-health"], {}, {})
        return cast("types.Healthy", self._send(request))

    def append_batch(self, body: types.Batch) -> types.BatchAck:
        """Append a batch, all or nothing."""
        request = Request(ROUTES["append-batch"], {}, {}, body)
        return cast("types.BatchAck", self._send(request))

    def append_event(self, body: types.NewEvent) -> types.EventAck:
        """Append an event."""
        request = Request(ROUTES["append-event"], {}, {}, body)
        return cast("types.EventAck", self._send(request))

    def approve(self, body: types.ApproveRequest) -> types.Record:
        """Approve, revise or withdraw a decision or a procedure."""
        request = Request(ROUTES["approve"], {}, {}, body)
        return cast("types.Record", self._send(request))

    def capture(self, body: types.CaptureRequest) -> types.Captured:
        """Record what happened in an agent's session."""
        request = Request(ROUTES["capture"], {}, {}, body)
        return cast("types.Captured", self._send(request))

    def change_graph(self, body: types.GraphChange) -> types.GraphChanged:
        """Add a node or an edge, embed a node, or delete one."""
        request = Request(ROUTES["change-graph"], {}, {}, body)
        return cast("types.GraphChanged", self._send(request))

    def check_batch(self, body: types.Tried) -> types.Appended:
        """Check a batch, and store nothing."""
        request = Request(ROUTES["check-batch"], {}, {}, body)
        return cast("types.Appended", self._send(request))

    def check_history(self, body: types.CheckHistoryRequest) -> types.HistoryChecked:
        """Say which turns of a transcript are new."""
        request = Request(ROUTES["check-history"], {}, {}, body)
        return cast("types.HistoryChecked", self._send(request))

    def context(self, body: types.ContextRequest | None = None, *, wait: str | None = None) -> types.Context:
        """Write what an agent should know, to fit a prompt."""
        request = Request(ROUTES["context"], {}, {"wait": wait}, body)
        return cast("types.Context", self._send(request))

    def correct(self, body: types.CorrectRequest) -> types.Claimed:
        """Replace a memory, by its id."""
        request = Request(ROUTES["correct"], {}, {}, body)
        return cast("types.Claimed", self._send(request))

    def correct_memory(self, id: str, body: types.CorrectMemoryRequest) -> types.UserMemory:
        """Give a user's memory new text."""
        request = Request(ROUTES["correct-memory"], {"id": id}, {}, body)
        return cast("types.UserMemory", self._send(request))

    def create_token(self, body: types.TokenRequest) -> types.NewToken:
        """Make a token that is no stronger than the caller's."""
        request = Request(ROUTES["create-token"], {}, {}, body)
        return cast("types.NewToken", self._send(request))

    def decide(self, body: types.DecideRequest, *, wait: str | None = None) -> types.Decided:
        """Record a decision with the memories that led to it."""
        request = Request(ROUTES["decide"], {}, {"wait": wait}, body)
        return cast("types.Decided", self._send(request))

    def delete_memories(
        self, *, user_id: str, session_id: str | None = None, dry_run: bool | None = None, expected_plan: str | None = None
    ) -> types.Forgotten:
        """Erase a user for good, or one conversation."""
        request = Request(
            ROUTES["delete-memories"],
            {},
            {"user_id": user_id, "session_id": session_id, "dry_run": dry_run, "expected_plan": expected_plan},
        )
        return cast("types.Forgotten", self._send(request))

    def delete_memory(
        self, id: str, *, user_id: str, dry_run: bool | None = None, expected_plan: str | None = None
    ) -> types.Forgotten:
        """Erase a user's memory for good, with all its versions."""
        request = Request(
            ROUTES["delete-memory"], {"id": id}, {"user_id": user_id, "dry_run": dry_run, "expected_plan": expected_plan}
        )
        return cast("types.Forgotten", self._send(request))

    def deliver(self, body: types.DeliverRequest, *, wait: str | None = None) -> types.Delivery:
        """Write what an agent's session should be told now."""
        request = Request(ROUTES["deliver"], {}, {"wait": wait}, body)
        return cast("types.Delivery", self._send(request))

    def diff_plugin(self, body: types.DiffRequest) -> types.Diff:
        """Show the answers that differ between two versions of a plugin."""
        request = Request(ROUTES["diff-plugin"], {}, {}, body)
        return cast("types.Diff", self._send(request))

    def dismiss_dead_letter(self, plugin: str, *, offset: int | None = None) -> types.ProjectionStatus:
        """Accept the loss of a dead letter, by default of all of them and of any drift."""
        request = Request(ROUTES["dismiss-dead-letter"], {"plugin": plugin}, {"offset": offset})
        return cast("types.ProjectionStatus", self._send(request))

    def dismiss_source(self, source: str, *, record: str | None = None) -> types.SourceDeadLetters:
        """Give a source's dead letters up for good."""
        request = Request(ROUTES["dismiss-source"], {"source": source}, {"record": record})
        return cast("types.SourceDeadLetters", self._send(request))

    def evaluate(self, body: types.EvalRequest) -> types.Evaluation:
        """Score recall on labelled questions."""
        request = Request(ROUTES["evaluate"], {}, {}, body)
        return cast("types.Evaluation", self._send(request))

    def expand(self, body: types.ExpandRequest, *, wait: str | None = None) -> types.Expanded:
        """Show a hit in full, with the events around it."""
        request = Request(ROUTES["expand"], {}, {"wait": wait}, body)
        return cast("types.Expanded", self._send(request))

    def expire(self, body: types.ExpireRequest | None = None) -> types.Forgotten:
        """Erase what has outlived the retention rules."""
        request = Request(ROUTES["expire"], {}, {}, body)
        return cast("types.Forgotten", self._send(request))

    def export(
        self,
        *,
        cursor: int | None = None,
        through: int | None = None,
        receipts_only: bool | None = None,
        space: str | None = None,
    ) -> types.ExportPage:
        """Read a page of the tenant's whole log."""
        request = Request(
            ROUTES["export"], {}, {"cursor": cursor, "through": through, "receipts_only": receipts_only, "space": space}
        )
        return cast("types.ExportPage", self._send(request))

    def export_setup(
        self, *, cursor: int | None = None, through: int | None = None, receipts_only: bool | None = None
    ) -> types.ExportPage:
        """Read a page of the events that belong to no tenant."""
        request = Request(ROUTES["export-setup"], {}, {"cursor": cursor, "through": through, "receipts_only": receipts_only})
        return cast("types.ExportPage", self._send(request))

    def feed(self, *, cursor: str | None = None, wait: str | None = None) -> types.Feed:
        """Wait until what was read may be out of date."""
        request = Request(ROUTES["feed"], {}, {"cursor": cursor, "wait": wait})
        return cast("types.Feed", self._send(request))

    def forget(self, body: types.ForgetRequest) -> types.Forgotten:
        """Erase events for good, with all that was derived from them."""
        request = Request(ROUTES["forget"], {}, {}, body)
        return cast("types.Forgotten", self._send(request))

    def get_event(self, id: str) -> types.Event:
        """Read one event."""
        request = Request(ROUTES["get-event"], {"id": id}, {})
        return cast("types.Event", self._send(request))

    def get_limits(self) -> types.TenantLimits:
        """Show a tenant's limits."""
        request = Request(ROUTES["get-limits"], {}, {})
        return cast("types.TenantLimits", self._send(request))

    def get_memory(self, id: str, *, user_id: str) -> types.UserMemory:
        """Read the latest version of a user's memory."""
        request = Request(ROUTES["get-memory"], {"id": id}, {"user_id": user_id})
        return cast("types.UserMemory", self._send(request))

    def hand_over(self) -> Mapping[str, Any]:
        """Ask a command to give the data directory up to a daemon."""
        request = Request(ROUTES["hand-over"], {}, {})
        return cast("Mapping[str, Any]", self._send(request))

    def health(self) -> types.Owner:
        """Say that the server is up."""
        request = Request(ROUTES["health"], {}, {})
        return cast("types.Owner", self._send(request))

    def impact(self, body: types.WireChange) -> types.Impact:
        """List the installed plugins that a writer's change would break."""
        request = Request(ROUTES["impact"], {}, {}, body)
        return cast("types.Impact", self._send(request))

    def import_(self, body: types.Exported, *, space: str | None = None) -> types.Appended:
        """Store exported events with their offsets, times and stamps."""
        request = Request(ROUTES["import"], {}, {"space": space}, body)
        return cast("types.Appended", self._send(request))

    def import_markdown(self, body: types.ImportMarkdownRequest) -> types.MarkdownImported:
        """Store Markdown files as notes, in place of their old sections."""
        request = Request(ROUTES["import-markdown"], {}, {}, body)
        return cast("types.MarkdownImported", self._send(request))

    def inspect_plugin(self, plugin: str, *, wait: str | None = None) -> types.Inspection:
        """Show what a plugin may read, and what it has been getting."""
        request = Request(ROUTES["inspect-plugin"], {"plugin": plugin}, {"wait": wait})
        return cast("types.Inspection", self._send(request))

    def install_plugin(
        self,
        body: bytes | None = None,
        *,
        builtin: str | None = None,
        tenants: Sequence[str] | None = None,
        all_tenants: bool | None = None,
        force: bool | None = None,
    ) -> types.Installed:
        """Install or upgrade a plugin, and backfill it."""
        request = Request(
            ROUTES["install-plugin"],
            {},
            {"builtin": builtin, "tenants": tenants, "all_tenants": all_tenants, "force": force},
            body,
        )
        return cast("types.Installed", self._send(request))

    def list_authorities(self, *, as_of: str | None = None) -> types.Authorities:
        """List the authoritative sources of each domain."""
        request = Request(ROUTES["list-authorities"], {}, {"as_of": as_of})
        return cast("types.Authorities", self._send(request))

    def list_changes(
        self, plugin: str, table: str, *, cursor: str | None = None, wait: str | None = None, limit: int | None = None
    ) -> types.ChangesPage:
        """Read a table's rows, and then follow its changes."""
        request = Request(
            ROUTES["list-changes"], {"plugin": plugin, "table": table}, {"cursor": cursor, "wait": wait, "limit": limit}
        )
        return cast("types.ChangesPage", self._send(request))

    def list_dead_letters(self, plugin: str, *, wait: str | None = None) -> types.DeadLetters:
        """List the events that a plugin could not fold."""
        request = Request(ROUTES["list-dead-letters"], {"plugin": plugin}, {"wait": wait})
        return cast("types.DeadLetters", self._send(request))

    def list_events(
        self,
        *,
        entity_id: str | None = None,
        event_type: Sequence[str] | None = None,
        event_type_prefix: Sequence[str] | None = None,
        time_zone: str | None = None,
        since: str | None = None,
        until: str | None = None,
        as_of: str | None = None,
        as_of_valid: str | None = None,
        since_valid: str | None = None,
        until_valid: str | None = None,
        payload_filter: str | None = None,
        offset: int | None = None,
        cursor: int | None = None,
        limit: int | None = None,
        reverse: bool | None = None,
        order: str | None = None,
        wait: str | None = None,
    ) -> types.EventsReply:
        """Read a page of events, or follow the tail."""
        request = Request(
            ROUTES["list-events"],
            {},
            {
                "entity_id": entity_id,
                "event_type": event_type,
                "event_type_prefix": event_type_prefix,
                "time_zone": time_zone,
                "since": since,
                "until": until,
                "as_of": as_of,
                "as_of_valid": as_of_valid,
                "since_valid": since_valid,
                "until_valid": until_valid,
                "payload_filter": payload_filter,
                "offset": offset,
                "cursor": cursor,
                "limit": limit,
                "reverse": reverse,
                "order": order,
                "wait": wait,
            },
        )
        return cast("types.EventsReply", self._send(request))

    def list_memories(
        self,
        *,
        project: str | None = None,
        kind: Sequence[str] | None = None,
        query: str | None = None,
        details: bool | None = None,
        as_of: str | None = None,
        cursor: int | None = None,
        limit: int | None = None,
    ) -> types.Listed:
        """List the rules, records, notes, facts and sessions that are remembered."""
        request = Request(
            ROUTES["list-memories"],
            {},
            {
                "project": project,
                "kind": kind,
                "query": query,
                "details": details,
                "as_of": as_of,
                "cursor": cursor,
                "limit": limit,
            },
        )
        return cast("types.Listed", self._send(request))

    def list_plugins(self) -> types.PluginList:
        """List the installed plugins."""
        request = Request(ROUTES["list-plugins"], {}, {})
        return cast("types.PluginList", self._send(request))

    def list_projects(self, *, as_of: str | None = None, limit: int | None = None) -> types.ListedProjects:
        """List the projects that have memories."""
        request = Request(ROUTES["list-projects"], {}, {"as_of": as_of, "limit": limit})
        return cast("types.ListedProjects", self._send(request))

    def list_receipts(self) -> types.Receipts:
        """List the tenant's erasures."""
        request = Request(ROUTES["list-receipts"], {}, {})
        return cast("types.Receipts", self._send(request))

    def list_records(
        self, *, name: str | None = None, as_of: str | None = None, cursor: int | None = None, limit: int | None = None
    ) -> types.Records:
        """List approved records and candidate lessons."""
        request = Request(ROUTES["list-records"], {}, {"name": name, "as_of": as_of, "cursor": cursor, "limit": limit})
        return cast("types.Records", self._send(request))

    def list_retention_rules(self) -> types.Retention:
        """List the tenant's retention rules."""
        request = Request(ROUTES["list-retention-rules"], {}, {})
        return cast("types.Retention", self._send(request))

    def list_schemas(self) -> types.SchemaList:
        """List the schemas that appends are checked against."""
        request = Request(ROUTES["list-schemas"], {}, {})
        return cast("types.SchemaList", self._send(request))

    def list_sinks(self) -> types.SinkList:
        """List the topics that tables are published to, with their lag."""
        request = Request(ROUTES["list-sinks"], {}, {})
        return cast("types.SinkList", self._send(request))

    def list_source_dead_letters(self, source: str, *, record: str | None = None) -> types.SourceDeadLetters:
        """List the records that a source has not admitted."""
        request = Request(ROUTES["list-source-dead-letters"], {"source": source}, {"record": record})
        return cast("types.SourceDeadLetters", self._send(request))

    def list_sources(self) -> types.SourceList:
        """List the topics that are followed, with each partition's lag."""
        request = Request(ROUTES["list-sources"], {}, {})
        return cast("types.SourceList", self._send(request))

    def list_tenants(self) -> types.Tenants:
        """List the tenants."""
        request = Request(ROUTES["list-tenants"], {}, {})
        return cast("types.Tenants", self._send(request))

    def list_tokens(self) -> types.TokenList:
        """List the tokens that the caller oversees."""
        request = Request(ROUTES["list-tokens"], {}, {})
        return cast("types.TokenList", self._send(request))

    def list_user_memories(
        self,
        *,
        user_id: str,
        session_id: str | None = None,
        as_of: str | None = None,
        cursor: int | None = None,
        limit: int | None = None,
    ) -> types.UserMemories:
        """List a user's memories."""
        request = Request(
            ROUTES["list-user-memories"],
            {},
            {"user_id": user_id, "session_id": session_id, "as_of": as_of, "cursor": cursor, "limit": limit},
        )
        return cast("types.UserMemories", self._send(request))

    def list_users(self, *, contains: str | None = None, cursor: str | None = None, limit: int | None = None) -> types.Users:
        """List the users that have memories."""
        request = Request(ROUTES["list-users"], {}, {"contains": contains, "cursor": cursor, "limit": limit})
        return cast("types.Users", self._send(request))

    def memory_history(self, id: str, *, user_id: str) -> types.MemoryHistory:
        """Trace a user's memory through its versions to its sources."""
        request = Request(ROUTES["memory-history"], {"id": id}, {"user_id": user_id})
        return cast("types.MemoryHistory", self._send(request))

    def metrics(self) -> str:
        """Read metrics in Prometheus's format."""
        request = Request(ROUTES["metrics"], {}, {})
        return cast("str", self._send(request))

    def nodes(self, body: types.NodesRequest) -> types.Nodes:
        """Read nodes with their properties, by id or by type."""
        request = Request(ROUTES["nodes"], {}, {}, body)
        return cast("types.Nodes", self._send(request))

    def observe(self, body: types.ObserveRequest) -> types.Claimed:
        """Claim that a key of an entity has a value."""
        request = Request(ROUTES["observe"], {}, {}, body)
        return cast("types.Claimed", self._send(request))

    def openapi(self) -> Mapping[str, Any]:
        """Read this document."""
        request = Request(ROUTES["openapi"], {}, {})
        return cast("Mapping[str, Any]", self._send(request))

    def pin(self, body: types.PinRequest) -> types.ListedMemory:
        """Put a memory at the start of every session."""
        request = Request(ROUTES["pin"], {}, {}, body)
        return cast("types.ListedMemory", self._send(request))

    def plugin_log(self, plugin: str, *, wait: str | None = None) -> types.PluginLog:
        """Show the end of what a plugin has printed."""
        request = Request(ROUTES["plugin-log"], {"plugin": plugin}, {"wait": wait})
        return cast("types.PluginLog", self._send(request))

    def preview_start(
        self, *, project: str | None = None, max_tokens: int | None = None, time_zone: str | None = None, as_of: str | None = None
    ) -> types.Delivery:
        """Show what a project's next session would be told, and record nothing."""
        request = Request(
            ROUTES["preview-start"], {}, {"project": project, "max_tokens": max_tokens, "time_zone": time_zone, "as_of": as_of}
        )
        return cast("types.Delivery", self._send(request))

    def propose(self, body: types.ProposeRequest) -> types.Claimed:
        """Store a candidate lesson."""
        request = Request(ROUTES["propose"], {}, {}, body)
        return cast("types.Claimed", self._send(request))

    def query(
        self, plugin: str, query: str, body: Mapping[str, Any] | None = None, *, as_of: str | None = None, wait: str | None = None
    ) -> types.Answer:
        """Ask one of a plugin's queries."""
        request = Request(ROUTES["query"], {"plugin": plugin, "query": query}, {"as_of": as_of, "wait": wait}, body)
        return cast("types.Answer", self._send(request))

    def ready(self) -> types.Readiness:
        """Say that the log can be read."""
        request = Request(ROUTES["ready"], {}, {})
        return cast("types.Readiness", self._send(request))

    def rebuild_plugin(self, plugin: str) -> types.Installed:
        """Fold the log again from its start."""
        request = Request(ROUTES["rebuild-plugin"], {"plugin": plugin}, {})
        return cast("types.Installed", self._send(request))

    def recall(self, body: types.RecallRequest, *, wait: str | None = None) -> types.Recalled:
        """Find the events that bear on a question."""
        request = Request(ROUTES["recall"], {}, {"wait": wait}, body)
        return cast("types.Recalled", self._send(request))

    def remember(self, body: types.RememberRequest) -> types.Remembered:
        """Write a note as a node of the graph."""
        request = Request(ROUTES["remember"], {}, {}, body)
        return cast("types.Remembered", self._send(request))

    def remove_authority(self, domain: str) -> types.Authority:
        """Leave a domain with no authoritative source."""
        request = Request(ROUTES["remove-authority"], {"domain": domain}, {})
        return cast("types.Authority", self._send(request))

    def remove_plugin(self, plugin: str) -> types.Plugin:
        """Remove a plugin."""
        request = Request(ROUTES["remove-plugin"], {"plugin": plugin}, {})
        return cast("types.Plugin", self._send(request))

    def remove_schema(self, event_type: str) -> types.Schema:
        """Remove an event type's schema."""
        request = Request(ROUTES["remove-schema"], {"event_type": event_type}, {})
        return cast("types.Schema", self._send(request))

    def reread_source(self, source: str, *, with_: Sequence[str] | None = None) -> types.RereadBegun:
        """Read a source's topic again, and replace the events that its mapping now makes differently."""
        request = Request(ROUTES["reread-source"], {"source": source}, {"with": with_})
        return cast("types.RereadBegun", self._send(request))

    def retract(self, body: types.RetractRequest) -> types.Claimed:
        """Withdraw a memory, by its id."""
        request = Request(ROUTES["retract"], {}, {}, body)
        return cast("types.Claimed", self._send(request))

    def retry_dead_letter(self, plugin: str, *, offset: int | None = None) -> types.ProjectionStatus:
        """Retry a dead letter, by default all of them."""
        request = Request(ROUTES["retry-dead-letter"], {"plugin": plugin}, {"offset": offset})
        return cast("types.ProjectionStatus", self._send(request))

    def retry_source(self, source: str, *, record: str | None = None, force: bool | None = None) -> types.SourceRetried:
        """Fetch refused records again, and admit those that now fit."""
        request = Request(ROUTES["retry-source"], {"source": source}, {"record": record, "force": force})
        return cast("types.SourceRetried", self._send(request))

    def revoke_token(self, token: str, *, cascade: bool | None = None) -> types.Token:
        """Revoke a token, and end its calls."""
        request = Request(ROUTES["revoke-token"], {"token": token}, {"cascade": cascade})
        return cast("types.Token", self._send(request))

    def roll_back_plugin(self, plugin: str) -> types.Installed:
        """Return to a plugin's previous version."""
        request = Request(ROUTES["roll-back-plugin"], {"plugin": plugin}, {})
        return cast("types.Installed", self._send(request))

    def search_memories(self, body: types.SearchMemoriesRequest, *, wait: str | None = None) -> types.FoundMemories:
        """Find the memories of a user that bear on a question."""
        request = Request(ROUTES["search-memories"], {}, {"wait": wait}, body)
        return cast("types.FoundMemories", self._send(request))

    def set_authority(self, domain: str, body: types.AuthorityRequest) -> types.Authority:
        """Say which sources are authoritative for a domain."""
        request = Request(ROUTES["set-authority"], {"domain": domain}, {}, body)
        return cast("types.Authority", self._send(request))

    def set_limits(self, body: types.Limits) -> types.TenantLimits:
        """Replace a tenant's limits."""
        request = Request(ROUTES["set-limits"], {}, {}, body)
        return cast("types.TenantLimits", self._send(request))

    def set_retention_rule(self, body: types.RetentionRule, *, force: bool | None = None) -> types.Retention:
        """Add, replace or remove a retention rule."""
        request = Request(ROUTES["set-retention-rule"], {}, {"force": force}, body)
        return cast("types.Retention", self._send(request))

    def set_schema(self, event_type: str, body: Mapping[str, Any], *, force: bool | None = None) -> types.Schema:
        """Register the JSON Schema of an event type's payload."""
        request = Request(ROUTES["set-schema"], {"event_type": event_type}, {"force": force}, body)
        return cast("types.Schema", self._send(request))

    def skip_dead_letter(self, plugin: str, *, offset: int | None = None) -> types.ProjectionStatus:
        """Skip a dead letter, by default the one that halts the projection."""
        request = Request(ROUTES["skip-dead-letter"], {"plugin": plugin}, {"offset": offset})
        return cast("types.ProjectionStatus", self._send(request))

    def status(self, *, wait: str | None = None, brief: bool | None = None) -> types.Status:
        """Show offsets, lag and dead letters."""
        request = Request(ROUTES["status"], {}, {"wait": wait, "brief": brief})
        return cast("types.Status", self._send(request))

    def sync(self, *, wait: str | None = None, brief: bool | None = None) -> types.Status:
        """Wait until every projection has caught up."""
        request = Request(ROUTES["sync"], {}, {"wait": wait, "brief": brief})
        return cast("types.Status", self._send(request))

    def unpin(self, body: types.PinRequest) -> types.ListedMemory:
        """Take a memory's pin away."""
        request = Request(ROUTES["unpin"], {}, {}, body)
        return cast("types.ListedMemory", self._send(request))

    def verify(self) -> types.Verified:
        """Check all stored data."""
        request = Request(ROUTES["verify"], {}, {})
        return cast("types.Verified", self._send(request))

    def who_am_i(self) -> types.Token:
        """Say who the caller is, and what it may do."""
        request = Request(ROUTES["who-am-i"], {}, {})
        return cast("types.Token", self._send(request))

    def why(self, body: types.WhyRequest, *, wait: str | None = None) -> types.Provenance:
        """Trace a decision to its memories, or a memory to its sources and decisions."""
        request = Request(ROUTES["why"], {}, {"wait": wait}, body)
        return cast("types.Provenance", self._send(request))

    def why_not(self, body: types.WhyNotRequest, *, wait: str | None = None) -> types.Diagnosis:
        """Say where a recall loses a memory."""
        request = Request(ROUTES["why-not"], {}, {"wait": wait}, body)
        return cast("types.Diagnosis", self._send(request))


class AsyncApi:
    """The whole HTTP API."""

    def __init__(self, send: Callable[[Request], Awaitable[object]]) -> None:
        self._send = send

    async def activity(self) -> types.Activity:
        """List the long work in hand."""
        request = Request(ROUTES["activity"], {}, {})
        return cast("types.Activity", await self._send(request))

    async def add_memories(self, body: types.AddMemoriesRequest) -> types.AddedMemories:
        """Remember what was said with a user."""
        request = Request(ROUTES["add-memories"], {}, {}, body)
        return cast("types.AddedMemories", await self._send(request))

    async def allsource_health(self) -> types.Healthy:
        """Say that the log can be read, as AllSource's SDKs ask."""
        request = Request(ROUTES["allsource-health"], {}, {})
        return cast("types.Healthy", await self._send(request))

    async def append_batch(self, body: types.Batch) -> types.BatchAck:
        """Append a batch, all or nothing."""
        request = Request(ROUTES["append-batch"], {}, {}, body)
        return cast("types.BatchAck", await self._send(request))

    async def append_event(self, body: types.NewEvent) -> types.EventAck:
        """Append an event."""
        request = Request(ROUTES["append-event"], {}, {}, body)
        return cast("types.EventAck", await self._send(request))

    async def approve(self, body: types.ApproveRequest) -> types.Record:
        """Approve, revise or withdraw a decision or a procedure."""
        request = Request(ROUTES["approve"], {}, {}, body)
        return cast("types.Record", await self._send(request))

    async def capture(self, body: types.CaptureRequest) -> types.Captured:
        """Record what happened in an agent's session."""
        request = Request(ROUTES["capture"], {}, {}, body)
        return cast("types.Captured", await self._send(request))

    async def change_graph(self, body: types.GraphChange) -> types.GraphChanged:
        """Add a node or an edge, embed a node, or delete one."""
        request = Request(ROUTES["change-graph"], {}, {}, body)
        return cast("types.GraphChanged", await self._send(request))

    async def check_batch(self, body: types.Tried) -> types.Appended:
        """Check a batch, and store nothing."""
        request = Request(ROUTES["check-batch"], {}, {}, body)
        return cast("types.Appended", await self._send(request))

    async def check_history(self, body: types.CheckHistoryRequest) -> types.HistoryChecked:
        """Say which turns of a transcript are new."""
        request = Request(ROUTES["check-history"], {}, {}, body)
        return cast("types.HistoryChecked", await self._send(request))

    async def context(self, body: types.ContextRequest | None = None, *, wait: str | None = None) -> types.Context:
        """Write what an agent should know, to fit a prompt."""
        request = Request(ROUTES["context"], {}, {"wait": wait}, body)
        return cast("types.Context", await self._send(request))

    async def correct(self, body: types.CorrectRequest) -> types.Claimed:
        """Replace a memory, by its id."""
        request = Request(ROUTES["correct"], {}, {}, body)
        return cast("types.Claimed", await self._send(request))

    async def correct_memory(self, id: str, body: types.CorrectMemoryRequest) -> types.UserMemory:
        """Give a user's memory new text."""
        request = Request(ROUTES["correct-memory"], {"id": id}, {}, body)
        return cast("types.UserMemory", await self._send(request))

    async def create_token(self, body: types.TokenRequest) -> types.NewToken:
        """Make a token that is no stronger than the caller's."""
        request = Request(ROUTES["create-token"], {}, {}, body)
        return cast("types.NewToken", await self._send(request))

    async def decide(self, body: types.DecideRequest, *, wait: str | None = None) -> types.Decided:
        """Record a decision with the memories that led to it."""
        request = Request(ROUTES["decide"], {}, {"wait": wait}, body)
        return cast("types.Decided", await self._send(request))

    async def delete_memories(
        self, *, user_id: str, session_id: str | None = None, dry_run: bool | None = None, expected_plan: str | None = None
    ) -> types.Forgotten:
        """Erase a user for good, or one conversation."""
        request = Request(
            ROUTES["delete-memories"],
            {},
            {"user_id": user_id, "session_id": session_id, "dry_run": dry_run, "expected_plan": expected_plan},
        )
        return cast("types.Forgotten", await self._send(request))

    async def delete_memory(
        self, id: str, *, user_id: str, dry_run: bool | None = None, expected_plan: str | None = None
    ) -> types.Forgotten:
        """Erase a user's memory for good, with all its versions."""
        request = Request(
            ROUTES["delete-memory"], {"id": id}, {"user_id": user_id, "dry_run": dry_run, "expected_plan": expected_plan}
        )
        return cast("types.Forgotten", await self._send(request))

    async def deliver(self, body: types.DeliverRequest, *, wait: str | None = None) -> types.Delivery:
        """Write what an agent's session should be told now."""
        request = Request(ROUTES["deliver"], {}, {"wait": wait}, body)
        return cast("types.Delivery", await self._send(request))

    async def diff_plugin(self, body: types.DiffRequest) -> types.Diff:
        """Show the answers that differ between two versions of a plugin."""
        request = Request(ROUTES["diff-plugin"], {}, {}, body)
        return cast("types.Diff", await self._send(request))

    async def dismiss_dead_letter(self, plugin: str, *, offset: int | None = None) -> types.ProjectionStatus:
        """Accept the loss of a dead letter, by default of all of them and of any drift."""
        request = Request(ROUTES["dismiss-dead-letter"], {"plugin": plugin}, {"offset": offset})
        return cast("types.ProjectionStatus", await self._send(request))

    async def dismiss_source(self, source: str, *, record: str | None = None) -> types.SourceDeadLetters:
        """Give a source's dead letters up for good."""
        request = Request(ROUTES["dismiss-source"], {"source": source}, {"record": record})
        return cast("types.SourceDeadLetters", await self._send(request))

    async def evaluate(self, body: types.EvalRequest) -> types.Evaluation:
        """Score recall on labelled questions."""
        request = Request(ROUTES["evaluate"], {}, {}, body)
        return cast("types.Evaluation", await self._send(request))

    async def expand(self, body: types.ExpandRequest, *, wait: str | None = None) -> types.Expanded:
        """Show a hit in full, with the events around it."""
        request = Request(ROUTES["expand"], {}, {"wait": wait}, body)
        return cast("types.Expanded", await self._send(request))

    async def expire(self, body: types.ExpireRequest | None = None) -> types.Forgotten:
        """Erase what has outlived the retention rules."""
        request = Request(ROUTES["expire"], {}, {}, body)
        return cast("types.Forgotten", await self._send(request))

    async def export(
        self,
        *,
        cursor: int | None = None,
        through: int | None = None,
        receipts_only: bool | None = None,
        space: str | None = None,
    ) -> types.ExportPage:
        """Read a page of the tenant's whole log."""
        request = Request(
            ROUTES["export"], {}, {"cursor": cursor, "through": through, "receipts_only": receipts_only, "space": space}
        )
        return cast("types.ExportPage", await self._send(request))

    async def export_setup(
        self, *, cursor: int | None = None, through: int | None = None, receipts_only: bool | None = None
    ) -> types.ExportPage:
        """Read a page of the events that belong to no tenant."""
        request = Request(ROUTES["export-setup"], {}, {"cursor": cursor, "through": through, "receipts_only": receipts_only})
        return cast("types.ExportPage", await self._send(request))

    async def feed(self, *, cursor: str | None = None, wait: str | None = None) -> types.Feed:
        """Wait until what was read may be out of date."""
        request = Request(ROUTES["feed"], {}, {"cursor": cursor, "wait": wait})
        return cast("types.Feed", await self._send(request))

    async def forget(self, body: types.ForgetRequest) -> types.Forgotten:
        """Erase events for good, with all that was derived from them."""
        request = Request(ROUTES["forget"], {}, {}, body)
        return cast("types.Forgotten", await self._send(request))

    async def get_event(self, id: str) -> types.Event:
        """Read one event."""
        request = Request(ROUTES["get-event"], {"id": id}, {})
        return cast("types.Event", await self._send(request))

    async def get_limits(self) -> types.TenantLimits:
        """Show a tenant's limits."""
        request = Request(ROUTES["get-limits"], {}, {})
        return cast("types.TenantLimits", await self._send(request))

    async def get_memory(self, id: str, *, user_id: str) -> types.UserMemory:
        """Read the latest version of a user's memory."""
        request = Request(ROUTES["get-memory"], {"id": id}, {"user_id": user_id})
        return cast("types.UserMemory", await self._send(request))

    async def hand_over(self) -> Mapping[str, Any]:
        """Ask a command to give the data directory up to a daemon."""
        request = Request(ROUTES["hand-over"], {}, {})
        return cast("Mapping[str, Any]", await self._send(request))

    async def health(self) -> types.Owner:
        """Say that the server is up."""
        request = Request(ROUTES["health"], {}, {})
        return cast("types.Owner", await self._send(request))

    async def impact(self, body: types.WireChange) -> types.Impact:
        """List the installed plugins that a writer's change would break."""
        request = Request(ROUTES["impact"], {}, {}, body)
        return cast("types.Impact", await self._send(request))

    async def import_(self, body: types.Exported, *, space: str | None = None) -> types.Appended:
        """Store exported events with their offsets, times and stamps."""
        request = Request(ROUTES["import"], {}, {"space": space}, body)
        return cast("types.Appended", await self._send(request))

    async def import_markdown(self, body: types.ImportMarkdownRequest) -> types.MarkdownImported:
        """Store Markdown files as notes, in place of their old sections."""
        request = Request(ROUTES["import-markdown"], {}, {}, body)
        return cast("types.MarkdownImported", await self._send(request))

    async def inspect_plugin(self, plugin: str, *, wait: str | None = None) -> types.Inspection:
        """Show what a plugin may read, and what it has been getting."""
        request = Request(ROUTES["inspect-plugin"], {"plugin": plugin}, {"wait": wait})
        return cast("types.Inspection", await self._send(request))

    async def install_plugin(
        self,
        body: bytes | None = None,
        *,
        builtin: str | None = None,
        tenants: Sequence[str] | None = None,
        all_tenants: bool | None = None,
        force: bool | None = None,
    ) -> types.Installed:
        """Install or upgrade a plugin, and backfill it."""
        request = Request(
            ROUTES["install-plugin"],
            {},
            {"builtin": builtin, "tenants": tenants, "all_tenants": all_tenants, "force": force},
            body,
        )
        return cast("types.Installed", await self._send(request))

    async def list_authorities(self, *, as_of: str | None = None) -> types.Authorities:
        """List the authoritative sources of each domain."""
        request = Request(ROUTES["list-authorities"], {}, {"as_of": as_of})
        return cast("types.Authorities", await self._send(request))

    async def list_changes(
        self, plugin: str, table: str, *, cursor: str | None = None, wait: str | None = None, limit: int | None = None
    ) -> types.ChangesPage:
        """Read a table's rows, and then follow its changes."""
        request = Request(
            ROUTES["list-changes"], {"plugin": plugin, "table": table}, {"cursor": cursor, "wait": wait, "limit": limit}
        )
        return cast("types.ChangesPage", await self._send(request))

    async def list_dead_letters(self, plugin: str, *, wait: str | None = None) -> types.DeadLetters:
        """List the events that a plugin could not fold."""
        request = Request(ROUTES["list-dead-letters"], {"plugin": plugin}, {"wait": wait})
        return cast("types.DeadLetters", await self._send(request))

    async def list_events(
        self,
        *,
        entity_id: str | None = None,
        event_type: Sequence[str] | None = None,
        event_type_prefix: Sequence[str] | None = None,
        time_zone: str | None = None,
        since: str | None = None,
        until: str | None = None,
        as_of: str | None = None,
        as_of_valid: str | None = None,
        since_valid: str | None = None,
        until_valid: str | None = None,
        payload_filter: str | None = None,
        offset: int | None = None,
        cursor: int | None = None,
        limit: int | None = None,
        reverse: bool | None = None,
        order: str | None = None,
        wait: str | None = None,
    ) -> types.EventsReply:
        """Read a page of events, or follow the tail."""
        request = Request(
            ROUTES["list-events"],
            {},
            {
                "entity_id": entity_id,
                "event_type": event_type,
                "event_type_prefix": event_type_prefix,
                "time_zone": time_zone,
                "since": since,
                "until": until,
                "as_of": as_of,
                "as_of_valid": as_of_valid,
                "since_valid": since_valid,
                "until_valid": until_valid,
                "payload_filter": payload_filter,
                "offset": offset,
                "cursor": cursor,
                "limit": limit,
                "reverse": reverse,
                "order": order,
                "wait": wait,
            },
        )
        return cast("types.EventsReply", await self._send(request))

    async def list_memories(
        self,
        *,
        project: str | None = None,
        kind: Sequence[str] | None = None,
        query: str | None = None,
        details: bool | None = None,
        as_of: str | None = None,
        cursor: int | None = None,
        limit: int | None = None,
    ) -> types.Listed:
        """List the rules, records, notes, facts and sessions that are remembered."""
        request = Request(
            ROUTES["list-memories"],
            {},
            {
                "project": project,
                "kind": kind,
                "query": query,
                "details": details,
                "as_of": as_of,
                "cursor": cursor,
                "limit": limit,
            },
        )
        return cast("types.Listed", await self._send(request))

    async def list_plugins(self) -> types.PluginList:
        """List the installed plugins."""
        request = Request(ROUTES["list-plugins"], {}, {})
        return cast("types.PluginList", await self._send(request))

    async def list_projects(self, *, as_of: str | None = None, limit: int | None = None) -> types.ListedProjects:
        """List the projects that have memories."""
        request = Request(ROUTES["list-projects"], {}, {"as_of": as_of, "limit": limit})
        return cast("types.ListedProjects", await self._send(request))

    async def list_receipts(self) -> types.Receipts:
        """List the tenant's erasures."""
        request = Request(ROUTES["list-receipts"], {}, {})
        return cast("types.Receipts", await self._send(request))

    async def list_records(
        self, *, name: str | None = None, as_of: str | None = None, cursor: int | None = None, limit: int | None = None
    ) -> types.Records:
        """List approved records and candidate lessons."""
        request = Request(ROUTES["list-records"], {}, {"name": name, "as_of": as_of, "cursor": cursor, "limit": limit})
        return cast("types.Records", await self._send(request))

    async def list_retention_rules(self) -> types.Retention:
        """List the tenant's retention rules."""
        request = Request(ROUTES["list-retention-rules"], {}, {})
        return cast("types.Retention", await self._send(request))

    async def list_schemas(self) -> types.SchemaList:
        """List the schemas that appends are checked against."""
        request = Request(ROUTES["list-schemas"], {}, {})
        return cast("types.SchemaList", await self._send(request))

    async def list_sinks(self) -> types.SinkList:
        """List the topics that tables are published to, with their lag."""
        request = Request(ROUTES["list-sinks"], {}, {})
        return cast("types.SinkList", await self._send(request))

    async def list_source_dead_letters(self, source: str, *, record: str | None = None) -> types.SourceDeadLetters:
        """List the records that a source has not admitted."""
        request = Request(ROUTES["list-source-dead-letters"], {"source": source}, {"record": record})
        return cast("types.SourceDeadLetters", await self._send(request))

    async def list_sources(self) -> types.SourceList:
        """List the topics that are followed, with each partition's lag."""
        request = Request(ROUTES["list-sources"], {}, {})
        return cast("types.SourceList", await self._send(request))

    async def list_tenants(self) -> types.Tenants:
        """List the tenants."""
        request = Request(ROUTES["list-tenants"], {}, {})
        return cast("types.Tenants", await self._send(request))

    async def list_tokens(self) -> types.TokenList:
        """List the tokens that the caller oversees."""
        request = Request(ROUTES["list-tokens"], {}, {})
        return cast("types.TokenList", await self._send(request))

    async def list_user_memories(
        self,
        *,
        user_id: str,
        session_id: str | None = None,
        as_of: str | None = None,
        cursor: int | None = None,
        limit: int | None = None,
    ) -> types.UserMemories:
        """List a user's memories."""
        request = Request(
            ROUTES["list-user-memories"],
            {},
            {"user_id": user_id, "session_id": session_id, "as_of": as_of, "cursor": cursor, "limit": limit},
        )
        return cast("types.UserMemories", await self._send(request))

    async def list_users(
        self, *, contains: str | None = None, cursor: str | None = None, limit: int | None = None
    ) -> types.Users:
        """List the users that have memories."""
        request = Request(ROUTES["list-users"], {}, {"contains": contains, "cursor": cursor, "limit": limit})
        return cast("types.Users", await self._send(request))

    async def memory_history(self, id: str, *, user_id: str) -> types.MemoryHistory:
        """Trace a user's memory through its versions to its sources."""
        request = Request(ROUTES["memory-history"], {"id": id}, {"user_id": user_id})
        return cast("types.MemoryHistory", await self._send(request))

    async def metrics(self) -> str:
        """Read metrics in Prometheus's format."""
        request = Request(ROUTES["metrics"], {}, {})
        return cast("str", await self._send(request))

    async def nodes(self, body: types.NodesRequest) -> types.Nodes:
        """Read nodes with their properties, by id or by type."""
        request = Request(ROUTES["nodes"], {}, {}, body)
        return cast("types.Nodes", await self._send(request))

    async def observe(self, body: types.ObserveRequest) -> types.Claimed:
        """Claim that a key of an entity has a value."""
        request = Request(ROUTES["observe"], {}, {}, body)
        return cast("types.Claimed", await self._send(request))

    async def openapi(self) -> Mapping[str, Any]:
        """Read this document."""
        request = Request(ROUTES["openapi"], {}, {})
        return cast("Mapping[str, Any]", await self._send(request))

    async def pin(self, body: types.PinRequest) -> types.ListedMemory:
        """Put a memory at the start of every session."""
        request = Request(ROUTES["pin"], {}, {}, body)
        return cast("types.ListedMemory", await self._send(request))

    async def plugin_log(self, plugin: str, *, wait: str | None = None) -> types.PluginLog:
        """Show the end of what a plugin has printed."""
        request = Request(ROUTES["plugin-log"], {"plugin": plugin}, {"wait": wait})
        return cast("types.PluginLog", await self._send(request))

    async def preview_start(
        self, *, project: str | None = None, max_tokens: int | None = None, time_zone: str | None = None, as_of: str | None = None
    ) -> types.Delivery:
        """Show what a project's next session would be told, and record nothing."""
        request = Request(
            ROUTES["preview-start"], {}, {"project": project, "max_tokens": max_tokens, "time_zone": time_zone, "as_of": as_of}
        )
        return cast("types.Delivery", await self._send(request))

    async def propose(self, body: types.ProposeRequest) -> types.Claimed:
        """Store a candidate lesson."""
        request = Request(ROUTES["propose"], {}, {}, body)
        return cast("types.Claimed", await self._send(request))

    async def query(
        self, plugin: str, query: str, body: Mapping[str, Any] | None = None, *, as_of: str | None = None, wait: str | None = None
    ) -> types.Answer:
        """Ask one of a plugin's queries."""
        request = Request(ROUTES["query"], {"plugin": plugin, "query": query}, {"as_of": as_of, "wait": wait}, body)
        return cast("types.Answer", await self._send(request))

    async def ready(self) -> types.Readiness:
        """Say that the log can be read."""
        request = Request(ROUTES["ready"], {}, {})
        return cast("types.Readiness", await self._send(request))

    async def rebuild_plugin(self, plugin: str) -> types.Installed:
        """Fold the log again from its start."""
        request = Request(ROUTES["rebuild-plugin"], {"plugin": plugin}, {})
        return cast("types.Installed", await self._send(request))

    async def recall(self, body: types.RecallRequest, *, wait: str | None = None) -> types.Recalled:
        """Find the events that bear on a question."""
        request = Request(ROUTES["recall"], {}, {"wait": wait}, body)
        return cast("types.Recalled", await self._send(request))

    async def remember(self, body: types.RememberRequest) -> types.Remembered:
        """Write a note as a node of the graph."""
        request = Request(ROUTES["remember"], {}, {}, body)
        return cast("types.Remembered", await self._send(request))

    async def remove_authority(self, domain: str) -> types.Authority:
        """Leave a domain with no authoritative source."""
        request = Request(ROUTES["remove-authority"], {"domain": domain}, {})
        return cast("types.Authority", await self._send(request))

    async def remove_plugin(self, plugin: str) -> types.Plugin:
        """Remove a plugin."""
        request = Request(ROUTES["remove-plugin"], {"plugin": plugin}, {})
        return cast("types.Plugin", await self._send(request))

    async def remove_schema(self, event_type: str) -> types.Schema:
        """Remove an event type's schema."""
        request = Request(ROUTES["remove-schema"], {"event_type": event_type}, {})
        return cast("types.Schema", await self._send(request))

    async def reread_source(self, source: str, *, with_: Sequence[str] | None = None) -> types.RereadBegun:
        """Read a source's topic again, and replace the events that its mapping now makes differently."""
        request = Request(ROUTES["reread-source"], {"source": source}, {"with": with_})
        return cast("types.RereadBegun", await self._send(request))

    async def retract(self, body: types.RetractRequest) -> types.Claimed:
        """Withdraw a memory, by its id."""
        request = Request(ROUTES["retract"], {}, {}, body)
        return cast("types.Claimed", await self._send(request))

    async def retry_dead_letter(self, plugin: str, *, offset: int | None = None) -> types.ProjectionStatus:
        """Retry a dead letter, by default all of them."""
        request = Request(ROUTES["retry-dead-letter"], {"plugin": plugin}, {"offset": offset})
        return cast("types.ProjectionStatus", await self._send(request))

    async def retry_source(self, source: str, *, record: str | None = None, force: bool | None = None) -> types.SourceRetried:
        """Fetch refused records again, and admit those that now fit."""
        request = Request(ROUTES["retry-source"], {"source": source}, {"record": record, "force": force})
        return cast("types.SourceRetried", await self._send(request))

    async def revoke_token(self, token: str, *, cascade: bool | None = None) -> types.Token:
        """Revoke a token, and end its calls."""
        request = Request(ROUTES["revoke-token"], {"token": token}, {"cascade": cascade})
        return cast("types.Token", await self._send(request))

    async def roll_back_plugin(self, plugin: str) -> types.Installed:
        """Return to a plugin's previous version."""
        request = Request(ROUTES["roll-back-plugin"], {"plugin": plugin}, {})
        return cast("types.Installed", await self._send(request))

    async def search_memories(self, body: types.SearchMemoriesRequest, *, wait: str | None = None) -> types.FoundMemories:
        """Find the memories of a user that bear on a question."""
        request = Request(ROUTES["search-memories"], {}, {"wait": wait}, body)
        return cast("types.FoundMemories", await self._send(request))

    async def set_authority(self, domain: str, body: types.AuthorityRequest) -> types.Authority:
        """Say which sources are authoritative for a domain."""
        request = Request(ROUTES["set-authority"], {"domain": domain}, {}, body)
        return cast("types.Authority", await self._send(request))

    async def set_limits(self, body: types.Limits) -> types.TenantLimits:
        """Replace a tenant's limits."""
        request = Request(ROUTES["set-limits"], {}, {}, body)
        return cast("types.TenantLimits", await self._send(request))

    async def set_retention_rule(self, body: types.RetentionRule, *, force: bool | None = None) -> types.Retention:
        """Add, replace or remove a retention rule."""
        request = Request(ROUTES["set-retention-rule"], {}, {"force": force}, body)
        return cast("types.Retention", await self._send(request))

    async def set_schema(self, event_type: str, body: Mapping[str, Any], *, force: bool | None = None) -> types.Schema:
        """Register the JSON Schema of an event type's payload."""
        request = Request(ROUTES["set-schema"], {"event_type": event_type}, {"force": force}, body)
        return cast("types.Schema", await self._send(request))

    async def skip_dead_letter(self, plugin: str, *, offset: int | None = None) -> types.ProjectionStatus:
        """Skip a dead letter, by default the one that halts the projection."""
        request = Request(ROUTES["skip-dead-letter"], {"plugin": plugin}, {"offset": offset})
        return cast("types.ProjectionStatus", await self._send(request))

    async def status(self, *, wait: str | None = None, brief: bool | None = None) -> types.Status:
        """Show offsets, lag and dead letters."""
        request = Request(ROUTES["status"], {}, {"wait": wait, "brief": brief})
        return cast("types.Status", await self._send(request))

    async def sync(self, *, wait: str | None = None, brief: bool | None = None) -> types.Status:
        """Wait until every projection has caught up."""
        request = Request(ROUTES["sync"], {}, {"wait": wait, "brief": brief})
        return cast("types.Status", await self._send(request))

    async def unpin(self, body: types.PinRequest) -> types.ListedMemory:
        """Take a memory's pin away."""
        request = Request(ROUTES["unpin"], {}, {}, body)
        return cast("types.ListedMemory", await self._send(request))

    async def verify(self) -> types.Verified:
        """Check all stored data."""
        request = Request(ROUTES["verify"], {}, {})
        return cast("types.Verified", await self._send(request))

    async def who_am_i(self) -> types.Token:
        """Say who the caller is, and what it may do."""
        request = Request(ROUTES["who-am-i"], {}, {})
        return cast("types.Token", await self._send(request))

    async def why(self, body: types.WhyRequest, *, wait: str | None = None) -> types.Provenance:
        """Trace a decision to its memories, or a memory to its sources and decisions."""
        request = Request(ROUTES["why"], {}, {"wait": wait}, body)
        return cast("types.Provenance", await self._send(request))

    async def why_not(self, body: types.WhyNotRequest, *, wait: str | None = None) -> types.Diagnosis:
        """Say where a recall loses a memory."""
        request = Request(ROUTES["why-not"], {}, {"wait": wait}, body)
        return cast("types.Diagnosis", await self._send(request))
