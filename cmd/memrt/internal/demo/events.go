package demo

import (
	"errors"
	"fmt"

	"github.com/memrt/memrt/runtime/event"
)

// incident is a made-up afternoon of an agent that looks into an incident.
func incident() (events []event.Event, err error) {
	add := func(id, entity string, payload event.Payload) {
		e, failed := event.New(entity, payload)
		e.ID = id
		events, err = append(events, e), errors.Join(err, failed)
	}
	for i, turn := range []event.MessageRecorded{
		{Speaker: "user", Text: "Support has 41 tickets about checkout since this morning."},
		{Speaker: "agent", Text: "The payment gateway is slow today, and our calls time out."},
		{Speaker: "user", Text: "A timeout should only fail the order."},
		{Speaker: "agent", Text: "Customers were charged twice because we retry with no idempotency key."},
		{Speaker: "user", Text: "Add the key, and make sure that everyone gets a refund."},
	} {
		add(fmt.Sprintf("turn-%d", i+1), "conversation:checkout", turn)
	}
	for _, note := range []struct{ id, domain, text string }{
		{"short-timeout", "platform", "Gateway calls give up after 2 seconds"},
		{"blind-retry", "platform", "Checkout retries a payment that timed out"},
		{"double-charge", "billing", "41 orders were charged twice"},
		{"daily-payout", "billing", "Payouts close at 17:00 UTC"},
		{"refunds", "support", "Refund duplicate payments without waiting for a ticket"},
	} {
		add(note.id, event.NodeEntity("note", note.id), event.NodeCreated{
			ID: note.id, NodeType: "note", Properties: map[string]any{"domain": note.domain, "text": note.text},
		})
	}
	for i, link := range []struct{ source, relation, target string }{
		{"short-timeout", "triggers", "blind-retry"},
		{"blind-retry", "caused", "double-charge"},
		{"double-charge", "led_to", "refunds"},
	} {
		id := fmt.Sprintf("link-%d", i+1)
		add(id, event.EdgeEntity(id), event.EdgeCreated{
			ID: id, Relation: link.relation, Source: event.NodeEntity("note", link.source), Target: event.NodeEntity("note", link.target),
		})
	}
	return events, err
}
