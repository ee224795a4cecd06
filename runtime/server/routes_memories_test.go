package server_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/hosting"
	"github.com/memrt/memrt/runtime/internal/users"
)

func init() {
	walks = append(walks, func(d *daemon) {
		const conversation = `{"user_id": "ana", "session_id": "s1", "metadata": {"topic": "food"}, "messages": [
			{"role": "system", "content": "Be brief."}, {"role": "user", "content": [{"type": "text", "text": "I am allergic to shellfish"}]}]}`
		added := d.send("POST /api/v1/memories", conversation).has(200, `{"duplicates": 0, "skipped": 1}`)
		one := "/api/v1/memories/" + pick(added.json, "ids").([]any)[0].(string)
		d.send("POST /api/v1/memories", conversation).has(200, `{"ids": [], "duplicates": 1}`)
		d.send("POST /api/v1/memories", `{"user_id": "bo b/ü%", "messages": "I love shellfish"}`).has(200, `{"duplicates": 0}`)

		d.send("POST /api/v1/memories/search", `{"user_id": "ana", "query": "shellfish"}`).
			has(200, `{"hits": [{"text": "I am allergic to shellfish", "role": "user", "metadata": {"topic": "food"}}]}`)
		d.send("POST /api/v1/recall", `{"query": "shellfish"}`, "Memrt-User", "bo%20b%2F%C3%BC%25").has(200, `{"hits": [{"text": "user: I love shellfish"}]}`)
		d.send("POST /api/v1/recall", `{"query": "shellfish"}`).has(200, `{"hits": []}`)
		d.send("GET /api/v1/status", "").has(200, `{"tenants": 1, "users": 2}`)
		d.send("GET /api/v1/status?brief=true", "").has(200, `{"tenants": 0}`)
		d.send("GET /api/v1/users", "").has(200, `{"users": [{"events": 1}, {"events": 1}]}`).says(`"ana"`, `"bo b/ü%"`)

		d.send("PATCH "+one, `{"user_id": "ana", "text": "I am allergic to peanuts"}`).has(200, `{"text": "I am allergic to peanuts", "role": "user", "session_id": "s1"}`)
		d.send("GET "+one+"?user_id=ana", "").has(200, `{"text": "I am allergic to peanuts", "state": "current"}`)
		d.send("GET "+one+"/history?user_id=ana", "").has(200, `{"versions": [{"state": "superseded"}, {"state": "current"}], "sources": []}`)
		d.send("GET /api/v1/memories?user_id=ana", "").has(200, `{"memories": [{"text": "I am allergic to peanuts", "metadata": {"topic": "food"}}], "status": "ok"}`)
		d.send("DELETE "+one+"?user_id=ana", "").has(200, `{"events": 2}`)
		d.send("GET "+one+"?user_id=ana", "").has(404, `{}`)
		d.send("DELETE /api/v1/memories?user_id=bo+b%2F%C3%BC%25", "").has(200, `{"types": {"agent.message.recorded": 1}}`).says(`"receipt"`)

		d.send("POST /api/v1/memories", `{"user_id": "a\ud800", "messages": "hi"}`).has(400, `{}`).says("surrogate")
		d.send("DELETE /api/v1/memories/.?user_id=ana", "").has(404, `{}`)
		d.send("POST /api/v1/import", `{"events": []}`, "Memrt-User", "ana").has(400, `{}`).says("takes no user")
		for _, call := range []string{
			`POST /api/v1/memories {"messages": "hi"}`, `POST /api/v1/memories {"user_id": "", "messages": "hi"}`,
			`POST /api/v1/memories/search {"user_id": " ", "query": "hi"}`, `PATCH /api/v1/memories/x {"text": "hi"}`,
			"GET /api/v1/memories ", "DELETE /api/v1/memories ", "DELETE /api/v1/memories?user_id= ",
			"GET /api/v1/memories/x ", "GET /api/v1/memories/x/history ", "DELETE /api/v1/memories/x ",
		} {
			parts := strings.SplitN(call, " ", 3)
			d.send(parts[0]+" "+parts[1], parts[2]).has(400, `{}`).says("user_id is missing or empty")
		}
	})
}

func TestOneTokenThatIsNoAdminsServesEveryUser(t *testing.T) {
	d := newDaemon(t)
	app, reader := d.bearer("shop", rights(runtime.RightRead, runtime.RightWrite)), d.bearer("shop", rights(runtime.RightRead))
	stranger := d.bearer("other", rights(runtime.RightAdmin))
	as := func(token []string, user string) []string { return slices.Concat(token, []string{"Memrt-User", user}) }
	for _, user := range []string{"ana", "bo"} {
		d.send("POST /api/v1/memories", `{"user_id": "`+user+`", "messages": "hello"}`, app...).has(200, `{}`)
	}
	d.send("POST /api/v1/events", message("m1", "hi"), as(app, "zoë")...).has(200, `{"id": "m1"}`)
	d.send("GET /api/v1/memories/m1?user_id=zo%C3%AB", "", reader...).has(200, `{"text": "hi"}`)
	d.send("GET /api/v1/memories?user_id=ana", "", stranger...).has(200, `{"memories": []}`)
	d.send("GET /api/v1/events/m1", "", as(stranger, "zoë")...).has(404, `{}`)

	d.send("POST /api/v1/forget", `{"all": true}`, as(app, "ana")...).has(403, `{}`)
	d.send("DELETE /api/v1/memories?user_id=ana", "", reader...).has(403, `{}`)
	d.send("DELETE /api/v1/memories?user_id=ana", "", app...).has(200, `{"events": 1}`)
	d.send("GET /api/v1/users", "", app...).has(200, `{"users": [{"events": 1}, {"events": 1}]}`).says(`"bo"`, `"zoë"`)

	d.send("GET /api/v1/events/query", "", as(app, "")...).has(400, `{}`).says("empty")
	d.send("GET /api/v1/events/query", "", as(app, "100%")...).has(400, `{}`).says("percent-encoded")
	d.send("GET /api/v1/events/query", "", as(app, "%FF")...).has(400, `{}`).says("UTF-8")
	d.send("POST /api/v1/tokens", `{"name": "x", "rights": ["read"]}`, as(stranger, "ana")...).has(400, `{}`).says("takes no user")
}

