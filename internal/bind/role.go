package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk/abi"
)

// duty is a query that the host asks of a role's holder.
type duty struct {
	query string
	// least has the arguments that the host always sends, and most all that it may.
	least, most string
	// result names the members that the host cannot do without.
	result string
	// allow means that it comes with the allow bitmap, and arm that it ranks for recall.
	allow, arm bool
}

var duties = map[abi.Role][]duty{
	abi.RoleScope: {
		{query: "allow", least: `{}`, result: "bitmap", most: `{"project":"a","or_no_project":true,"or_global":true,"no_project":true,"node_type":"a","agent":"a",
			"session_id":"a","types":["a"],"since":"2024-01-01T00:00:00Z","until":"2024-01-01T00:00:00Z","include_hidden":true,"foreign":true}`},
		{query: "neighbors", least: `{"offsets":[1],"window":0}`, result: "timestamps threads speakers sessions before after"},
		{query: "speakers", least: `{"text":"a"}`, result: "speakers rest"},
	},
	abi.RoleKeywords: {{query: "search", least: `{"query":"a","limit":1}`, result: "hits", allow: true, arm: true}},
	abi.RoleMeaning: {
		{query: "search", least: `{"vector":[0.5],"limit":1}`, most: `{"vector":[0.5],"limit":1,"model":"a","known_by":1}`, result: "hits", allow: true, arm: true},
		{query: "missing", least: `{"model":"a","limit":0}`, most: `{"model":"a","limit":1,"dimension":1}`, result: "offsets count", allow: true},
	},
	abi.RoleLinks: {
		{query: "expand", least: `{"seeds":[],"limit":1}`, most: `{"seeds":[{"id":"a","score":0.5}],"limit":1,"depth":1}`, result: "hits", allow: true, arm: true},
		{query: "node", least: `{"id":"a"}`, result: "entity_id offset"},
		{query: "stats", least: `{}`, result: "nodes edges"},
		{query: "neighbors", least: `{"id":"a"}`, most: `{"id":"a","depth":1,"limit":1,"relation":"a","direction":"both"}`, result: "nodes"},
		{query: "path", least: `{"from":"a","to":"a"}`, most: `{"from":"a","to":"a","relation":"a","direction":"both"}`, result: "nodes"},
	},
	abi.RoleOutline: {{query: "index", least: `{"max_tokens":1}`, most: `{"max_tokens":1,"scoped":true}`, result: "text nodes", allow: true}},
	abi.RoleClaims: {
		{query: "current", least: `{"entity_id":"a","limit":1}`, most: `{"entity_id":"a","limit":1,"after":"a"}`, result: "facts"},
		{query: "history", least: `{"entity_id":"a","key":"a","limit":1}`, most: `{"entity_id":"a","key":"a","limit":1,"projects":["a"]}`, result: "events"},
	},
	abi.RoleReliance: {{query: "relying", least: `{"event_id":"a","limit":1}`, result: "offsets count", allow: true}},
}

// Arm is the query with which a plugin ranks for recall.
type Arm struct {
	Query string
	// Role is empty for an arm that is asked beside the roles' own.
	Role abi.Role
}

// ArmOf returns the arm of a plugin that has these roles. It is zero if there is none.
func ArmOf(m *abi.Manifest, roles []abi.Role) (arm Arm) {
	for _, role := range roles {
		for _, d := range duties[role] {
			if d.arm {
				arm = Arm{d.query, role}
			}
		}
	}
	for _, q := range m.Queries {
		if q.Arm && (arm.Role == "" || arm.Role == abi.RoleKeywords) {
			arm.Query = q.Name
		}
	}
	return arm
}

func (b *Binder) checkRole(role abi.Role) error {
	if duties[role] == nil {
		return errors.New("there is no such role: the roles are scope, keywords, meaning, links, outline, claims and reliance")
	}
	arm := ArmOf(b.Manifest, b.Manifest.Roles)
	for _, d := range duties[role] {
		if err := b.checkDuty(d); err != nil {
			return err
		}
		if d.arm && (arm.Role != role || slices.ContainsFunc(b.Manifest.Queries, func(q abi.Query) bool { return q.Arm && q.Name != d.query })) {
			return errors.New("it has another arm, and recall knows an arm by its plugin's name: make two plugins")
		}
	}
	return nil
}

func (b *Binder) checkDuty(d duty) error {
	for _, arguments := range []string{d.least, d.most} {
		if arguments == "" {
			continue
		}
		if _, err := b.QueryRequest(d.query, []byte(arguments), nil); err != nil {
			return fmt.Errorf("the host asks %s %s, but %w", d.query, strings.Join(strings.Fields(arguments), ""), err)
		}
	}
	q := b.Manifest.Query(d.query)
	if d.allow && !q.Allow {
		return fmt.Errorf("%s must take the allow bitmap, and keep to it", d.query)
	}
	for name := range strings.FieldsSeq(d.result) {
		if q.Result != nil && q.Result.Properties != nil && q.Result.Properties[name] == nil {
			return fmt.Errorf("the result of %s must have %q", d.query, name)
		}
	}
	return nil
}
