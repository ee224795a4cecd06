package bind

import (
	"strings"
	"testing"
)

func giving(eventType, fields string) (*Binder, error) {
	return New([]byte(`{"name":"p","version":"1","reads":[{"event_type":"` + eventType + `","text":[` + fields + `],"schema":{"type":"object","properties":{
		"payload":{"type":"object","properties":{
			"title":{"type":"string"},"age":{"type":"integer"},"tags":{"type":"array","items":{"type":"object","properties":{"name":{}}}},
			"owner":{"type":"object","x-memrt-fallback":"boss","properties":{"team":{"type":"string","x-memrt-fallback":"team"}}}}}}}}]}`))
}

func TestGivenTextIsTheStringsOfItsFieldsInOrder(t *testing.T) {
	b, err := giving("ticket", `"title","owner.team","tags"`)
	if err != nil {
		t.Fatal(err)
	}
	for payload, want := range map[string]string{
		`{"tags":[{"name":"x"},{"name":"y"}],"owner":{"team":"new"},"team":"old","title":"A \"title\""}`: "A \"title\"\nnew\nx\ny",
		`{"team":"old"}`:                          "old",
		`{"boss":{"team":"older"}}`:               "older",
		`{"title":7,"owner":"x","text":"unused"}`: "",
	} {
		if got := b.Texts.Of("ticket", []byte(payload)); got != want {
			t.Errorf("%s gives %q, want %q", payload, got, want)
		}
	}
	if got := b.Texts.Of("other", []byte(`{"title":"a","text":"b"}`)); got != "b" {
		t.Errorf("another type has the text %q", got)
	}
}

func TestTextThatCannotBeGivenIsRefused(t *testing.T) {
	for _, c := range []struct{ eventType, field, want string }{
		{"ticket", "titel", `"titel", which is not a field that it reads`},
		{"ticket", "", "not a field"},
		{"ticket", "tags.name", "outside any list"},
		{"ticket", "age", "is an integer"},
		{"ticket.*", "title", "an exact type"},
		{"agent.message.recorded", "title", "only memrt gives"},
		{"prime.node.created", "title", "only memrt gives"},
		{"memrt.embedding.derived", "title", "only memrt gives"},
	} {
		if _, err := giving(c.eventType, `"`+c.field+`"`); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s of %s: got %v, want %q", c.field, c.eventType, err, c.want)
		}
	}
}
