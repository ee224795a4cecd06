// Written by `make clients` from the OpenAPI document. Do not edit.

export interface paths {
    "/api/v1/activity": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the long work in hand */
        get: operations["activity"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/approve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Approve, revise or withdraw a decision or a procedure */
        post: operations["approve"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/authorities": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the authoritative sources of each domain */
        get: operations["list-authorities"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/authorities/{domain}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Say which sources are authoritative for a domain */
        put: operations["set-authority"];
        post?: never;
        /** Leave a domain with no authoritative source */
        delete: operations["remove-authority"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/context": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Write what an agent should know, to fit a prompt */
        post: operations["context"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/correct": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Replace a memory, by its id */
        post: operations["correct"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/decide": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Record a decision with the memories that led to it */
        post: operations["decide"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/deliver": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Write what an agent's session should be told now */
        post: operations["deliver"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/diff": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Show the answers that differ between two versions of a plugin */
        post: operations["diff-plugin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/eval": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Score recall on labelled questions */
        post: operations["evaluate"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/events": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Append an event */
        post: operations["append-event"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/events/batch": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Append a batch, all or nothing */
        post: operations["append-batch"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/events/check": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Check a batch, and store nothing */
        post: operations["check-batch"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/events/query": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a page of events, or follow the tail */
        get: operations["list-events"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/events/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read one event */
        get: operations["get-event"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/expand": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Show a hit in full, with the events around it */
        post: operations["expand"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a page of the tenant's whole log */
        get: operations["export"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/export/setup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a page of the events that belong to no tenant */
        get: operations["export-setup"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/feed": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Wait until what was read may be out of date */
        get: operations["feed"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/forget": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Erase events for good, with all that was derived from them */
        post: operations["forget"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/graph/change": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Add a node or an edge, embed a node, or delete one */
        post: operations["change-graph"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/graph/nodes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Read nodes with their properties, by id or by type */
        post: operations["nodes"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/hand-over": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask a command to give the data directory up to a daemon */
        post: operations["hand-over"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/history/check": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Say which turns of a transcript are new */
        post: operations["check-history"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/impact": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** List the installed plugins that a writer's change would break */
        post: operations["impact"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/import": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Store exported events with their offsets, times and stamps */
        post: operations["import"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/limits": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show a tenant's limits */
        get: operations["get-limits"];
        /** Replace a tenant's limits */
        put: operations["set-limits"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/list": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the rules, records, notes, facts and sessions that are remembered */
        get: operations["list-memories"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/markdown": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Store Markdown files as notes, in place of their old sections */
        post: operations["import-markdown"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/memories": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List a user's memories */
        get: operations["list-user-memories"];
        put?: never;
        /** Remember what was said with a user */
        post: operations["add-memories"];
        /** Erase a user for good, or one conversation */
        delete: operations["delete-memories"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/memories/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Find the memories of a user that bear on a question */
        post: operations["search-memories"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/memories/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read the latest version of a user's memory */
        get: operations["get-memory"];
        put?: never;
        post?: never;
        /** Erase a user's memory for good, with all its versions */
        delete: operations["delete-memory"];
        options?: never;
        head?: never;
        /** Give a user's memory new text */
        patch: operations["correct-memory"];
        trace?: never;
    };
    "/api/v1/memories/{id}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Trace a user's memory through its versions to its sources */
        get: operations["memory-history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/observations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Record what happened in an agent's session */
        post: operations["capture"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/observe": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Claim that a key of an entity has a value */
        post: operations["observe"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/pin": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Put a memory at the start of every session */
        post: operations["pin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/plugins": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the installed plugins */
        get: operations["list-plugins"];
        put?: never;
        /** Install or upgrade a plugin, and backfill it */
        post: operations["install-plugin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/plugins/{plugin}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show what a plugin may read, and what it has been getting */
        get: operations["inspect-plugin"];
        put?: never;
        post?: never;
        /** Remove a plugin */
        delete: operations["remove-plugin"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/plugins/{plugin}/dead-letters": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the events that a plugin could not fold */
        get: operations["list-dead-letters"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/plugins/{plugin}/dead-letters/dismiss": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Accept the loss of a dead letter, by default of all of them and of any drift */
        post: operations["dismiss-dead-letter"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/plugins/{plugin}/dead-letters/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Retry a dead letter, by default all of them */
        post: operations["retry-dead-letter"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/plugins/{plugin}/dead-letters/skip": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Skip a dead letter, by default the one that halts the projection */
        post: operations["skip-dead-letter"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/plugins/{plugin}/log": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show the end of what a plugin has printed */
        get: operations["plugin-log"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/plugins/{plugin}/rebuild": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Fold the log again from its start */
        post: operations["rebuild-plugin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/plugins/{plugin}/rollback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Return to a plugin's previous version */
        post: operations["roll-back-plugin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/projections/{plugin}/tables/{table}/changes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read a table's rows, and then follow its changes */
        get: operations["list-changes"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/projections/{plugin}/{query}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Ask one of a plugin's queries */
        post: operations["query"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/projects": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the projects that have memories */
        get: operations["list-projects"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/propose": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Store a candidate lesson */
        post: operations["propose"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/recall": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Find the events that bear on a question */
        post: operations["recall"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/receipts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the tenant's erasures */
        get: operations["list-receipts"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/records": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List approved records and candidate lessons */
        get: operations["list-records"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/remember": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Write a note as a node of the graph */
        post: operations["remember"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/retention": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the tenant's retention rules */
        get: operations["list-retention-rules"];
        put?: never;
        /** Add, replace or remove a retention rule */
        post: operations["set-retention-rule"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/retention/run": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Erase what has outlived the retention rules */
        post: operations["expire"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/retract": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Withdraw a memory, by its id */
        post: operations["retract"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/schemas": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the schemas that appends are checked against */
        get: operations["list-schemas"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/schemas/{event_type}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Register the JSON Schema of an event type's payload */
        put: operations["set-schema"];
        post?: never;
        /** Remove an event type's schema */
        delete: operations["remove-schema"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sinks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the topics that tables are published to, with their lag */
        get: operations["list-sinks"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sources": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the topics that are followed, with each partition's lag */
        get: operations["list-sources"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sources/{source}/dead-letters": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the records that a source has not admitted */
        get: operations["list-source-dead-letters"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sources/{source}/dead-letters/dismiss": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Give a source's dead letters up for good */
        post: operations["dismiss-source"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sources/{source}/dead-letters/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Fetch refused records again, and admit those that now fit */
        post: operations["retry-source"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sources/{source}/reread": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Read a source's topic again, and replace the events that its mapping now makes differently */
        post: operations["reread-source"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/start": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show what a project's next session would be told, and record nothing */
        get: operations["preview-start"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Show offsets, lag and dead letters */
        get: operations["status"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/sync": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Wait until every projection has caught up */
        post: operations["sync"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/tenants": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the tenants */
        get: operations["list-tenants"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/tokens": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the tokens that the caller oversees */
        get: operations["list-tokens"];
        put?: never;
        /** Make a token that is no stronger than the caller's */
        post: operations["create-token"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/tokens/{token}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Revoke a token, and end its calls */
        delete: operations["revoke-token"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/unpin": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Take a memory's pin away */
        post: operations["unpin"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List the users that have memories */
        get: operations["list-users"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/verify": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Check all stored data */
        post: operations["verify"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/whoami": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say who the caller is, and what it may do */
        get: operations["who-am-i"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/why": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Trace a decision to its memories, or a memory to its sources and decisions */
        post: operations["why"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/v1/why-not": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Say where a recall loses a memory */
        post: operations["why-not"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say that the log can be read, as AllSource's SDKs ask */
        get: operations["allsource-health"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/healthz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say that the server is up */
        get: operations["health"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/metrics": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read metrics in Prometheus's format */
        get: operations["metrics"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/openapi.json": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read this document */
        get: operations["openapi"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/readyz": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Say that the log can be read */
        get: operations["ready"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Ack: {
            duplicate?: boolean;
            forgotten?: boolean;
            id: string;
            /** Format: int64 */
            offset: number;
            /** Format: int64 */
            version?: number;
        } & {
            [key: string]: unknown;
        };
        Activity: {
            work: components["schemas"]["Work"][] | null;
        } & {
            [key: string]: unknown;
        };
        AddMemoriesRequest: {
            idempotency_key?: string;
            /** @description What the user said, or messages as OpenAI's and Anthropic's APIs write them. */
            messages: string | components["schemas"]["ChatMessage"][];
            metadata?: {
                [key: string]: unknown;
            };
            session_id?: string;
            user_id: string;
        };
        AddedMemories: {
            /** Format: int64 */
            duplicates: number;
            ids: string[];
            /** Format: int64 */
            skipped: number;
        } & {
            [key: string]: unknown;
        };
        Ancestor: {
            event?: components["schemas"]["Evidence"];
            id: string;
            of: string;
            /** @enum {string} */
            state: "current" | "disputed" | "overruled" | "superseded" | "retracted" | "deleted" | "forgotten" | "unknown";
        } & {
            [key: string]: unknown;
        };
        Answer: {
            /** Format: date-time */
            counts_from?: string;
            /** Format: int64 */
            dead_letters: number;
            halted?: boolean;
            /** Format: int64 */
            lag: number;
            note?: string;
            /** Format: int64 */
            offset: number;
            reason?: string;
            result: unknown;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        Appended: {
            /** Format: int64 */
            appended: number;
            /** Format: int64 */
            duplicates: number;
            events?: components["schemas"]["Ack"][] | null;
            /** Format: int64 */
            last_offset: number;
        } & {
            [key: string]: unknown;
        };
        ApproveRequest: {
            evidence?: components["schemas"]["event.Evidence"][] | null;
            /** Format: int64 */
            expected_revision?: number;
            id?: string;
            kind?: string;
            lesson?: string;
            name: string;
            owner?: string;
            project?: string;
            reason?: string;
            text?: string;
            withdraw?: boolean;
        };
        Arm: {
            halted?: boolean;
            /** Format: int64 */
            hits: number;
            reason?: string;
            role?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        ArmFinding: {
            halted?: boolean;
            /** Format: int64 */
            hits: number;
            lacks?: string;
            /** Format: int64 */
            rank?: number;
            reason?: string;
            role?: string;
            /** Format: double */
            score?: number;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        Arrivals: {
            event_type: string;
            /** Format: int64 */
            events: number;
            fields: components["schemas"]["FieldArrivals"][] | null;
            /** Format: int64 */
            misfits: number;
        } & {
            [key: string]: unknown;
        };
        Authorities: {
            authorities: components["schemas"]["Authority"][] | null;
        } & {
            [key: string]: unknown;
        };
        Authority: {
            domain: string;
            keys: string[] | null;
            /** Format: int64 */
            offset: number;
            sources: string[] | null;
        } & {
            [key: string]: unknown;
        };
        AuthorityRequest: {
            keys?: string[] | null;
            sources: string[] | null;
        };
        Batch: {
            events: components["schemas"]["NewEvent"][] | null;
        };
        BatchAck: {
            /** Format: int64 */
            appended: number;
            /** Format: int64 */
            count?: number;
            /** @description For AllSource's SDKs. */
            data?: components["schemas"]["CreatedEvent"][] | null;
            /** Format: int64 */
            duplicates: number;
            events: components["schemas"]["EventAck"][] | null;
            /** Format: int64 */
            ingested?: number;
            /** Format: int64 */
            last_offset: number;
            /**
             * Format: int64
             * @description The batch's events, with any duplicates. So are ingested and count.
             */
            total?: number;
        } & {
            [key: string]: unknown;
        };
        Break: {
            event_type: string;
            field?: string;
            message: string;
            plugin: string;
        } & {
            [key: string]: unknown;
        };
        BrokerCopy: {
            /** Format: date-time */
            confirmed_at?: string;
            /** Format: date-time */
            due_at?: string;
            gone: boolean;
        } & {
            [key: string]: unknown;
        };
        CaptureRequest: {
            observations: components["schemas"]["Observation"][] | null;
        };
        Captured: {
            /** Format: int64 */
            captured: number;
            /** Format: int64 */
            duplicates: number;
            /** Format: int64 */
            last_offset: number;
            /** Format: int64 */
            skipped: number;
        } & {
            [key: string]: unknown;
        };
        Change: {
            deleted?: boolean;
            error?: string;
            key: string;
            key_base64?: string;
            /** Format: int64 */
            offset: number;
            value: unknown;
        } & {
            [key: string]: unknown;
        };
        ChangesPage: {
            changes: components["schemas"]["Change"][] | null;
            cursor: string;
            more: boolean;
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        ChatMessage: {
            /** @description A string, or a list of parts. */
            content?: unknown;
            /** @description user, assistant, tool, system or developer. An item such as a function call has a type instead. */
            role?: string;
            /**
             * Format: date-time
             * @description When it was said. Now by default.
             */
            timestamp?: string | null;
            type?: string;
        } & {
            [key: string]: unknown;
        };
        CheckHistoryRequest: {
            items: components["schemas"]["HistoryItem"][] | null;
            prefix: string;
        };
        Claimed: {
            duplicate?: boolean;
            entity_id?: string;
            forgotten?: boolean;
            id: string;
            key?: string;
            /** Format: int64 */
            offset: number;
            /** Format: int64 */
            version?: number;
        } & {
            [key: string]: unknown;
        };
        ClusterStatus: {
            daemons: components["schemas"]["Daemon"][] | null;
            /** Format: int64 */
            generation: number;
            group: string;
            reason?: string;
            warming?: number[] | null;
        } & {
            [key: string]: unknown;
        };
        Context: {
            /** Format: int64 */
            below_relevance?: number;
            index: string;
            nodes?: components["schemas"]["Hit"][] | null;
            /** Format: int64 */
            offset: number;
            /** Format: int64 */
            over_budget?: number;
            reason?: string;
            recent?: components["schemas"]["Hit"][] | null;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            text: string;
            tier: string;
            /** Format: int64 */
            tokens: number;
            vectors?: components["schemas"]["Hit"][] | null;
        } & {
            [key: string]: unknown;
        };
        ContextRequest: {
            /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
            as_of?: number | (string | null);
            filters?: {
                [key: string]: unknown;
            };
            /** Format: int64 */
            limit?: number;
            /** Format: int64 */
            max_tokens?: number;
            /** Format: double */
            min_relevance?: number;
            no_index?: boolean;
            or_no_project?: boolean;
            project?: string;
            query?: string;
            /** Format: date-or-time */
            since?: string;
            tier?: string;
            time_zone?: string;
            /** Format: date-or-time */
            until?: string;
        };
        CorrectMemoryRequest: {
            if_current?: boolean;
            origin?: string;
            text: string;
            user_id: string;
        };
        CorrectRequest: {
            agent?: string;
            /** Format: int64 */
            expected_offset?: number;
            id?: string;
            if_current?: boolean;
            origin?: string;
            project?: string;
            session_id?: string;
            source?: string;
            source_event_id?: string;
            source_version?: string;
            supersedes: string;
            value: unknown;
        };
        CreatedEvent: {
            event_id: string;
            /** Format: date-time */
            timestamp?: string;
            /** Format: int64 */
            version?: number;
        } & {
            [key: string]: unknown;
        };
        Daemon: {
            address?: string;
            owns: number[] | null;
            self?: boolean;
            standby: number[] | null;
        } & {
            [key: string]: unknown;
        };
        DeadLetter: {
            dismissed?: boolean;
            event_id: string;
            event_type: string;
            field?: string;
            halts?: boolean;
            kind: string;
            /** Format: int64 */
            offset: number;
            reason: string;
            remedy?: string;
        } & {
            [key: string]: unknown;
        };
        DeadLetters: {
            dead_letters: components["schemas"]["DeadLetter"][] | null;
            reason?: string;
            /** Format: int64 */
            total: number;
        } & {
            [key: string]: unknown;
        };
        DecideRequest: {
            action: string;
            agent?: string;
            entity_id?: string;
            id?: string;
            memory_event_ids?: string[] | null;
            model?: string;
            project?: string;
            recall?: components["schemas"]["RecallRequest"];
            session_id?: string;
        };
        Decided: {
            duplicate?: boolean;
            entity_id: string;
            id: string;
            memory_event_ids: string[] | null;
            /** Format: int64 */
            offset: number;
            recalled?: components["schemas"]["Recalled"];
        } & {
            [key: string]: unknown;
        };
        DeliverRequest: {
            /** Format: int64 */
            max_tokens?: number;
            project: string;
            prompt?: string;
            prompt_id?: string;
            session: string;
            time_zone?: string;
        };
        Delivery: {
            cut: string[];
            delivered: string[];
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            text: string;
            /** Format: int64 */
            tokens: number;
        } & {
            [key: string]: unknown;
        };
        DeliveryFinding: {
            cut: boolean;
            /** Format: int64 */
            max_tokens: number;
            prompt_id?: string;
            /** Format: date-time */
            recorded_at: string;
            session_id: string;
        } & {
            [key: string]: unknown;
        };
        Diagnosis: {
            arms: {
                [key: string]: components["schemas"]["ArmFinding"];
            };
            /** Format: int64 */
            candidates: number;
            caveat?: string;
            delivery?: components["schemas"]["DeliveryFinding"];
            detail: string;
            filters?: string[] | null;
            /** Format: int64 */
            matches?: number;
            memory?: components["schemas"]["Trace"];
            /** Format: int64 */
            offset: number;
            /** Format: int64 */
            rank?: number;
            /** @enum {string} */
            reason: "never_captured" | "spooled" | "rejected" | "forgotten" | "superseded" | "out_of_scope" | "not_indexed" | "not_enriched" | "no_match" | "below_relevance" | "below_limit" | "over_budget" | "delivered";
            remedy: string;
            /** Format: double */
            score?: number;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            /** Format: int64 */
            tokens?: number;
        } & {
            [key: string]: unknown;
        };
        Diff: {
            /** Format: int64 */
            asked: number;
            differences: components["schemas"]["Difference"][] | null;
            new_version: string;
            /** Format: int64 */
            offset: number;
            old_version: string;
            plugin: string;
        } & {
            [key: string]: unknown;
        };
        DiffRequest: {
            new: string;
            old?: string;
            questions?: components["schemas"]["Question"][] | null;
        };
        Difference: {
            arguments?: unknown;
            new: components["schemas"]["Answer"];
            old: components["schemas"]["Answer"];
            query: string;
        } & {
            [key: string]: unknown;
        };
        Document: {
            /** Format: date-time */
            modified?: string;
            name?: string;
            path?: string;
            text: string;
        } & {
            [key: string]: unknown;
        };
        EarlierVersion: {
            id: string;
            standing: string;
            /** Format: date-time */
            timestamp: string;
            value: unknown;
        } & {
            [key: string]: unknown;
        };
        EmbeddingStatus: {
            model: string;
            /** Format: int64 */
            pending: number;
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        EvalRequest: {
            cutoffs?: number[] | null;
            questions: components["schemas"]["LabelledQuestion"][] | null;
            rerank?: boolean;
        };
        EvalScore: {
            /** Format: double */
            median_ms: number;
            /** Format: double */
            mrr: number;
            name: string;
            reason?: string;
            recall: number[] | null;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        Evaluation: {
            cutoffs: number[] | null;
            /** Format: int64 */
            questions: number;
            scores: components["schemas"]["EvalScore"][] | null;
            unknown?: string[] | null;
        } & {
            [key: string]: unknown;
        };
        Event: {
            entity_id: string;
            event_type: string;
            /** Format: int64 */
            expected_offset?: number;
            /** Format: int64 */
            expected_version?: number;
            id?: string;
            metadata?: unknown;
            /** Format: int64 */
            offset?: number;
            payload: unknown;
            /** Format: date-time */
            recorded_at?: string;
            stamp?: components["schemas"]["Stamp"];
            tenant_id?: string;
            /** Format: date-time */
            timestamp?: string;
            /** Format: date-time */
            valid_from?: string;
            /** Format: date-time */
            valid_to?: string;
        } & {
            [key: string]: unknown;
        };
        EventAck: {
            /** @description For AllSource's SDKs. An event of a batch has none. */
            data?: components["schemas"]["CreatedEvent"];
            duplicate?: boolean;
            /** @description The same as id. */
            event_id?: string;
            forgotten?: boolean;
            id: string;
            /** Format: int64 */
            offset: number;
            /** Format: date-time */
            timestamp?: string;
            /** Format: int64 */
            version?: number;
        } & {
            [key: string]: unknown;
        };
        EventsReply: {
            /** Format: int64 */
            count: number;
            /** Format: int64 */
            cursor: number;
            /** Format: int64 */
            entity_version?: number;
            events: components["schemas"]["VersionedEvent"][] | null;
            /** @description The same as more. */
            has_more?: boolean;
            more: boolean;
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            /**
             * Format: int64
             * @description The events that match, in all pages. A request with a cursor gets none.
             */
            total_count?: number;
        } & {
            [key: string]: unknown;
        };
        Evidence: {
            entity_id: string;
            event_type: string;
            id: string;
            /** Format: int64 */
            offset: number;
            /** Format: date-time */
            recorded_at: string;
            source?: components["schemas"]["Source"];
            stamp?: components["schemas"]["Stamp"];
            standing: string;
            text: string;
            /** Format: date-time */
            timestamp: string;
            truncated?: boolean;
        } & {
            [key: string]: unknown;
        };
        ExpandRequest: {
            /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
            as_of?: number | (string | null);
            id: string;
            /** Format: int64 */
            window?: number;
        };
        Expanded: {
            after: components["schemas"]["Hit"][] | null;
            before: components["schemas"]["Hit"][] | null;
            event: components["schemas"]["Event"];
            live: boolean;
            /** Format: int64 */
            offset: number;
            project?: string;
            reason?: string;
            related: components["schemas"]["Hit"][] | null;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            text: string;
        } & {
            [key: string]: unknown;
        };
        ExpireRequest: {
            dry_run?: boolean;
        };
        Explanation: {
            arms: {
                [key: string]: components["schemas"]["Ranked"][] | null;
            };
            /** Format: int64 */
            candidates: number;
            fused: components["schemas"]["Ranked"][] | null;
            /** Format: int64 */
            irrelevant: number;
            left_out: components["schemas"]["Ranked"][] | null;
            /** Format: double */
            min_relevance: number;
        } & {
            [key: string]: unknown;
        };
        ExportPage: {
            /** Format: int64 */
            cursor: number;
            events: components["schemas"]["Event"][] | null;
            spaces?: string[] | null;
            /** Format: int64 */
            through: number;
        } & {
            [key: string]: unknown;
        };
        Exported: {
            /** @description The id of the exported event before these. */
            after?: string;
            dry_run?: boolean;
            events: components["schemas"]["NewEvent"][] | null;
        };
        ExtractionStatus: {
            /** Format: int64 */
            pending: number;
            reason?: string;
            /** Format: int64 */
            skipped: number;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        Fault: {
            /** Format: int64 */
            count: number;
            detail?: string;
            kind: string;
            /** Format: date-time */
            last: string;
        } & {
            [key: string]: unknown;
        };
        Feature: {
            description: string;
            /** Format: double */
            part: number;
            signal: string;
            /** Format: double */
            value: number;
        } & {
            [key: string]: unknown;
        };
        Feed: {
            cursor: string;
            erasures: string;
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            tenant: string;
        } & {
            [key: string]: unknown;
        };
        FieldArrivals: {
            /** Format: int64 */
            events: number;
            path: string;
            rare?: string;
            required: boolean;
            type: string;
        } & {
            [key: string]: unknown;
        };
        ForgetRequest: {
            all?: boolean;
            dry_run?: boolean;
            entity_id?: string;
            expected_plan?: string;
            ids?: string[] | null;
            project?: string;
            session_id?: string;
            versions?: boolean;
        };
        Forgotten: {
            /** Format: int64 */
            derived: number;
            dry_run?: boolean;
            /** Format: int64 */
            events: number;
            more_texts?: boolean;
            plan?: string;
            receipt?: string;
            texts?: components["schemas"]["ForgottenText"][] | null;
            types: {
                [key: string]: number;
            };
            /** Format: int64 */
            users?: number;
        } & {
            [key: string]: unknown;
        };
        ForgottenText: {
            derived?: boolean;
            entity_id: string;
            event_type: string;
            id: string;
            text: string;
            truncated?: boolean;
        } & {
            [key: string]: unknown;
        };
        FoundMemories: {
            arms: {
                [key: string]: components["schemas"]["Arm"];
            };
            /** Format: int64 */
            below_relevance: number;
            hits: components["schemas"]["MemoryHit"][];
            /** Format: int64 */
            offset: number;
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            /** Format: int64 */
            tokens: number;
        } & {
            [key: string]: unknown;
        };
        GraphChange: {
            add_edge?: components["schemas"]["NewEdge"];
            add_node?: components["schemas"]["NewNode"];
            delete_node?: string;
            embed?: components["schemas"]["NodeEmbedding"];
            id?: string;
        };
        GraphChanged: {
            entity_id: string;
            id: string;
            /** Format: int64 */
            offset: number;
        } & {
            [key: string]: unknown;
        };
        Healthy: {
            /** @enum {string} */
            service: "memrt";
            /** @enum {string} */
            status: "healthy";
        } & {
            [key: string]: unknown;
        };
        HistoryChecked: {
            projects?: string[] | null;
            states: string[] | null;
        } & {
            [key: string]: unknown;
        };
        HistoryItem: {
            id: string;
            session?: string;
        } & {
            [key: string]: unknown;
        };
        Hit: {
            copies?: string[] | null;
            entity_id: string;
            event_type: string;
            global?: boolean;
            /** @enum {string} */
            hidden?: "superseded" | "overruled" | "retracted" | "deleted";
            id: string;
            /** Format: int64 */
            offset: number;
            /** Format: date-time */
            outdated_at?: string;
            outdated_by?: string;
            /** Format: date-time */
            recorded_at: string;
            /** Format: double */
            relevance?: number;
            replaces?: string;
            /** Format: date-time */
            replaces_from?: string;
            /** Format: double */
            score: number;
            shares?: {
                [key: string]: number;
            };
            source?: components["schemas"]["Source"];
            stamp?: components["schemas"]["Stamp"];
            standing: string;
            text: string;
            /** Format: date-time */
            timestamp: string;
            truncated?: boolean;
        } & {
            [key: string]: unknown;
        };
        HookStatus: {
            faults?: components["schemas"]["Fault"][] | null;
            /** Format: date-time */
            last?: string;
            reason?: string;
            /** Format: int64 */
            rejected: number;
            rejections?: components["schemas"]["Rejection"][] | null;
            /** Format: int64 */
            spooled: number;
        } & {
            [key: string]: unknown;
        };
        Impact: {
            breaks: components["schemas"]["Break"][] | null;
            checked: string[] | null;
        } & {
            [key: string]: unknown;
        };
        ImportMarkdownRequest: {
            documents: components["schemas"]["Document"][] | null;
            dry_run?: boolean;
            project?: string;
        };
        Inspection: {
            arrivals: components["schemas"]["Arrivals"][] | null;
            builtin: boolean;
            description?: string;
            hash: string;
            /** Format: date-time */
            installed_at?: string;
            manifest: components["schemas"]["Manifest"];
            name: string;
            previous?: string;
            projection: components["schemas"]["ProjectionStatus"];
            queries: string[] | null;
            reads: string[] | null;
            roles?: string[] | null;
            tenants?: string[] | null;
            texts?: string[] | null;
            version: string;
        } & {
            [key: string]: unknown;
        };
        Installed: {
            builtin: boolean;
            /** Format: int64 */
            dead_letters: number;
            description?: string;
            displaced?: string[] | null;
            /** Format: int64 */
            folded: number;
            hash: string;
            /** Format: date-time */
            installed_at?: string;
            name: string;
            previous?: string;
            queries: string[] | null;
            reads: string[] | null;
            roles?: string[] | null;
            tenants?: string[] | null;
            texts?: string[] | null;
            unchanged?: boolean;
            version: string;
            warnings?: string[] | null;
        } & {
            [key: string]: unknown;
        };
        Installing: {
            /** Format: int64 */
            dead_letters: number;
            /** Format: int64 */
            lag: number;
            plugin?: string;
            /** @enum {string} */
            stage: "compiling" | "waiting" | "folding" | "folded";
            version?: string;
        } & {
            [key: string]: unknown;
        };
        LabelledQuestion: {
            evidence: string[] | null;
            project?: string;
            query: string;
        } & {
            [key: string]: unknown;
        };
        Lesson: {
            event_id: string;
            evidence?: components["schemas"]["event.Evidence"][] | null;
            /** Format: int64 */
            offset: number;
            project?: string;
            standing: string;
            text: string;
            writer?: string;
        } & {
            [key: string]: unknown;
        };
        Limits: {
            /** Format: int64 */
            burst?: number;
            /** Format: int64 */
            plugin_memory_bytes?: number;
            /** Format: double */
            requests_per_second?: number;
            /** Format: int64 */
            table_bytes?: number;
        };
        Listed: {
            /** Format: int64 */
            cursor?: number;
            memories: components["schemas"]["ListedMemory"][];
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        ListedMemory: {
            agent?: string;
            disputed?: boolean;
            entity_id: string;
            file?: string;
            id: string;
            key?: string;
            /** @enum {string} */
            kind: "rule" | "preference" | "decision" | "record" | "note" | "fact" | "session" | "message" | "lesson";
            name?: string;
            original_id?: string;
            pinned: boolean;
            project?: string;
            replaces?: components["schemas"]["EarlierVersion"][] | null;
            /** Format: int64 */
            revision?: number;
            source?: string;
            speaker?: string;
            stamp?: components["schemas"]["Stamp"];
            standing: string;
            text: string;
            /** Format: date-time */
            timestamp: string;
            value?: unknown;
        } & {
            [key: string]: unknown;
        };
        ListedProject: {
            /** Format: date-time */
            last_stored: string;
            /** Format: int64 */
            memories: number;
            name: string;
        } & {
            [key: string]: unknown;
        };
        ListedProjects: {
            more?: boolean;
            projects: components["schemas"]["ListedProject"][];
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        LogStatus: {
            /** Format: int64 */
            message_bytes: number;
            mirrored: components["schemas"]["PartitionStatus"][] | null;
            /** Format: int64 */
            partitions: number;
            topic: string;
            warnings?: string[] | null;
        } & {
            [key: string]: unknown;
        };
        Manifest: {
            description?: string;
            name: string;
            on_fault?: string;
            per_entity?: boolean;
            queries: components["schemas"]["ManifestQuery"][] | null;
            reads: components["schemas"]["ManifestRead"][] | null;
            roles?: string[] | null;
            segments?: boolean;
            tables?: components["schemas"]["Table"][] | null;
            version: string;
        } & {
            [key: string]: unknown;
        };
        ManifestQuery: {
            allow?: boolean;
            arguments: {
                [key: string]: unknown;
            };
            arm?: boolean;
            as_of?: boolean;
            description?: string;
            examples?: unknown[] | null;
            name: string;
            result: {
                [key: string]: unknown;
            };
            scoped?: boolean;
            whole_tenant?: boolean;
        } & {
            [key: string]: unknown;
        };
        ManifestRead: {
            event_type: string;
            rare?: string;
            schema: {
                [key: string]: unknown;
            };
            text?: string[] | null;
        } & {
            [key: string]: unknown;
        };
        MarkdownImported: {
            /** Format: int64 */
            added: number;
            /** Format: int64 */
            duplicates: number;
            /** Format: int64 */
            last_offset: number;
            /** Format: int64 */
            removed: number;
            warnings?: string[] | null;
        } & {
            [key: string]: unknown;
        };
        MemoryHistory: {
            reason?: string;
            sources: components["schemas"]["UserMemory"][];
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            versions: components["schemas"]["UserMemory"][];
        } & {
            [key: string]: unknown;
        };
        MemoryHit: {
            copies?: string[] | null;
            entity_id: string;
            event_type: string;
            global?: boolean;
            /** @enum {string} */
            hidden?: "superseded" | "overruled" | "retracted" | "deleted";
            id: string;
            metadata?: {
                [key: string]: unknown;
            };
            /** Format: int64 */
            offset: number;
            /** Format: date-time */
            outdated_at?: string;
            outdated_by?: string;
            /** Format: date-time */
            recorded_at: string;
            /** Format: double */
            relevance?: number;
            replaces?: string;
            /** Format: date-time */
            replaces_from?: string;
            role?: string;
            /** Format: double */
            score: number;
            session_id?: string;
            shares?: {
                [key: string]: number;
            };
            source?: components["schemas"]["Source"];
            stamp?: components["schemas"]["Stamp"];
            standing: string;
            text: string;
            /** Format: date-time */
            timestamp: string;
            truncated?: boolean;
        } & {
            [key: string]: unknown;
        };
        NewEdge: {
            properties?: unknown;
            relation: string;
            source: string;
            target: string;
            /** Format: double */
            weight?: number;
        } & {
            [key: string]: unknown;
        };
        NewEvent: {
            entity_id: string;
            event_type: string;
            /**
             * Format: int64
             * @description Refuse the event if the entity has one after this offset. 0 demands a new entity.
             */
            expected_offset?: number | null;
            /**
             * Format: int64
             * @description Refuse the event unless the entity has had exactly this many.
             */
            expected_version?: number | null;
            /** @description Unique in the tenant. The same id and content again is a no-op. */
            id?: string | null;
            metadata?: {
                [key: string]: unknown;
            } | null;
            payload?: {
                [key: string]: unknown;
            } | null;
            /** @description The caller's tenant by default. */
            tenant_id?: string | null;
            /**
             * Format: date-time
             * @description When it happened. Now by default.
             */
            timestamp?: string | null;
            /**
             * Format: date-time
             * @description When what it states became true.
             */
            valid_from?: string | null;
            /**
             * Format: date-time
             * @description When that stopped being true.
             */
            valid_to?: string | null;
        } & {
            [key: string]: unknown;
        };
        NewNode: {
            node_type: string;
            project?: string;
            properties: unknown;
        } & {
            [key: string]: unknown;
        };
        NewToken: {
            all_tenants?: boolean;
            /** Format: date-time */
            created_at?: string;
            created_by?: string;
            /** Format: date-time */
            expires_at?: string;
            id?: string;
            name?: string;
            origins?: string[] | null;
            projects?: string[] | null;
            /** Format: date-time */
            revoked_at?: string;
            rights: string[] | null;
            secret: string;
            sources?: string[] | null;
            tenant?: string;
        } & {
            [key: string]: unknown;
        };
        Node: {
            entity_id: string;
            event_id: string;
            node_type: string;
            /** Format: int64 */
            offset: number;
            project?: string;
            properties: unknown;
            standing: string;
            /** Format: date-time */
            timestamp: string;
        } & {
            [key: string]: unknown;
        };
        NodeEmbedding: {
            details?: unknown;
            model?: string;
            node: string;
            text?: string;
            vector?: number[] | null;
        } & {
            [key: string]: unknown;
        };
        Nodes: {
            nodes: components["schemas"]["Node"][] | null;
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        NodesRequest: {
            ids?: string[] | null;
            /** Format: int64 */
            limit?: number;
            node_type?: string;
            or_no_project?: boolean;
            project?: string;
        };
        None: {
            [key: string]: unknown;
        };
        Observation: {
            agent?: string;
            /** @enum {string} */
            author?: "user" | "program" | "agent" | "tool";
            failed?: boolean;
            id: string;
            input?: unknown;
            /** @enum {string} */
            kind: "session_start" | "prompt" | "tool_call" | "compaction" | "closing_message" | "session_end";
            output?: unknown;
            project: string;
            redacted?: boolean;
            root?: string;
            session: string;
            text?: string;
            /** Format: date-time */
            time?: string;
            tool?: string;
            trimmed?: boolean;
        } & {
            [key: string]: unknown;
        };
        ObserveRequest: {
            agent?: string;
            /** Format: double */
            confidence?: number;
            entity_id: string;
            /** Format: int64 */
            expected_offset?: number;
            id?: string;
            key: string;
            origin?: string;
            project?: string;
            session_id?: string;
            source?: string;
            source_event_id?: string;
            source_version?: string;
            value: unknown;
        };
        Owner: {
            /** @description Where a daemon listens. Absent for a command that has the store for a while. */
            address?: string;
            /**
             * Format: int64
             * @description This and the address are told only to the owner, and to an admin of the whole store.
             */
            pid?: number;
            /** @enum {string} */
            status: "ok";
        } & {
            [key: string]: unknown;
        };
        PartitionStatus: {
            /** Format: int64 */
            end: number;
            /** Format: int64 */
            erasures: number;
            /** Format: int64 */
            foreign: number;
            /** Format: int64 */
            lag: number;
            /** Format: int64 */
            partition: number;
            reason?: string;
            /** Format: int64 */
            tenants: number;
        } & {
            [key: string]: unknown;
        };
        PinRequest: {
            id: string;
        };
        Plugin: {
            builtin: boolean;
            description?: string;
            hash: string;
            /** Format: date-time */
            installed_at?: string;
            name: string;
            previous?: string;
            queries: string[] | null;
            reads: string[] | null;
            roles?: string[] | null;
            tenants?: string[] | null;
            texts?: string[] | null;
            version: string;
        } & {
            [key: string]: unknown;
        };
        PluginList: {
            plugins: components["schemas"]["Plugin"][] | null;
        } & {
            [key: string]: unknown;
        };
        PluginLog: {
            text: string;
        } & {
            [key: string]: unknown;
        };
        Problem: {
            /** Format: int64 */
            current_version?: number;
            detail: string;
            /** @description version_conflict, if expected_version was not met. */
            error?: string;
            /** Format: int64 */
            expected_version?: number;
            /** @description The refused field, such as payload.speaker. */
            field?: string;
            /**
             * Format: int64
             * @description The refused event's place in its batch, from 0.
             */
            index?: number;
            /** @description The store's own words, where detail adds to them. */
            message?: string;
            /** @description What is wrong with that event or field. */
            reason?: string;
            /**
             * Format: int64
             * @description As the Retry-After header.
             */
            retry_after_seconds?: number;
            /** Format: int64 */
            status: number;
            /**
             * Format: int64
             * @description 0 for a refused append: nothing of it was stored.
             */
            stored?: number;
            title: string;
            /** @description The kind of failure, as urn:memrt:problem:KIND. */
            type: string;
        } & {
            [key: string]: unknown;
        };
        ProjectionStatus: {
            /** Format: int64 */
            checkpoint: number;
            /** Format: int64 */
            dead_letters: number;
            /** Format: int64 */
            dismissed?: number;
            drift?: string[] | null;
            /** Format: int64 */
            folded: number;
            /** Format: int64 */
            fuel: number;
            halted?: boolean;
            /** Format: int64 */
            lag: number;
            /** Format: int64 */
            memory_bytes: number;
            /** Format: int64 */
            offset: number;
            plugin: string;
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            /** Format: int64 */
            table_bytes?: number;
            version: string;
            warnings?: string[] | null;
        } & {
            [key: string]: unknown;
        };
        ProposeRequest: {
            agent?: string;
            evidence?: components["schemas"]["event.Evidence"][] | null;
            id?: string;
            origin?: string;
            project?: string;
            session_id?: string;
            source?: string;
            source_event_id?: string;
            source_version?: string;
            text: string;
        };
        Provenance: {
            /** Format: int64 */
            decision_count: number;
            decisions: components["schemas"]["Reliance"][] | null;
            /** @enum {string} */
            kind: "decision" | "memory";
            memories: components["schemas"]["Trace"][] | null;
            /** Format: int64 */
            memory_count: number;
            /** Format: int64 */
            offset: number;
            reason?: string;
            recall?: components["schemas"]["RecordedRecall"];
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            subject: components["schemas"]["Trace"];
        } & {
            [key: string]: unknown;
        };
        Question: {
            arguments?: unknown;
            query: string;
        } & {
            [key: string]: unknown;
        };
        Ranked: {
            /** @enum {string} */
            cut?: "relevance" | "limit" | "budget" | "duplicate" | "copy";
            features?: {
                [key: string]: components["schemas"]["Feature"];
            };
            id: string;
            /** Format: int64 */
            offset: number;
            preview: string;
            /** Format: int64 */
            rank: number;
            ranks?: {
                [key: string]: number;
            };
            /** Format: double */
            relevance?: number;
            /** Format: double */
            score: number;
            shares?: {
                [key: string]: number;
            };
        } & {
            [key: string]: unknown;
        };
        Readiness: {
            reason?: string;
            /**
             * @description It is partial while an unfinished erasure holds up a tenant. The others are served.
             * @enum {string}
             */
            status: "ok" | "partial";
        } & {
            [key: string]: unknown;
        };
        RecallRequest: {
            agent?: string;
            arms?: string[] | null;
            /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
            as_of?: number | (string | null);
            /** Format: int64 */
            depth?: number;
            explain?: boolean;
            filters?: {
                [key: string]: unknown;
            };
            include_hidden?: boolean;
            /** Format: int64 */
            limit?: number;
            /** Format: int64 */
            max_tokens?: number;
            /** Format: double */
            min_relevance?: number;
            node_type?: string;
            or_no_project?: boolean;
            project?: string;
            query?: string;
            rerank?: boolean;
            session_id?: string;
            /** Format: date-or-time */
            since?: string;
            time_zone?: string;
            types?: string[] | null;
            /** Format: date-or-time */
            until?: string;
            vector?: number[] | null;
            vector_model?: string;
        };
        Recalled: {
            arms: {
                [key: string]: components["schemas"]["Arm"];
            };
            /** Format: int64 */
            below_relevance: number;
            explanation?: components["schemas"]["Explanation"];
            hits: components["schemas"]["Hit"][] | null;
            /** Format: int64 */
            offset: number;
            /** Format: int64 */
            over_budget?: number;
            /** Format: int64 */
            tokens: number;
        } & {
            [key: string]: unknown;
        };
        Receipt: {
            broker?: components["schemas"]["BrokerCopy"];
            cause: string;
            /** Format: int64 */
            events: number;
            id: string;
            /** Format: date-time */
            recorded_at: string;
            writer?: string;
        } & {
            [key: string]: unknown;
        };
        Receipts: {
            receipts: components["schemas"]["Receipt"][] | null;
        } & {
            [key: string]: unknown;
        };
        Record: {
            /** Format: date-time */
            approved_at?: string;
            approved_by?: string;
            event_id: string;
            evidence?: components["schemas"]["event.Evidence"][] | null;
            kind: string;
            lesson?: string;
            name: string;
            /** Format: int64 */
            offset: number;
            owner: string;
            project?: string;
            /** Format: int64 */
            revision: number;
            status: string;
            text: string;
        } & {
            [key: string]: unknown;
        };
        RecordedRecall: {
            arms?: {
                [key: string]: components["schemas"]["Arm"];
            };
            forgotten?: boolean;
            /** Format: int64 */
            offset: number;
            replay?: components["schemas"]["Replay"];
            request?: components["schemas"]["RecallRequest"];
            selected?: string[] | null;
        } & {
            [key: string]: unknown;
        };
        Records: {
            /** Format: int64 */
            cursor?: number;
            lessons: components["schemas"]["Lesson"][] | null;
            records: components["schemas"]["Record"][] | null;
        } & {
            [key: string]: unknown;
        };
        Rejection: {
            file: string;
            reason: string;
        } & {
            [key: string]: unknown;
        };
        Reliance: {
            decision: components["schemas"]["Evidence"];
            /** @enum {string} */
            ended?: "before_decision" | "after_decision";
            /** @enum {string} */
            state: "current" | "disputed" | "overruled" | "superseded" | "retracted" | "deleted" | "forgotten" | "unknown";
        } & {
            [key: string]: unknown;
        };
        RememberRequest: {
            agent?: string;
            domain?: string;
            id?: string;
            /** @enum {string} */
            origin?: "user" | "agent";
            project?: string;
            text: string;
        };
        Remembered: {
            entity_id: string;
            id: string;
            /** Format: int64 */
            offset: number;
        } & {
            [key: string]: unknown;
        };
        Replay: {
            added?: string[] | null;
            missing?: string[] | null;
            reason?: string;
            same: boolean;
            selected: string[] | null;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        RereadBegun: {
            /** Format: int64 */
            records: number;
            sources: string[] | null;
        } & {
            [key: string]: unknown;
        };
        Retention: {
            rules: components["schemas"]["RetentionRule"][] | null;
        } & {
            [key: string]: unknown;
        };
        RetentionRule: {
            event_type: string;
            keep_derived?: boolean;
            /** Format: int64 */
            max_age_seconds: number;
            route?: string;
        };
        RetractRequest: {
            agent?: string;
            /** Format: int64 */
            expected_offset?: number;
            id?: string;
            if_current?: boolean;
            origin?: string;
            project?: string;
            reason?: string;
            session_id?: string;
            source?: string;
            source_event_id?: string;
            source_version?: string;
            supersedes: string;
        };
        Schema: {
            builtin: boolean;
            event_type: string;
            schema: unknown;
        } & {
            [key: string]: unknown;
        };
        SchemaList: {
            schemas: components["schemas"]["Schema"][] | null;
        } & {
            [key: string]: unknown;
        };
        SearchMemoriesRequest: {
            /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
            as_of?: number | (string | null);
            filters?: {
                [key: string]: unknown;
            };
            /** Format: int64 */
            limit?: number;
            /** Format: double */
            min_relevance?: number;
            query: string;
            rerank?: boolean;
            session_id?: string;
            /** Format: date-or-time */
            since?: string;
            time_zone?: string;
            /** Format: date-or-time */
            until?: string;
            user_id: string;
        };
        SinkList: {
            sinks: components["schemas"]["SinkStatus"][] | null;
        } & {
            [key: string]: unknown;
        };
        SinkStatus: {
            /** Format: int64 */
            lag: number;
            /** Format: int64 */
            offset: number;
            plugin: string;
            reason?: string;
            /** Format: int64 */
            records: number;
            /** Format: int64 */
            skipped_rows: number;
            standby?: boolean;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            table: string;
            tenant: string;
            topic: string;
        } & {
            [key: string]: unknown;
        };
        Source: {
            agent?: string;
            event_id?: string;
            name?: string;
            origin?: string;
            project?: string;
            session_id?: string;
            version?: string;
        } & {
            [key: string]: unknown;
        };
        SourceDeadLetter: {
            kind: string;
            /** Format: int64 */
            last_offset: number;
            /** Format: int64 */
            offset: number;
            /** Format: int64 */
            partition: number;
            reason: string;
            /** Format: date-time */
            recorded_at: string;
            /** Format: int64 */
            records: number;
            topic: string;
            topic_id: string;
        } & {
            [key: string]: unknown;
        };
        SourceDeadLetters: {
            dead_letters: components["schemas"]["SourceDeadLetter"][] | null;
        } & {
            [key: string]: unknown;
        };
        SourceList: {
            sources: components["schemas"]["SourceStatus"][] | null;
        } & {
            [key: string]: unknown;
        };
        SourcePartition: {
            /** Format: int64 */
            end: number;
            /** Format: int64 */
            lag: number;
            /** Format: int64 */
            next: number;
            /** Format: int64 */
            partition: number;
        } & {
            [key: string]: unknown;
        };
        SourceRefusal: {
            detail?: string;
            /** Format: int64 */
            offset: number;
            /** Format: int64 */
            partition: number;
            reason: string;
        } & {
            [key: string]: unknown;
        };
        SourceRetried: {
            /** Format: int64 */
            admitted: number;
            /** Format: int64 */
            deleted: number;
            /** Format: int64 */
            held_back: number;
            /** Format: int64 */
            lost: number;
            refusals?: components["schemas"]["SourceRefusal"][] | null;
            /** Format: int64 */
            refused: number;
        } & {
            [key: string]: unknown;
        };
        SourceStatus: {
            address?: string;
            behind: boolean;
            /** Format: date-time */
            current_at?: string;
            /** Format: int64 */
            dead_letters: number;
            error?: string;
            /** Format: int64 */
            held_back: number;
            /** Format: int64 */
            lag: number;
            name: string;
            partitions?: components["schemas"]["SourcePartition"][] | null;
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            tenants?: string[] | null;
            topic: string;
            topic_id?: string;
        } & {
            [key: string]: unknown;
        };
        Stamp: {
            route?: string;
            source?: string;
            standing?: string;
            writer?: string;
        } & {
            [key: string]: unknown;
        };
        Status: {
            cluster?: components["schemas"]["ClusterStatus"];
            disk?: string;
            embedding?: components["schemas"]["EmbeddingStatus"];
            /** Format: int64 */
            events: number;
            extraction?: components["schemas"]["ExtractionStatus"];
            hooks?: components["schemas"]["HookStatus"];
            installing?: components["schemas"]["Installing"];
            log?: components["schemas"]["LogStatus"];
            /** Format: int64 */
            offset: number;
            projections: components["schemas"]["ProjectionStatus"][] | null;
            reason?: string;
            sandbox?: string;
            sinks?: components["schemas"]["SinkStatus"][] | null;
            sources?: components["schemas"]["SourceStatus"][] | null;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
            tenant: string;
            /** Format: int64 */
            tenants: number;
            unfinished_erasures?: components["schemas"]["UnfinishedErasure"][] | null;
            /** Format: int64 */
            users?: number;
        } & {
            [key: string]: unknown;
        };
        Table: {
            name: string;
            row: {
                [key: string]: unknown;
            };
        } & {
            [key: string]: unknown;
        };
        TenantLimits: {
            /** Format: int64 */
            burst?: number;
            /** Format: int64 */
            plugin_memory_bytes?: number;
            /** Format: double */
            requests_per_second?: number;
            /** Format: int64 */
            table_bytes?: number;
            tenant: string;
        } & {
            [key: string]: unknown;
        };
        Tenants: {
            tenants: string[] | null;
        } & {
            [key: string]: unknown;
        };
        Token: {
            all_tenants?: boolean;
            /** Format: date-time */
            created_at?: string;
            created_by?: string;
            /** Format: date-time */
            expires_at?: string;
            id?: string;
            name?: string;
            origins?: string[] | null;
            projects?: string[] | null;
            /** Format: date-time */
            revoked_at?: string;
            rights: string[] | null;
            sources?: string[] | null;
            tenant?: string;
        } & {
            [key: string]: unknown;
        };
        TokenList: {
            tokens: components["schemas"]["Token"][] | null;
        } & {
            [key: string]: unknown;
        };
        TokenRequest: {
            all_tenants?: boolean;
            /** Format: date-time */
            expires_at?: string;
            name: string;
            origins?: string[] | null;
            projects?: string[] | null;
            rights: string[] | null;
            sources?: string[] | null;
        };
        Trace: {
            derived_from?: components["schemas"]["Ancestor"][] | null;
            /** @enum {string} */
            ended?: "before_decision" | "after_decision";
            ended_by?: components["schemas"]["Evidence"];
            event?: components["schemas"]["Evidence"];
            id: string;
            latest?: components["schemas"]["Evidence"];
            more_sources?: boolean;
            /** @enum {string} */
            state: "current" | "disputed" | "overruled" | "superseded" | "retracted" | "deleted" | "forgotten" | "unknown";
        } & {
            [key: string]: unknown;
        };
        Tried: {
            /**
             * Format: int64
             * @description How many of the first events are only there for corrections to name.
             */
            earlier?: number;
            events: components["schemas"]["NewEvent"][] | null;
        };
        UnfinishedErasure: {
            reason: string;
            tenant: string;
        } & {
            [key: string]: unknown;
        };
        User: {
            /** Format: date-time */
            created_at: string;
            /** Format: int64 */
            events: number;
            user_id: string;
        } & {
            [key: string]: unknown;
        };
        UserMemories: {
            /** Format: int64 */
            cursor?: number;
            memories: components["schemas"]["UserMemory"][];
            reason?: string;
            /** @enum {string} */
            status: "ok" | "partial" | "unavailable";
        } & {
            [key: string]: unknown;
        };
        UserMemory: {
            derived_from?: string[] | null;
            event_type: string;
            id: string;
            metadata?: {
                [key: string]: unknown;
            };
            /** Format: date-time */
            recorded_at: string;
            redacted?: boolean;
            role?: string;
            session_id?: string;
            standing: string;
            /** @enum {string} */
            state: "current" | "disputed" | "overruled" | "superseded" | "retracted" | "deleted";
            text: string;
            /** Format: date-time */
            timestamp: string;
        } & {
            [key: string]: unknown;
        };
        Users: {
            cursor?: string;
            users: components["schemas"]["User"][];
        } & {
            [key: string]: unknown;
        };
        Verified: {
            /** Format: int64 */
            bytes: number;
            /** Format: int64 */
            checkpoints: number;
            /** Format: int64 */
            events: number;
            /** Format: int64 */
            files: number;
            ok: boolean;
            problems: string[] | null;
        } & {
            [key: string]: unknown;
        };
        VersionedEvent: {
            entity_id: string;
            event_type: string;
            /** Format: int64 */
            expected_offset?: number;
            /** Format: int64 */
            expected_version?: number;
            id?: string;
            metadata?: unknown;
            /** Format: int64 */
            offset?: number;
            payload: unknown;
            /** Format: date-time */
            recorded_at?: string;
            stamp?: components["schemas"]["Stamp"];
            tenant_id?: string;
            /** Format: date-time */
            timestamp?: string;
            /** Format: date-time */
            valid_from?: string;
            /** Format: date-time */
            valid_to?: string;
            /**
             * Format: int64
             * @description Its place among its entity's events, from 1.
             */
            version?: number;
        } & {
            [key: string]: unknown;
        };
        WhyNotRequest: {
            agent?: string;
            arms?: string[] | null;
            /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
            as_of?: number | (string | null);
            delivered_to?: string;
            /** Format: int64 */
            depth?: number;
            expect: string;
            explain?: boolean;
            filters?: {
                [key: string]: unknown;
            };
            include_hidden?: boolean;
            /** Format: int64 */
            limit?: number;
            /** Format: int64 */
            max_tokens?: number;
            /** Format: double */
            min_relevance?: number;
            node_type?: string;
            or_no_project?: boolean;
            project?: string;
            query?: string;
            rerank?: boolean;
            session_id?: string;
            /** Format: date-or-time */
            since?: string;
            time_zone?: string;
            types?: string[] | null;
            /** Format: date-or-time */
            until?: string;
            vector?: number[] | null;
            vector_model?: string;
        };
        WhyRequest: {
            /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
            as_of?: number | (string | null);
            brief?: boolean;
            id: string;
            /** Format: int64 */
            limit?: number;
        };
        Work: {
            /** Format: int64 */
            done: number;
            label: string;
            /** Format: int64 */
            total: number;
        } & {
            [key: string]: unknown;
        };
        "event.Evidence": {
            event_id?: string;
            reference?: string;
            version?: string;
        } & {
            [key: string]: unknown;
        };
        "wire.Change": {
            events?: components["schemas"]["NewEvent"][] | null;
            schemas?: {
                [key: string]: unknown;
            };
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    activity: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Activity"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    approve: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ApproveRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Record"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-authorities": {
        parameters: {
            query?: {
                /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
                as_of?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authorities"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "set-authority": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The domain's name. */
                domain: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AuthorityRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authority"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "remove-authority": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The domain's name. */
                domain: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Authority"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    context: {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ContextRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Context"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    correct: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CorrectRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Claimed"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    decide: {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["DecideRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Decided"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    deliver: {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["DeliverRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Delivery"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "diff-plugin": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["DiffRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Diff"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    evaluate: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["EvalRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Evaluation"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "append-event": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewEvent"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventAck"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "append-batch": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Batch"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BatchAck"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "check-batch": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Tried"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Appended"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-events": {
        parameters: {
            query?: {
                /** @description Only this entity's events. */
                entity_id?: string;
                /** @description An exact type, or a prefix followed by *. Repeat it for several. */
                event_type?: string[] | null;
                /** @description A prefix of the type. It adds to event_type. */
                event_type_prefix?: string[] | null;
                /** @description The zone of the dates: an IANA name, or an offset such as +05:30. UTC by default. */
                time_zone?: string;
                /** @description The earliest timestamp, or a date. */
                since?: string;
                /** @description The latest timestamp, or a date, which includes its whole day. */
                until?: string;
                /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
                as_of?: string;
                /** @description Only events that were valid then, by valid_from, or else the timestamp, and valid_to. */
                as_of_valid?: string;
                /** @description The earliest valid_from. */
                since_valid?: string;
                /** @description The latest valid_from. */
                until_valid?: string;
                /** @description A JSON object whose members the payload must have too. */
                payload_filter?: string;
                /** @description How many matching events to skip. It is no event's offset, and a cursor is quicker. */
                offset?: number;
                /** @description The cursor of the page before. */
                cursor?: number;
                /** @description The most events in the page: 100 by default, and at most 10,000. */
                limit?: number;
                /** @description Newest first. */
                reverse?: boolean;
                /** @description asc, or desc, which is the same as reverse. */
                order?: string;
                /** @description How long to hold an empty page back for an event: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["EventsReply"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-event": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The event's id. Put = before ".", "..", "/", "query" or an id that begins with =. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Event"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    expand: {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ExpandRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Expanded"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    export: {
        parameters: {
            query?: {
                /** @description The cursor of the page before. */
                cursor?: number;
                /** @description The end that the page before gave. */
                through?: number;
                /** @description Only the record of erasures, or of revoked tokens. */
                receipts_only?: boolean;
                /** @description The log of one of the tenant's users, by a key from the last page of the tenant's export. */
                space?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ExportPage"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "export-setup": {
        parameters: {
            query?: {
                /** @description The cursor of the page before. */
                cursor?: number;
                /** @description The end that the page before gave. */
                through?: number;
                /** @description Only the record of erasures, or of revoked tokens. */
                receipts_only?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ExportPage"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    feed: {
        parameters: {
            query?: {
                /** @description The cursor of the last answer. */
                cursor?: string;
                /** @description How long to hold the answer back for another cursor: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Feed"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    forget: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ForgetRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "change-graph": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["GraphChange"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["GraphChanged"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    nodes: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NodesRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Nodes"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "hand-over": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["None"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "check-history": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CheckHistoryRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HistoryChecked"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    impact: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["wire.Change"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Impact"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    import: {
        parameters: {
            query?: {
                /** @description The log of one of the tenant's users, by a key from the last page of the tenant's export. */
                space?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Exported"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Appended"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-limits": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TenantLimits"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "set-limits": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Limits"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TenantLimits"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-memories": {
        parameters: {
            query?: {
                /** @description Only this project's memories, and the global ones. */
                project?: string;
                /** @description Only these kinds: rule, preference, decision, record, note, fact, session, message or lesson. By default, all but the last two. */
                kind?: string[] | null;
                /** @description Only the memories that have any of these words, the best match first. */
                query?: string;
                /** @description Also say which facts are disputed, and what each memory replaced. */
                details?: boolean;
                /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
                as_of?: string;
                /** @description The cursor of the page before. */
                cursor?: number;
                /** @description The most in the page: 100 by default, and at most 10,000. */
                limit?: number;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Listed"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "import-markdown": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ImportMarkdownRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MarkdownImported"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-user-memories": {
        parameters: {
            query: {
                /** @description Whose memory it is. */
                user_id: string;
                /** @description Only this conversation's memories. */
                session_id?: string;
                /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
                as_of?: string;
                /** @description The cursor of the page before. */
                cursor?: number;
                /** @description The most in the page: 100 by default, and at most 10,000. */
                limit?: number;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserMemories"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "add-memories": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AddMemoriesRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AddedMemories"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "delete-memories": {
        parameters: {
            query: {
                /** @description Whose memory it is. */
                user_id: string;
                /** @description Only this conversation. */
                session_id?: string;
                /** @description Only say what would go. */
                dry_run?: boolean;
                /** @description The plan of a dry run. If other events would go by now, nothing does. */
                expected_plan?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "search-memories": {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SearchMemoriesRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FoundMemories"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "get-memory": {
        parameters: {
            query: {
                /** @description Whose memory it is. */
                user_id: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path: {
                /** @description The id of any version of the memory. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserMemory"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "delete-memory": {
        parameters: {
            query: {
                /** @description Whose memory it is. */
                user_id: string;
                /** @description Only say what would go. */
                dry_run?: boolean;
                /** @description The plan of a dry run. If other events would go by now, nothing does. */
                expected_plan?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path: {
                /** @description The id of any version of the memory. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "correct-memory": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path: {
                /** @description The id of any version of the memory. */
                id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CorrectMemoryRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["UserMemory"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "memory-history": {
        parameters: {
            query: {
                /** @description Whose memory it is. */
                user_id: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path: {
                /** @description The id of any version of the memory. */
                id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MemoryHistory"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    capture: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CaptureRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Captured"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    observe: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ObserveRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Claimed"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    pin: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PinRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListedMemory"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-plugins": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PluginList"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "install-plugin": {
        parameters: {
            query?: {
                /** @description A built-in plugin to put back, in place of a body. */
                builtin?: string;
                /** @description A tenant that it is to serve. Repeat it for several. */
                tenants?: string[] | null;
                /** @description Widen an upgrade to every tenant. */
                all_tenants?: boolean;
                /** @description Install it in spite of a broken contract. */
                force?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/wasm": string;
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Installed"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "inspect-plugin": {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Inspection"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "remove-plugin": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Plugin"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-dead-letters": {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DeadLetters"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "dismiss-dead-letter": {
        parameters: {
            query?: {
                /** @description The dead letter's offset. */
                offset?: number;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectionStatus"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "retry-dead-letter": {
        parameters: {
            query?: {
                /** @description The dead letter's offset. */
                offset?: number;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectionStatus"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "skip-dead-letter": {
        parameters: {
            query?: {
                /** @description The dead letter's offset. */
                offset?: number;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ProjectionStatus"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "plugin-log": {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PluginLog"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "rebuild-plugin": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Installed"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "roll-back-plugin": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description The plugin's name. */
                plugin: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Installed"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-changes": {
        parameters: {
            query?: {
                /** @description The cursor of the page before. With none, the changes begin with the table's present rows. */
                cursor?: string;
                /** @description How long to hold an empty page back for a change: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description About how many changes a page may have: 1,000 by default, and at most. */
                limit?: number;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The plugin's name. */
                plugin: string;
                /** @description The table's name. */
                table: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ChangesPage"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    query: {
        parameters: {
            query?: {
                /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
                as_of?: string;
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path: {
                /** @description The plugin's name. */
                plugin: string;
                /** @description The query's name. */
                query: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Answer"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-projects": {
        parameters: {
            query?: {
                /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
                as_of?: string;
                /** @description Only so many of the last to be written. By default, all. */
                limit?: number;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListedProjects"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    propose: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ProposeRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Claimed"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    recall: {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RecallRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Recalled"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-receipts": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Receipts"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-records": {
        parameters: {
            query?: {
                /** @description Every revision of this record, and no lessons. */
                name?: string;
                /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
                as_of?: string;
                /** @description The cursor of the page before. */
                cursor?: number;
                /** @description The most of each in the page: 100 by default, and at most 10,000. */
                limit?: number;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Records"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    remember: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RememberRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Remembered"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-retention-rules": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Retention"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "set-retention-rule": {
        parameters: {
            query?: {
                /** @description Set it although installed plugins read those events, and so lose them from their totals. */
                force?: boolean;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RetentionRule"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Retention"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    expire: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ExpireRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Forgotten"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    retract: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RetractRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Claimed"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-schemas": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SchemaList"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "set-schema": {
        parameters: {
            query?: {
                /** @description Register it although it breaks an installed plugin. */
                force?: boolean;
            };
            header?: never;
            path: {
                /** @description An exact event type. */
                event_type: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": Record<string, unknown>;
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Schema"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "remove-schema": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description An exact event type. */
                event_type: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Schema"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-sinks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SinkList"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-sources": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SourceList"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-source-dead-letters": {
        parameters: {
            query?: {
                /** @description PARTITION:OFFSET, for the dead letter that covers that record. By default, all. */
                record?: string;
            };
            header?: never;
            path: {
                /** @description The source's name. */
                source: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SourceDeadLetters"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "dismiss-source": {
        parameters: {
            query?: {
                /** @description PARTITION:OFFSET, for the dead letter that covers that record. By default, all. */
                record?: string;
            };
            header?: never;
            path: {
                /** @description The source's name. */
                source: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SourceDeadLetters"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "retry-source": {
        parameters: {
            query?: {
                /** @description PARTITION:OFFSET, for the dead letter that covers that record. By default, all. */
                record?: string;
                /** @description Admit a record though its entity has a later event. */
                force?: boolean;
            };
            header?: never;
            path: {
                /** @description The source's name. */
                source: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SourceRetried"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "reread-source": {
        parameters: {
            query?: {
                /** @description Another source to read again with it. It may be repeated. */
                with?: string[] | null;
            };
            header?: never;
            path: {
                /** @description The source's name. */
                source: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RereadBegun"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "preview-start": {
        parameters: {
            query?: {
                /** @description The project that the session is in. */
                project?: string;
                /** @description The budget of the text: 1,500 by default, as for a hook. */
                max_tokens?: number;
                /** @description The zone of the days in the text: an IANA name, or an offset such as +05:30. UTC by default. */
                time_zone?: string;
                /** @description An offset or an RFC 3339 time: only what had been recorded by then. */
                as_of?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Delivery"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    status: {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description Do not count the tenants and the users. */
                brief?: boolean;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    sync: {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description Do not count the tenants and the users. */
                brief?: boolean;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-tenants": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Tenants"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-tokens": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TokenList"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "create-token": {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TokenRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["NewToken"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "revoke-token": {
        parameters: {
            query?: {
                /** @description Also revoke the tokens that it made, and theirs. */
                cascade?: boolean;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path: {
                /** @description Its id, or a name that only one live token has. */
                token: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Token"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    unpin: {
        parameters: {
            query?: {
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PinRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ListedMemory"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "list-users": {
        parameters: {
            query?: {
                /** @description Only the users whose id holds this text, in any case. */
                contains?: string;
                /** @description The cursor of the page before. */
                cursor?: string;
                /** @description The most in the page: 100 by default, and at most 10,000. */
                limit?: number;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Users"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    verify: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Verified"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "who-am-i": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Token"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    why: {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WhyRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Provenance"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "why-not": {
        parameters: {
            query?: {
                /** @description How long to wait for projections to catch up: seconds, or a duration such as 500ms. */
                wait?: string;
                /** @description The tenant, for a name that a header cannot hold. */
                tenant_id?: string;
            };
            header?: {
                /** @description The tenant, in UTF-8. By default it is that of the token, or else "default". */
                "Memrt-Tenant"?: string;
                /** @description Work in the space of this user of the tenant. The id is percent-encoded. */
                "Memrt-User"?: string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WhyNotRequest"];
            };
        };
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Diagnosis"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    "allsource-health": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Healthy"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    health: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Owner"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    metrics: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/plain": string;
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    openapi: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, unknown>;
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
    ready: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description OK */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Readiness"];
                };
            };
            /** @description A failure, as RFC 9457 problem details. */
            default: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/problem+json": components["schemas"]["Problem"];
                };
            };
        };
    };
}
