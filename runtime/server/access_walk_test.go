package server_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
)

func rights(list ...runtime.Right) runtime.Grant { return runtime.Grant{Rights: list} }

// bearer makes a token, and returns its header.
func (d *daemon) bearer(tenant string, grant runtime.Grant) []string {
	d.t.Helper()
	made, err := d.store.CreateToken(d.t.Context(), runtime.TokenRequest{Tenant: tenant, Name: "test", Grant: grant})
	check(d.t, err)
	return []string{"Authorization", "Bearer " + made.Secret}
}

func init() {
	walks = append(walks, func(d *daemon) {
		d.send("GET /readyz", "").has(200, `{"status": "ok"}`)
		d.send("GET /api/v1/whoami", "").has(200, `{"all_tenants": true}`)
		d.send("POST /api/v1/tokens", `{"name": "first", "rights": ["read"]}`).has(403, `{}`).says("made locally")
		admin := d.bearer("", runtime.Grant{AllTenants: true, Rights: []runtime.Right{runtime.RightAdmin}})
		d.send("POST /api/v1/tokens?tenant_id=acme", `{"name": "bot", "rights": ["read"]}`, admin...).has(200, `{"tenant": "acme"}`).says("memrt_")
		d.send("GET /api/v1/tokens?tenant_id=acme", "", admin...).has(200, `{"tokens": [{"name": "bot"}]}`)
		d.send("DELETE /api/v1/tokens/bot", "", admin...).has(200, `{"name": "bot"}`).says("revoked_at")
		d.send("PUT /api/v1/limits?tenant_id=acme", `{"requests_per_second": 5}`, admin...).has(200, `{"tenant": "acme"}`)
		d.send("GET /api/v1/limits?tenant_id=acme", "", admin...).has(200, `{"requests_per_second": 5}`)
	})
}

// These lists are the test's own, so that a route cannot open itself by what it declares.
var (
	openToAll = []string{"GET /health", "GET /healthz", "GET /readyz", "GET /openapi.json"}
	// tenantless routes take no tenant, and answer any tenant's token with its own view.
	tenantless = []string{"GET /api/v1/whoami", "GET /api/v1/plugins", "GET /api/v1/schemas"}
	// storeWide matches what stays with an admin of the whole store.
	storeWide = regexp.MustCompile(`^(POST|PUT|DELETE) /api/v1/(plugins(/\{plugin\}(/rollback|/rebuild)?)?|schemas.*|diff|limits)$|` +
		`/(activity|verify|impact|import|tenants|export/setup|sources)\b`)
	// governing matches what needs a tenant's admin, and wholeTenant what no project's token may call.
	governing   = regexp.MustCompile(`/tokens|/export$|^(POST|PUT|DELETE) .*/(forget|retention|authorities|plugins/.*/dead-letters)`)
	wholeTenant = regexp.MustCompile(`/(status|sync|export|forget|receipts|retention|authorities|plugins/)`)
	// asking matches the routes that change nothing, though they are not a GET.
	asking = regexp.MustCompile(`^POST /api/v1/(projections/.*|recall|memories/search|expand|context|eval|sync|deliver|graph/nodes|why.*)$`)
)

func TestEveryRouteRefusesWhomItShould(t *testing.T) {
	d := newDaemon(t)
	paths := pick(d.send("GET /openapi.json", "").json, "paths").(map[string]any)
	holders := map[string][]string{"store-admin": d.bearer("", runtime.Grant{AllTenants: true, Rights: []runtime.Right{runtime.RightAdmin}})}
	for _, right := range []runtime.Right{runtime.RightRead, runtime.RightWrite, runtime.RightApprove, runtime.RightAdmin} {
		holders[string(right)] = d.bearer("acme", rights(right))
	}
	holders["metrics"] = d.bearer("", rights(runtime.RightMetrics))
	w := routeWalk{
		holders: holders, other: d.bearer("globex", rights(runtime.RightAdmin)),
		bound: d.bearer("acme", runtime.Grant{Projects: []string{"web"}, Rights: []runtime.Right{runtime.RightAdmin}}),
	}
	walked := 0
	for path, item := range paths {
		for method, operation := range item.(map[string]any) {
			walked++
			w.try(d, strings.ToUpper(method)+" "+path, operation.(map[string]any))
		}
	}
	if walked < 30 {
		t.Errorf("the document has only %d routes", walked)
	}
}

type routeWalk struct {
	// holders has a token of the tenant acme for each right, an admin of the store, and a token for metrics.
	holders map[string][]string
	// other is an admin of another tenant, and bound one of a project of acme.
	other, bound []string
}

