package browsertest_test

import (
	"encoding/json"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func (d *daemon) token(name string, projects ...string) string {
	d.t.Helper()
	made, err := d.CreateToken(d.t.Context(), runtime.TokenRequest{
		Name: name, Grant: runtime.Grant{Rights: []runtime.Right{"read"}, Projects: projects},
	})
	check(d.t, err)
	return made.Secret
}

// keepsSecret looks in the address, the links, the URLs that were fetched and lasting storage.
func (p *tab) keepsSecret(secret string) {
	p.t.Helper()
	p.await(`![location.href, document.body.outerHTML, JSON.stringify(localStorage), document.cookie,
		...performance.getEntriesByType("resource").map((entry) => entry.name)].join().includes(%q)`, secret)
}

func TestTheConsoleAsksForAToken(t *testing.T) {
	d := newDaemon(t)
	d.story()
	secret := d.token("reader")
	p := openTab(t, d.url+"#view=entity&entity=team:ops")
	p.expectLog("401")
	p.sees("h1", "needs a token")
	p.enter("#token", "memrt_wrong")
	p.counts(".gate .bad", 1)
	p.enter("#token", secret)
	p.sees(".value", "Thursday")
	p.sees(".caller", "reader")
	p.keepsSecret(secret)

	_, err := d.RevokeToken(t.Context(), runtime.TokenLookup{Token: "reader"})
	check(t, err)
	p.sees("h1", "needs a token")
	p.lacks("main", "Thursday")
}

func TestATokenForOneProjectSeesOnlyThat(t *testing.T) {
	d := newDaemon(t)
	d.story()
	mine := d.event("chat:1", event.MessageRecorded{Speaker: "user", Text: "within the project"})
	mine.Metadata = json.RawMessage(`{"project":"shop"}`)
	d.write(mine)
	p := openTab(t, d.url+"#view=timeline&token="+d.token("bot", "shop"))
	p.sees(".event", "within the project")
	p.counts(".event", 1)
	p.expectLog("403", "401")
	p.visit("view=graph&node=node:service:ledger")
	p.sees(".canvas [role=alert]", "bound to the projects")
	p.await(`[...document.querySelectorAll("[role=alert]")].filter((e) => e.checkVisibility()).length === 1`)
	p.press("7")
	p.sees("[role=alert]", "use a token that has the right")
	p.choose("#sign-out", "Sign out")
	p.sees("h1", "needs a token")
}

func TestALinkNamesItsTenant(t *testing.T) {
	d := newDaemon(t)
	secrets := map[string]string{}
	for _, tenant := range []string{"acme", "birch & co"} {
		_, err := d.Remember(t.Context(), runtime.RememberRequest{Tenant: tenant, Text: "a note of " + tenant})
		check(t, err)
		made, err := d.CreateToken(t.Context(), runtime.TokenRequest{
			Tenant: tenant, Name: "reader", Grant: runtime.Grant{Rights: []runtime.Right{"read"}},
		})
		check(t, err)
		secrets[tenant] = made.Secret
	}
	first := openTab(t, d.url+"#view=timeline&token="+secrets["acme"])
	first.sees(".event", "a note of acme")
	first.await(`tenant.value === "acme" && document.title.includes("acme")`)

	p := openTab(t, eval[string](first, "location.href"))
	p.expectLog("401")
	p.sees(".command", "--tenant acme")
	p.enter("#token", secrets["birch & co"])
	p.sees(".gate", "another tenant", "memory of acme", "is for birch & co")
	p.lacks("body", "a note of")
	p.fitsAPhone("other-tenant")
	p.choose(".gate a", "Go to birch & co")
	p.sees("main", "a note of birch & co")
	p.visit("view=entity&user=zoë")
	p.sees(".command", `--tenant 'birch & co' --user 'zoë'`)
}

func TestTheTenantFieldFollowsTheBackButton(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url+"#view=timeline")
	p.sees(".event", "Thursday")
	p.enter("#tenant", " other ")
	p.sees(".command", "--tenant other")
	p.press("x")
	eval[bool](p, `(history.back(), true)`)
	p.sees(".event", "Thursday")
	p.await(`document.activeElement === tenant && tenant.value === "default"`)
}
