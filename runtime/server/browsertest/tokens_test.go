package browsertest_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/server"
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
	p := openTab(t, d.url+"#token="+d.token("bot", "shop"))
	p.sees(".event", "within the project")
	p.counts(".event", 1)
	p.expectLog("403", "401")
	p.press("4")
	p.sees("[role=alert]", "use a token that has the right")
	p.choose("#sign-out", "Sign out")
	p.sees("h1", "needs a token")
}

func TestEveryViewWorksThroughTheRelay(t *testing.T) {
	d := newDaemon(t)
	d.story()
	d.token("other") // The relay stands for the owner, who needs none.
	relay, err := server.StartRelay(d.dir, func(context.Context) error { return nil })
	check(t, err)
	t.Cleanup(func() { check(t, relay.Close()) })
	p := openTab(t, "http://"+relay.Address+"/#token="+relay.Token)
	p.sees(".event", "Thursday")
	p.keepsSecret(relay.Token)
	p.do(chromedp.Reload())
	for _, view := range [][3]string{
		{"view=entity&entity=team:ops&event=day", ".panel", "Tuesday"},
		{"view=recall&q=deploy&expect=day", ".verdict", "superseded"},
		{"view=graph", ".node", "Ledger"},
		{"view=provenance", ".action", "ship the release"},
		{"view=plugins&plugin=facts", ".reads", "payload.key"},
	} {
		p.visit(view[0])
		p.sees(view[1], view[2])
	}
}
