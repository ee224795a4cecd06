package writers

import (
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

var (
	gateway  = event.NodeEntity("service", "gateway")
	checkout = event.NodeEntity("service", "checkout")
	ledger   = event.NodeEntity("service", "ledger")
	fax      = event.NodeEntity("service", "fax")
	orders   = event.NodeEntity("database", "orders")
	refunds  = event.NodeEntity("policy", "refunds")
)

type properties = map[string]any

func (t *teller) node(nodeType, id string, p properties) {
	t.write("create-"+id, event.NodeEntity(nodeType, id), event.NodeCreated{ID: id, NodeType: nodeType, Properties: p})
}

func (t *teller) edge(e event.EdgeCreated) { t.write("link-"+e.ID, event.EdgeEntity(e.ID), e) }

func buildGraph(t *teller) {
	t.metadata = map[string]any{"source": "inventory", "source_version": "3", "project": "shop"}
	t.node("service", "gateway", properties{
		"name": "Gateway", "domain": "engineering", "description": "Does rate limiting for every public request", "replicas": 4,
	})
	t.node("service", "checkout", properties{
		"name": "Checkout", "domain": "engineering", "description": "Takes card payments", "tags": []string{"payments", "critical"},
	})
	t.node("database", "orders", properties{"name": "Orders", "domain": "engineering", "description": "Holds every order in Postgres"})
	t.node("service", "ledger", properties{"name": "Ledger", "domain": "billing", "description": "Books payments and issues invoices"})
	t.node("policy", "refunds", properties{"name": "Refund policy", "domain": "support", "text": "Refunds are given within 30 days"})
	t.in("s0", "cartographer", "agent", "turn-1")
	t.node("service", "fax", properties{"name": "Fax", "domain": "support", "description": "Sends invoices by fax"})

	t.metadata = nil
	t.node("concept", "idempotency", properties{"name": "Idempotency"})
	t.edge(event.EdgeCreated{ID: "gateway-checkout", Source: gateway, Target: checkout, Relation: "calls"})
	t.edge(event.EdgeCreated{ID: "checkout-orders", Source: checkout, Target: orders, Relation: "depends_on", Weight: new(0.9)})
	t.in("s0", "cartographer", "agent", "turn-2")
	t.edge(event.EdgeCreated{
		ID: "checkout-ledger", Source: checkout, Target: ledger, Relation: "calls", Weight: new(0.5),
		Properties: properties{"description": "Reports each payment once it has cleared"},
	})
	t.edge(event.EdgeCreated{ID: "refunds-ledger", Source: refunds, Target: ledger, Relation: "governs"})
	t.edge(event.EdgeCreated{ID: "ledger-fax", Source: ledger, Target: fax, Relation: "calls"})
	t.edge(event.EdgeCreated{
		ID: "gateway-ledger", Source: gateway, Target: ledger, Relation: "calls",
		Properties: properties{"description": "Serves invoices directly, until checkout can"},
	})
}

// reviseGraph leaves a mark of each change in the end state: nothing that it
// updates is deleted, and the deleted edge is between nodes that live on.
func reviseGraph(t *teller) {
	t.metadata = map[string]any{"source": "inventory", "source_version": "4", "project": "shop"}
	t.write("move-orders", orders, event.NodeUpdated{Properties: properties{"domain": "data", "name": "Order store"}})
	t.write("scale-gateway", gateway, event.NodeUpdated{Properties: properties{
		"description": "Does rate limiting and authentication for every public request", "replicas": 6,
	}})
	t.in("s4", "cartographer", "agent", "turn-1")
	t.write("untag-checkout", checkout, event.NodeUpdated{Properties: properties{"tags": nil}})
	t.write("amend-refunds", refunds, event.NodeUpdated{Properties: properties{"text": "Refunds are given within 60 days"}})
	t.write("unlink-gateway-ledger", event.EdgeEntity("gateway-ledger"), event.EdgeDeleted{})
	t.write("retire-fax", fax, event.NodeDeleted{})
}

func takeNotes(t *teller) {
	t.check(t.store.Remember(t.ctx, runtime.RememberRequest{ID: "freeze", Text: "Deploys are frozen on Fridays", Domain: "ops", Project: "shop", Agent: "release"}))
	t.check(t.store.Remember(t.ctx, runtime.RememberRequest{ID: "invoices", Text: "Invoices go out on the first of the month", Domain: "billing"}))
	t.check(t.store.Remember(t.ctx, runtime.RememberRequest{Text: "The office is closed in August"}))

	t.metadata = nil
	t.edge(event.EdgeCreated{ID: "freeze-checkout", Source: event.NodeEntity("note", "freeze"), Target: checkout, Relation: "governs"})
}
