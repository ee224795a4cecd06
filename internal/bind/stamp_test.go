package bind

import (
	"fmt"
	"strings"
	"testing"
)

func TestAMisdeclaredStampIsRefused(t *testing.T) {
	for declared, want := range map[string]string{
		`"properties": {"standing": {"type": "string"}, "route": {}}, "required": ["standing"]`: "<nil>",
		`"properties": {"origin": {"type": "string"}}`:                                          `but no "origin"`,
		`"properties": {"standing": {"type": "integer"}}`:                                       "is a string",
		`"properties": {"source": {"type": "string"}}, "required": ["source"]`:                  "make it optional",
	} {
		_, err := New([]byte(`{"name": "p", "version": "1", "queries": [], "reads": [{"event_type": "*",
			"schema": {"type": "object", "properties": {"stamp": {"type": "object", ` + declared + `}}}}]}`))
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", declared, err, want)
		}
	}
}
