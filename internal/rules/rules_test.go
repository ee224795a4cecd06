package rules

import "testing"

func TestNames(t *testing.T) {
	for value, want := range map[string][2]string{
		``: {}, `null`: {}, `""`: {}, `"a"`: {"a", "a"}, `"\u00e9\""`: {`é"`, `é"`}, `42`: {"42", ""}, `["a"]`: {`["a"]`, ""},
	} {
		if got := [2]string{Name([]byte(value)), Text([]byte(value))}; got != want {
			t.Errorf("the name and the text of %s are %q, want %q", value, got, want)
		}
	}
}

func TestInherit(t *testing.T) {
	nodes := map[string]string{"a": "p", "b": "p", "c": "q"}
	for link, want := range map[Link]string{
		{Type: NodeCreated, EntityID: "a"}:            "",
		{Type: NodeUpdated, EntityID: "a"}:            "p",
		{Type: VectorStored, EntityID: "vec:c"}:       "q",
		{Type: EdgeCreated, Source: "a", Target: "b"}: "p",
		{Type: EdgeCreated, Source: "a", Target: "c"}: "",
		{Type: Retracted, Supersedes: "e1"}:           "of e1",
		{Type: Observed, EntityID: "a"}:               "",
	} {
		if got := Inherit(link, func(id string) string { return nodes[id] }, func(id string) string { return "of " + id }); got != want {
			t.Errorf("%+v inherits %q, want %q", link, got, want)
		}
	}
}

func TestPolicy(t *testing.T) {
	var p Policy
	for _, a := range []Authority{
		{AuthorityFormat, "plans", []string{"old"}, []string{"plan"}},
		{AuthorityFormat, "plans", []string{"crm", "admin"}, []string{"plan", "invoice.*"}},
		{AuthorityFormat, "deploy", []string{"ci"}, []string{"deploy"}},
		{AuthorityFormat, "all", []string{"admin"}, []string{"*"}},
		{AuthorityFormat, "deploy", nil, nil},
	} {
		if err := p.Set(a); err != nil {
			t.Fatal(err)
		}
	}
	if p.Set(Authority{AuthorityFormat + 1, "next", []string{"ci"}, []string{"*"}}) == nil || len(p.Authorities) != 2 {
		t.Errorf("an unknown format is not refused, or leaves %v", p.Authorities)
	}
	for _, c := range []struct {
		stamp Stamp
		key   string
		want  Rank
	}{
		{Stamp{Source: "crm"}, "plan", RankAuthority},
		{Stamp{Source: "crm"}, "invoice.7", RankAuthority},
		{Stamp{Source: "crm"}, "planet", RankPlain},
		{Stamp{Source: "old"}, "plan", RankPlain},
		{Stamp{Source: "ci"}, "deploy", RankPlain},
		{Stamp{Source: "admin"}, TextKey, RankPlain},
		{Stamp{Standing: "user"}, "plan", RankPlain},
		{Stamp{Standing: "approved"}, TextKey, RankApproved},
	} {
		if got := p.Rank(c.stamp, c.key); got != c.want || c.stamp.IsPlain() && got != RankPlain {
			t.Errorf("%+v has the rank %d on %s, want %d", c.stamp, got, c.key, c.want)
		}
	}
	if a := p.Covering("admin", "plan"); a.Domain != "all" {
		t.Errorf("the first domain is %s", a.Domain)
	}
}
