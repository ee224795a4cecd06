package wire

import (
	"github.com/memrt/memrt/runtime/internal/memories"
)

// The operations on the memories of an application's users.
var (
	AddMemories = declare((*memories.Service).AddMemories, Route{
		ID: "add-memories", Pattern: "POST /api/v1/memories", Summary: "Remember what was said with a user",
		Needs: NeedWrite, Scoped: true, Appends: true,
	}, func(r *memories.AddMemoriesRequest) Layout {
		return Layout{Tenant: &r.Tenant, User: &r.UserID, NewID: &r.IdempotencyKey, Body: &Body{Value: r, Limit: batchLimit}}
	})
	SearchMemories = declare((*memories.Service).SearchMemories, Route{
		ID: "search-memories", Pattern: "POST /api/v1/memories/search", Summary: "Find the memories of a user that bear on a question",
		Needs: NeedRead, Scoped: true,
	}, func(r *memories.SearchMemoriesRequest) Layout {
		return Layout{Tenant: &r.Tenant, User: &r.UserID, Query: []Param{catchUp(&r.Wait)}, Body: &Body{Value: r, Dates: true, Limit: argumentsLimit}}
	})
	UserMemories = declare((*memories.Service).UserMemories, Route{
		ID: "list-user-memories", Pattern: "GET /api/v1/memories", Summary: "List a user's memories",
		Needs: NeedRead, Scoped: true,
	}, func(r *memories.UserMemoriesRequest) Layout {
		return Layout{Tenant: &r.Tenant, User: &r.UserID, Query: []Param{
			userID(&r.UserID),
			{"session_id", &r.SessionID, "Only this conversation's memories."},
			asOf(&r.AsOf),
			{"cursor", &r.Cursor, "The cursor of the page before."},
			{"limit", &r.Limit, "The most in the page: 100 by default, and at most 10,000."},
		}}
	})
	DeleteMemories = declare((*memories.Service).DeleteMemories, Route{
		ID: "delete-memories", Pattern: "DELETE /api/v1/memories", Summary: "Erase a user for good, or one conversation",
		Needs: NeedWrite, Idempotent: true, Console: true,
	}, func(r *memories.DeleteMemoriesRequest) Layout {
		return Layout{Tenant: &r.Tenant, User: &r.UserID, Query: []Param{
			userID(&r.UserID), {"session_id", &r.SessionID, "Only this conversation."}, dryRun(&r.DryRun), expectedPlan(&r.ExpectedPlan),
		}}
	})
	Memory = declare((*memories.Service).Memory, Route{
		ID: "get-memory", Pattern: "GET /api/v1/memories/{id}", Summary: "Read the latest version of a user's memory",
		Needs: NeedRead, Scoped: true,
	}, memoryLayout)
	MemoryHistory = declare((*memories.Service).MemoryHistory, Route{
		ID: "memory-history", Pattern: "GET /api/v1/memories/{id}/history", Summary: "Trace a user's memory through its versions to its sources",
		Needs: NeedRead, Scoped: true,
	}, memoryLayout)
	CorrectMemory = declare((*memories.Service).CorrectMemory, Route{
		ID: "correct-memory", Pattern: "PATCH /api/v1/memories/{id}", Summary: "Give a user's memory new text",
		Needs: NeedWrite, Scoped: true, Appends: true, Idempotent: true, Console: true,
	}, func(r *memories.CorrectMemoryRequest) Layout {
		return Layout{Tenant: &r.Tenant, User: &r.UserID, Path: memoryID(&r.ID), Body: &Body{Value: r, Limit: eventLimit}}
	})
	DeleteMemory = declare((*memories.Service).DeleteMemory, Route{
		ID: "delete-memory", Pattern: "DELETE /api/v1/memories/{id}", Summary: "Erase a user's memory for good, with all its versions",
		Needs: NeedWrite, Idempotent: true, Console: true,
	}, func(r *memories.DeleteMemoryRequest) Layout {
		return Layout{Tenant: &r.Tenant, User: &r.UserID, Path: memoryID(&r.ID), Query: []Param{
			userID(&r.UserID), dryRun(&r.DryRun), expectedPlan(&r.ExpectedPlan),
		}}
	})
	Users = declare((*memories.Service).Users, Route{
		ID: "list-users", Pattern: "GET /api/v1/users", Summary: "List the users that have memories",
		Needs: NeedRead, AllUsers: true, Console: true,
	}, func(r *memories.UsersRequest) Layout {
		return Layout{Tenant: &r.Tenant, Query: []Param{
			{"contains", &r.Contains, "Only the users whose id holds this text, in any case."},
			{"cursor", &r.Cursor, "The cursor of the page before."},
			{"limit", &r.Limit, "The most in the page: 100 by default, and at most 10,000."},
		}}
	})
)

func userID(id *string) Param { return Param{UserParam, id, "Whose memory it is."} }

func expectedPlan(plan *string) Param {
	return Param{"expected_plan", plan, "The plan of a dry run. If other events would go by now, nothing does."}
}

func memoryID(id *string) []Param {
	return []Param{{"id", id, "The id of any version of the memory."}}
}

func memoryLayout(r *memories.MemoryLookup) Layout {
	return Layout{Tenant: &r.Tenant, User: &r.UserID, Path: memoryID(&r.ID), Query: []Param{userID(&r.UserID)}}
}