func TestDeletingAUsersMemoriesCanBeTriedFirst(t *testing.T) {
	d := newDaemon(t)
	app, blind := d.bearer("shop", rights(runtime.RightRead, runtime.RightWrite)), d.bearer("shop", rights(runtime.RightWrite))
	ana := slices.Concat(app, []string{"Memrt-User", "ana"})
	d.send("POST /api/v1/events", message("m1", "I keep bees"), ana...).has(200, `{}`)
	for i, call := range []string{"DELETE /api/v1/memories/m1?user_id=ana", "DELETE /api/v1/memories?user_id=ana"} {
		tried := d.send(call+"&dry_run=true", "", app...).has(200, `{"dry_run": true, "texts": [{"id": "m`+fmt.Sprint(i+1)+`"}]}`)
		if unread := d.send(call+"&dry_run=true", "", blind...).has(200, `{"events": 1}`); pick(unread.json, "texts") != nil {
			t.Errorf("a token that may not read was told %v", unread.json)
		}
		d.send(call+"&dry_run", "", app...).has(400, `{}`).says("true or false")
		d.send(call+"&expected_plan=", "", app...).has(400, `{}`).says("empty")
		d.send(call+"&expected_plan=other", "", app...).has(409, `{}`).says("nothing was forgotten")
		call += "&expected_plan=" + pick(tried.json, "plan").(string)
		d.send(call, "", app...).has(200, `{"events": 1}`)
		d.send(call, "", app...).has(200, `{"events": 0}`)
		d.send("POST /api/v1/events", message(fmt.Sprint("m", i+2), "I keep goats"), ana...).has(200, `{}`)
	}
}

func TestATokenThatOnlyWritesIsToldNothingThatOthersStored(t *testing.T) {
	d := newDaemon(t)
	app, blind := d.bearer("shop", rights(runtime.RightRead, runtime.RightWrite)), d.bearer("shop", rights(runtime.RightWrite))
	d.send("POST /api/v1/observe", `{"id": "f", "entity_id": "plover:1", "key": "plover", "value": "a plover", "source": "plover"}`, app...).has(200, `{}`)
	added := d.send("POST /api/v1/memories",
		`{"user_id": "ana", "session_id": "plover", "metadata": {"bird": "plover"}, "messages": [{"role": "user", "content": "a plover"}]}`, app...).has(200, `{}`)
	for _, call := range [][3]string{
		{"POST /api/v1/pin", `{"id": "f"}`, `{"id": "f", "pinned": true}`},
		{"POST /api/v1/unpin", `{"id": "f"}`, `{"id": "f", "pinned": false}`},
		{"PATCH /api/v1/memories/" + pick(added.json, "ids").([]any)[0].(string), `{"user_id": "ana", "text": "a wren"}`, `{"text": "a wren"}`},
	} {
		if told := d.send(call[0], call[1], blind...).has(200, call[2]); strings.Contains(told.text, "plover") {
			t.Errorf("%s told it %s", call[0], told.text)
		}
		d.send(call[0], call[1], app...).has(200, call[2]).says("plover")
	}
}

func TestAUsersMemoryIsCorrectedOnlyFromTheVersionThatWasRead(t *testing.T) {
	d := newDaemon(t)
	added := d.send("POST /api/v1/memories", `{"user_id": "ana", "messages": [{"role": "assistant", "content": "You keep bees"}]}`).has(200, `{}`)
	call := "PATCH /api/v1/memories/" + pick(added.json, "ids").([]any)[0].(string)
	for range 2 {
		d.send(call, `{"user_id": "ana", "text": "You keep goats", "origin": "user", "if_current": true}`).
			has(200, `{"text": "You keep goats", "role": "assistant", "standing": "user"}`)
	}
	d.send(call, `{"user_id": "ana", "text": "You keep hens", "if_current": true}`).has(409, `{}`).says("replaced")
	d.send(call, `{"user_id": "ana", "text": "You keep hens"}`).has(200, `{"text": "You keep hens"}`)
}

func TestAUsersCallIsAnsweredByTheDaemonThatHasTheUser(t *testing.T) {
	topic := bareTopic(t)
	a, b := join(t, topic, nil, ""), join(t, topic, nil, "")
	foreignTenant(t, a, b)
	answeredBy := map[string]bool{}
	for i := 0; len(answeredBy) < 2; i++ {
		user := fmt.Sprint("zoë ", i)
		space, err := users.Space("", user)
		check(t, err)
		by := strings.Join(hosting.Of(a.store).Cluster.Peers(space), "")
		answeredBy[by] = true
		a.expect(t, "POST /api/v1/memories", `{"user_id": "`+user+`", "messages": "I am `+user+`"}`, nil, 200, `"ids":["`, by)
		a.expect(t, "GET /api/v1/events/query", "", []string{"Memrt-User", url.PathEscape(user)}, 200, "I am "+user, by)
		a.expect(t, "DELETE /api/v1/memories?user_id="+url.QueryEscape(user), "", nil, 200, `"events":1`, by)
	}
}
