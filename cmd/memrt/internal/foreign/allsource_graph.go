package foreign

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/event"
)

// mendGraph fills in what Prime lets a writer leave out of a node or an edge, and
// memrt's schemas do not. It warns of edges whose ends the file lacks.
func mendGraph(records []Record) (warnings []string, err error) {
	type node struct{ tenant, entityID string }
	nodes, dangling, first := map[node]bool{}, 0, ""
	for _, r := range records {
		if r.Type == event.TypeNodeCreated {
			nodes[node{r.TenantID, r.EntityID}] = true
		}
	}
	for i := range records {
		r := &records[i]
		if r.Type != event.TypeNodeCreated && r.Type != event.TypeEdgeCreated {
			continue
		}
		if err := fillIn(&r.Event); err != nil {
			return nil, atLine(err, r.Line)
		}
		var edge struct {
			Source string `json:"source"`
			Target string `json:"target"`
		}
		if r.Type != event.TypeEdgeCreated || json.Unmarshal(r.Payload, &edge) != nil {
			continue // Admission says what is wrong with it.
		}
		for _, end := range []string{edge.Source, edge.Target} {
			if !nodes[node{r.TenantID, end}] {
				dangling++
				if dangling == 1 {
					first = fmt.Sprintf("%.200q on line %d", end, r.Line)
				}
				break
			}
		}
	}
	if dangling > 0 {
		warnings = []string{fmt.Sprintf(
			"edges that name a node which is not in the file: %d, such as %s. They are kept, and take effect once the tenant has that entity", dangling, first)}
	}
	return warnings, nil
}

// fillIn takes a missing id or type from the entity, and makes absent properties empty.
func fillIn(e *event.Event) (err error) {
	if len(e.Payload) == 0 {
		return nil
	}
	var members map[string]jsontext.Value
	if err := unmarshal(e.Payload, &members); err != nil {
		return err
	}
	defaults := map[string]any{}
	if rest, ok := strings.CutPrefix(e.EntityID, "node:"); ok && e.Type == event.TypeNodeCreated {
		nodeType, id, _ := strings.Cut(rest, ":")
		defaults = map[string]any{"id": id, "node_type": nodeType, "properties": struct{}{}}
	} else if id, ok := strings.CutPrefix(e.EntityID, "edge:"); ok {
		defaults["id"] = id
	}
	changed := false
	for name, value := range defaults {
		if members[name] == nil || members[name].Kind() == 'n' {
			if members[name], err = json.Marshal(value); err != nil {
				return err
			}
			changed = true
		}
	}
	if changed {
		e.Payload, err = json.Marshal(members, json.Deterministic(true))
	}
	return err
}