func (w routeWalk) try(d *daemon, route string, operation map[string]any) {
	line := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "bm25")
	// No route takes this parameter, so a caller who is let in gets a 400 and changes nothing.
	expect := func(refusal int, who string, header ...string) {
		r := d.roundTrip(d.request(line+"?unknown=1", "", header...))
		if refused := r.status == http.StatusUnauthorized || r.status == http.StatusForbidden; refused != (refusal != 0) || refused && r.status != refusal {
			d.t.Errorf("%s with %s: got %d %.200s, want the refusal %d", route, who, r.status, r.text, refusal)
		}
	}
	if slices.Contains(openToAll, route) {
		expect(0, "no token")
		return
	}
	expect(http.StatusUnauthorized, "no token")
	expect(http.StatusUnauthorized, "an unknown token", "Authorization", "Bearer memrt_unknown")

	if !slices.Contains(tenantless, route) {
		for _, r := range []reply{
			d.send(line+"?tenant_id=acme", "", w.other...), d.send(line, "", slices.Concat(w.other, []string{"Memrt-Tenant", "acme"})...),
		} {
			if r.status != http.StatusForbidden {
				d.t.Errorf("%s with another tenant's token: got %d %.200s", route, r.status, r.text)
			}
		}
	}

	needs, _ := operation["x-memrt-needs"].(string)
	switch changes := !strings.HasPrefix(route, "GET ") && !asking.MatchString(route); {
	case operation["security"] == nil:
		d.t.Errorf("%s does not say that it needs a token", route)
	case storeWide.MatchString(route) && needs != "store-admin", changes && needs == "read", needs == "token" && route != tenantless[0],
		governing.MatchString(route) && needs != "admin", strings.HasSuffix(route, "/approve") && needs != "approve",
		(route == "GET /metrics") != (needs == "metrics"):
		d.t.Errorf("%s needs only %q; if it is a POST that changes nothing, add it to asking", route, needs)
	}
	for held, header := range w.holders {
		if held == needs || needs == "token" || held == "store-admin" || held == "admin" && needs != "store-admin" && needs != "metrics" {
			expect(0, "the right "+held, header...)
		} else {
			expect(http.StatusForbidden, "only the right "+held, header...)
		}
	}
	if operation["x-memrt-scoped"] != true || wholeTenant.MatchString(route) {
		expect(http.StatusForbidden, "a token bound to a project", w.bound...)
	}
}

func TestATokenForMetricsIsNoAdminAndSeesNoMemory(t *testing.T) {
	d := newDaemon(t)
	d.send("POST /api/v1/events?tenant_id=initech", `{"event_type": "plover.seen", "entity_id": "plover:1", "payload": {"text": "a plover"}}`).has(200, `{}`)
	d.send("POST /api/v1/recall?tenant_id=initech", `{"query": "plover"}`).says("a plover")
	admin, tenants := d.bearer("", runtime.Grant{AllTenants: true, Rights: []runtime.Right{runtime.RightAdmin}}), d.bearer("acme", rights(runtime.RightAdmin))
	d.send("POST /api/v1/tokens", `{"name": "p", "rights": ["metrics"]}`, tenants...).has(403, `{}`)
	d.send("POST /api/v1/tokens", `{"name": "p", "rights": ["metrics", "read"]}`, admin...).has(400, `{}`).says("no other right")
	d.send("POST /api/v1/tokens?tenant_id=acme", `{"name": "p", "rights": ["metrics"]}`, admin...).has(400, `{}`).says("whole daemon")

	scraper := d.bearer("", runtime.Grant{AllTenants: true, Rights: []runtime.Right{runtime.RightMetrics}})
	if who := d.send("GET /api/v1/whoami", "", scraper...); pick(who.json, "all_tenants") != nil || pick(who.json, "tenant") != nil {
		t.Errorf("the token is %s", who.text)
	}
	d.send("POST /api/v1/recall?tenant_id=initech", `{"query": "plover"}`, scraper...).has(403, `{}`)
	d.send("GET /api/v1/sinks", "", scraper...).has(403, `{}`).says("for metrics alone")
	d.send("POST /api/v1/memories", `{"user_id": "plover", "messages": [{"role": "user", "content": "a plover"}]}`, tenants...).has(200, `{}`)
	page := d.roundTrip(d.request("GET /metrics", "", scraper...))
	if !strings.Contains(page.text, "memrt_users 1") || strings.Contains(page.text, "plover") || strings.Contains(page.text, "initech") {
		t.Errorf("the metrics are\n%s", page.text)
	}
}
