package abi

// Role is a job that the host gives to one plugin for each tenant. It fixes the
// queries that the host asks, which docs/reference/sdk.md lists.
type Role string

// The roles. Those of keywords, meaning and links make their holder an arm of recall.
const (
	// RoleScope says which events are live and in a scope, and what surrounds each.
	RoleScope Role = "scope"
	// RoleKeywords ranks events by the question's words.
	RoleKeywords Role = "keywords"
	// RoleMeaning ranks events by the question's vector, and says which have no embedding yet.
	RoleMeaning Role = "meaning"
	// RoleLinks keeps the graph, and ranks nodes by their ties to the other arms' best hits.
	RoleLinks Role = "links"
	// RoleOutline sums the graph up for a prompt.
	RoleOutline Role = "outline"
	// RoleClaims gives the console an entity's facts, and the history of each.
	RoleClaims Role = "claims"
	// RoleReliance finds the decisions that relied on a memory.
	RoleReliance Role = "reliance"
)

// RolePrefix and a role stand for its holder's name, in a query and among a recall's arms.
const RolePrefix = "role:"

// Holder returns what stands for the name of whichever plugin holds the role.
func (r Role) Holder() string { return RolePrefix + string(r) }
