package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
)

func scoped(project, id, eventType, entity, payload string) string {
	return fmt.Sprintf(`{"id": %q, "event_type": %q, "entity_id": %q, "payload": %s, "metadata": {"project": %q}}`, id, eventType, entity, payload, project)
}

func nodeIn(project, id string) string {
	return scoped(project, id, "prime.node.created", "node:note:"+id, `{"id": "`+id+`", "node_type": "note", "properties": {"text": "launch plan of `+project+`"}}`)
}

func edgeIn(project, id, source, target string) string {
	return scoped(project, id, "prime.edge.created", "edge:"+id,
		`{"id": "`+id+`", "source": "node:note:`+source+`", "target": "node:note:`+target+`", "relation": "r"}`)
}

// newProjects has a node in each of three projects, and a token for two of them.
func newProjects(t *testing.T) (d *daemon, token []string) {
	d = newDaemon(t)
	d.send("POST /api/v1/events/batch", "["+strings.Join([]string{
		nodeIn("web", "w"), nodeIn("app", "a"), nodeIn("secret", "s"), edgeIn("secret", "link", "w", "s"),
		`{"id": "a2", "event_type": "prime.node.updated", "entity_id": "node:note:a", "payload": {"properties": {"due": "May"}}}`,
		message("loose", "launch plan of no project"),
	}, ",")+"]").has(200, `{"appended": 6}`)
	return d, d.bearer("", runtime.Grant{Rights: readWrite.Rights, Projects: []string{"web", "app"}})
}

func TestATokenReadsOnlyItsProjects(t *testing.T) {
	d, token := newProjects(t)
	d.send("POST /api/v1/recall", `{"query": "launch plan"}`, token...).has(200, `{"hits": [{}, {}]}`).says("of web", "of app").omits("secret", "loose")
	d.send("POST /api/v1/recall", `{"query": "launch", "project": "web"}`, token...).has(200, `{"hits": [{"id": "w"}]}`)
	d.send("POST /api/v1/recall", `{"query": "launch", "project": "secret"}`, token...).has(403, `{}`)
	d.send("POST /api/v1/context", `{"tier": "L1"}`, token...).has(200, `{}`).says("of web").omits("secret", "loose", "nodes: 3")
	d.send("POST /api/v1/context", `{"tier": "L2", "query": "launch"}`, token...).has(200, `{}`).says("of web").omits("secret", "loose", "3 nodes")
	d.send("GET /api/v1/events/query", "", token...).has(200, `{"events": [{"id": "w"}, {"id": "a"}]}`)
	d.send("POST /api/v1/expand", `{"id": "w"}`, token...).has(200, `{"related": []}`)
	d.send("POST /api/v1/expand", `{"id": "a2"}`, token...).has(200, `{"live": true}`)
	d.send("POST /api/v1/projections/bm25/search", `{"query": "launch"}`, token...).has(200, `{"result": {"hits": [{}, {}]}}`)
	for _, query := range []string{"catalog/allow", "catalog/stats", "facts/current", "graph/neighbors", "domainindex/index", "vector/similar"} {
		d.send("POST /api/v1/projections/"+query, "", token...).has(403, `{}`)
	}
	for line, body := range map[string]string{
		"GET /api/v1/events/ID": "", "POST /api/v1/expand": `{"id": "ID"}`, "POST /api/v1/eval": `{"questions": [{"query": "launch", "evidence": ["ID"]}]}`,
	} {
		ask := func(id string) string {
			r := d.send(strings.ReplaceAll(line, "ID", id), strings.ReplaceAll(body, "ID", id), token...).has(404, `{}`)
			return strings.ReplaceAll(r.text, id, "ID")
		}
		if others, unknown := ask("link"), ask("unknown"); others != unknown {
			t.Errorf("%s tells another project's id from an unknown one: %s", line, others)
		}
	}
}
