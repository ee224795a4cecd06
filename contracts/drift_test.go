package contracts_test

import (
	"slices"
	"testing"

	"github.com/memrt/memrt/contracts"
	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
)

func TestAQueryThatWouldBeAllowedNoneOfItsEventsIsReported(t *testing.T) {
	t.Parallel()
	events := record(t,
		event.Event{Type: "customer.changed", EntityID: "e", Payload: []byte(`{"tier":"pro"}`)},
		event.Event{Type: "customer.changed", EntityID: "f", Payload: []byte(`{"tier":"pro"}`)})
	module := plugintest.Build(t, plugintest.InModule("runtime/testdata/shop"), "tables")
	expect(t, must(contracts.Check(t.Context(), module, contracts.Options{Events: []string{events}})), `warning allow: shop totals .* no recall text`)
}

func TestDriftUnderAWildcardOrByANewNameFails(t *testing.T) {
	of := func(eventType, payload string) event.Event {
		return event.Event{Type: eventType, EntityID: "e", Payload: []byte(payload)}
	}
	usual := []event.Event{
		of("customer.changed", `{"tier":"pro"}`), of("customer.left", `{}`), of("part.listed", `{"sku":"X9"}`),
		of("order.placed", `{"cents":5,"coupon_code":"A"}`), of("order.refunded", `{"cents":2}`),
	}
	for name, c := range map[string]struct {
		before, after []event.Event
		findings      []string
	}{
		"none":    {},
		"later":   {after: []event.Event{of("customer.changed", `{"tier":2}`)}, findings: []string{`failed fields: .* "tier" from customer.\*, .* a number, not a string`}},
		"earlier": {before: []event.Event{of("customer.changed", `{"level":"pro"}`)}, findings: []string{`failed fields: .* before one first fitted`}},
		"sibling": {after: []event.Event{of("customer.joined", `{"tier":2}`)}, findings: []string{`failed fields: .* customer.joined that have its fields in another form`}},
		"renamed": {after: []event.Event{of("order.refund", `{"cents":2}`)}, findings: []string{`failed types: .* as order.refund began`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			module := plugintest.Build(t, plugintest.InModule("runtime/testdata/shop"), "plain")
			options := contracts.Options{Events: []string{record(t, slices.Concat(c.before, usual, c.after)...)}}
			expect(t, must(contracts.Check(t.Context(), module, options)), c.findings...)
		})
	}
}
