package browsertest_test

import (
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// grant returns a token with some rights, which have spaces between them.
func (d *daemon) grant(rights string, grant runtime.Grant) string {
	d.t.Helper()
	for right := range strings.FieldsSeq(rights) {
		grant.Rights = append(grant.Rights, runtime.Right(right))
	}
	made, err := d.CreateToken(d.t.Context(), runtime.TokenRequest{Name: "someone", Grant: grant})
	check(d.t, err)
	return made.Secret
}

func TestEachTokenIsOfferedWhatItMayDo(t *testing.T) {
	d := newDaemon(t)
	d.checkoutProject()
	_, err := d.AddMemories(t.Context(), runtime.AddMemoriesRequest{
		UserID: "ana", Messages: runtime.ChatMessages(`"I keep bees"`), Metadata: runtime.MemoryMetadata{"project": d.quote("checkout")},
	})
	check(t, err)
	p := openTab(t, d.url)
	p.expectLog("401")
	for _, c := range []struct {
		rights                              string
		projects                            []string
		note, record, lesson, message, user string
	}{
		{rights: "read"},
		{"read write", nil, "Unpin Correct Retract", "Pin", "Retract", "Pin Correct Retract Forget", "Forget this user"},
		{"read approve", nil, "", "Correct Retract", "Approve", "", ""},
		{"admin", nil, "Unpin Correct Retract Forget", "Pin Correct Retract Forget", "Approve Retract Forget", "Pin Correct Retract Forget", "Forget this user"},
		{"admin", []string{"checkout"}, "Unpin Correct Retract", "Pin Correct Retract", "Approve Retract", "Pin Correct Retract", ""},
	} {
		p.visit("project=checkout&token=" + d.grant(c.rights, runtime.Grant{Projects: c.projects}))
		p.offers(rowOf("staging"), c.note)
		p.offers(".memory.record", c.record)
		p.offers(".memory.lesson", c.lesson)
		p.visit("user=ana")
		p.offers(".memory.message", c.message)
		p.await(`%s === %q`, textOf(".tabs .care"), c.user)
	}
}

func TestATokenClaimsNoMoreThanItMay(t *testing.T) {
	d := newDaemon(t)
	d.factIn("shop", "region", "queue", "region", `"eu"`)
	p := openTab(t, d.url+"#token="+d.grant("read write", runtime.Grant{Projects: []string{"shop"}}))
	p.expectLog("401")
	p.begin(".memory", "Correct")
	p.sees("dialog", "counts as an agent's report")
	p.rewrite("value", "us")
	p.finish("Corrected")
	if e := d.wantCorrection("", `"us"`, event.StandingAgent); strings.Contains(string(e.Metadata), "origin") || !strings.HasPrefix(e.Stamp.Writer, "someone#") {
		t.Errorf("the correction has %s and %+v", e.Metadata, e.Stamp)
	}
	_, err := d.RevokeToken(t.Context(), runtime.TokenLookup{Token: "someone"})
	check(t, err)

	p.visit("token=" + d.grant("read write", runtime.Grant{Origins: []event.Standing{event.StandingUser}}))
	p.begin(".memory", "Correct")
	p.sees("dialog", "counts as the user's own word")
	p.rewrite("value", "asia")
	p.finish("Corrected")
	d.wantCorrection("", `"asia"`, event.StandingUser)

	p.begin(".memory", "Correct")
	_, err = d.RevokeToken(t.Context(), runtime.TokenLookup{Token: "someone"})
	check(t, err)
	p.sees("h1", "needs a token")
	p.loses("asia")
}

func TestAUsersCorrectedMessageKeepsItsRoleAndMetadata(t *testing.T) {
	d := newDaemon(t)
	added, err := d.AddMemories(t.Context(), runtime.AddMemoriesRequest{
		UserID: "ana", Messages: runtime.ChatMessages(`[{"role": "assistant", "content": "You keep bees"}]`), Metadata: runtime.MemoryMetadata{"topic": d.quote("pets")},
	})
	check(t, err)
	p := openTab(t, d.url+"#user=ana")
	p.expectLog("409")
	p.begin(".memory", "Correct")
	p.holds("value", "You keep bees")
	p.rewrite("value", "You keep goats")
	_, err = d.CorrectMemory(t.Context(), runtime.CorrectMemoryRequest{UserID: "ana", ID: added.IDs[0], Text: "You keep hens"})
	check(t, err)
	p.confirm()
	p.sees("dialog [role=alert]", "was changed", "You keep hens")
	p.finish("Corrected")
	m, err := d.Memory(t.Context(), runtime.MemoryLookup{UserID: "ana", ID: added.IDs[0]})
	check(t, err)
	if m.Text != "You keep goats" || m.Role != "assistant" || m.Standing != event.StandingUser || string(m.Metadata["topic"]) != `"pets"` {
		t.Errorf("the memory is %+v", m)
	}
}
