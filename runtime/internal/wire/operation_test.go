package wire

import (
	"reflect"
	"strings"
	"testing"
)

func TestEveryDeclarationIsWhole(t *testing.T) {
	ids := map[string]bool{}
	for _, endpoint := range Endpoints {
		if endpoint.ID == "" || ids[endpoint.ID] || endpoint.Summary == "" {
			t.Errorf("%s needs an ID of its own, and a Summary", endpoint.Pattern)
		}
		ids[endpoint.ID] = true

		_, path := endpoint.Split()
		for _, p := range endpoint.NewCall().Path {
			before, after, found := strings.Cut(path, "{"+p.Name+"}")
			if !found {
				t.Errorf("%s has no {%s}", endpoint.Pattern, p.Name)
			}
			path = before + after
		}
		if strings.Contains(path, "{") {
			t.Errorf("the layout of %s does not fill its path", endpoint.Pattern)
		}
		if reflect.TypeOf(ReplyBody(endpoint.NewReply())).Elem().Kind() != reflect.Struct {
			t.Errorf("%s must reply with a struct", endpoint.Pattern)
		}
		if endpoint.Console && !endpoint.Idempotent {
			t.Errorf("%s is not safe to send twice, so the console cannot have it", endpoint.Pattern)
		}
	}
}

func TestAnOperationWithNoTenantIsForTheStoresAdmin(t *testing.T) {
	defer func(declared []Endpoint) { Endpoints = declared }(Endpoints)
	if op := declareBare(Process.Health, Route{Needs: NeedRead}); op.Needs != NeedStoreAdmin {
		t.Errorf("it needs only %q", op.Needs)
	}
}
