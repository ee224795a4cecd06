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
	d.send("GET /api/v1/events/query", "", token...).has(200, `{"events": [{"id": "w"}, {"id": "a"}, {"id": "a2"}]}`)
	d.send("POST /api/v1/expand", `{"id": "w"}`, token...).has(200, `{"related": []}`)
	d.send("POST /api/v1/expand", `{"id": "a2"}`, token...).has(200, `{"live": true}`)
	d.send("POST /api/v1/projections/bm25/search", `{"query": "launch"}`, token...).has(200, `{"result": {"hits": [{}, {}]}}`)
	for _, query := range []string{"catalog/allow", "catalog/stats", "graph/neighbors", "domainindex/index", "vector/similar"} {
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

func TestATokenWritesOnlyToItsProjects(t *testing.T) {
	d, token := newProjects(t)
	write := func(body string) reply { return d.send("POST /api/v1/events", body, token...) }
	update := func(id string) string {
		return scoped("web", "u-"+id, "prime.node.updated", "node:note:"+id, `{"properties": {"x": "y"}}`)
	}
	for _, body := range []string{
		nodeIn("secret", "new"), message("m", "no project"), update("s"), edgeIn("web", "e", "w", "s"),
		strings.Replace(edgeIn("web", "link", "w", "a"), `"id": "link"`, `"id": "again"`, 1),
		scoped("web", "d", "prime.node.deleted", "node:note:s", `{}`), scoped("web", "d", "prime.edge.deleted", "edge:link", `{}`),
		`{"event_type": "prime.vector.stored", "entity_id": "vec:node:note:s", "metadata": {"project": "web", "embedding": [1, 0]}}`,
		strings.Replace(nodeIn("web", "s"), `"id": "s"`, `"id": "again"`, 1),
	} {
		write(body).has(403, `{"stored": 0}`)
	}
	for _, second := range []string{`"project"`, `"pro\u006aect"`} {
		if r := write(strings.Replace(nodeIn("web", "twice"), `"web"}}`, `"web", `+second+`: "secret"}}`, 1)); r.status == 200 {
			t.Errorf("an event with two projects was stored: %s", second)
		}
	}
	if others, unknown := write(update("s")).text, write(update("z")).text; others != strings.ReplaceAll(unknown, "note:z", "note:s") {
		t.Errorf("another project's node is told from an unknown one: %s", others)
	}
	write(scoped("web", "s", "x", "e", `{}`)).has(409, `{}`).omits("offset")
	write(`{"event_type": "x", "entity_id": "chat:1", "expected_offset": 0, "metadata": {"project": "web"}}`).has(200, `{}`)
	write(`{"event_type": "x", "entity_id": "chat:1", "expected_offset": 0, "metadata": {"project": "web"}}`).has(409, `{}`)

	own := []string{nodeIn("web", "n"), edgeIn("web", "e", "n", "a"), update("a"), scoped("web", "d", "prime.node.deleted", "node:note:w", `{}`)}
	d.send("POST /api/v1/events/batch", "["+strings.Join(own, ",")+"]", token...).has(200, `{"appended": 4}`)
	d.send("POST /api/v1/remember", `{"text": "a note", "project": "app"}`, token...).has(200, `{}`)
}
