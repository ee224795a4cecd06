package bind

import (
	"strings"
	"testing"
)

func TestARoleNeedsItsQueries(t *testing.T) {
	const (
		search  = `{"name":"search","allow":true}`
		missing = `{"name":"missing","allow":true}`
		narrow  = `{"name":"search","allow":true,"arguments":{"type":"object","properties":{"vector":{},"limit":{},"model":{}}`
	)
	for _, c := range []struct{ roles, queries, want string }{
		{`"meaning"`, search + "," + missing, ""},
		{`"keywords","reliance"`, `{"name":"search","allow":true,"arm":true},{"name":"relying","allow":true}`, ""},
		{`"smell"`, search, `the role "smell": there is no such role`},
		{`"meaning"`, search, `has no query "missing"`},
		{`"meaning"`, narrow + `}},` + missing, "known_by"},
		{`"meaning"`, narrow + `,"required":["model"]}},` + missing, "model is missing"},
		{`"meaning"`, search + `,{"name":"missing"}`, "missing must take the allow bitmap"},
		{`"meaning"`, search + `,{"name":"missing","allow":true,"result":{"type":"object","properties":{"offsets":{}}}}`, `the result of missing must have "count"`},
		{`"meaning","keywords"`, search + "," + missing, "another arm"},
		{`"meaning"`, search + "," + missing + `,{"name":"other","allow":true,"arm":true}`, "another arm"},
	} {
		_, err := New([]byte(manifestAdding(`"roles":[` + c.roles + `],"queries":[` + c.queries + `]`)))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s: got %v, want %q", c.roles, c.queries, err, c.want)
		}
	}
}
