package contracts_test

import (
	"testing"

	"github.com/memrt/memrt/contracts"
	"github.com/memrt/memrt/runtime"
)

func TestTheDriftedPluginFails(t *testing.T) {
	for _, variant := range []string{"required", "optional"} {
		t.Run(variant, func(t *testing.T) {
			t.Parallel()
			report := check(t, "drifted", variant, contracts.Options{})
			expect(t, report,
				`failed fields: drifted reads "domain" from prime.node.created, but none of \d+ real events has it\. Did you mean "properties.domain"\?$`,
				`failed fields: drifted reads "node_id" from prime.node.created, .* Did you mean "id"\?$`)
			if f := report.Findings[0]; f.Field != "payload.domain" || f.Suggestion != "payload.properties.domain" || f.EventType != "prime.node.created" {
				t.Errorf("got %+v", f)
			}
		})
	}
}

func TestTheCorrectedPluginPasses(t *testing.T) {
	t.Parallel()
	report := check(t, "drifted", "corrected", contracts.Options{})
	expect(t, report)
	if c := report.Cost; c.Folded == 0 || c.FuelPerEvent == 0 || c.StartBytes == 0 {
		t.Errorf("the cost is %+v", c)
	}
}

func TestEveryBuiltinPluginPasses(t *testing.T) {
	if len(runtime.Builtins()) == 0 {
		t.Fatal("there are no built-in plugins")
	}
	for _, name := range runtime.Builtins() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := must(contracts.Check(t.Context(), must(runtime.BuiltinModule(name)), contracts.Options{}))
			for _, f := range report.Findings {
				if f.Status != contracts.Waived {
					t.Errorf("%s %s: %s", f.Status, f.Check, f.Message)
				}
			}
		})
	}
}

func TestEachMistakeInADeclarationIsReportedOnce(t *testing.T) {
	t.Parallel()
	expect(t, check(t, "misdeclared", "", contracts.Options{}),
		`failed types: .* reads prime.node.delete, .* Did you mean "prime.node.deleted"\?`,
		`failed types: .* reads agent.mesage.\*, .* Did you mean "agent.message.\*"\?`,
		`failed types: .* reads shop.order.placed, .* Their types are agent.decision.recorded, `,
		`waived types: .* shop.order.lost, .* once a year`,

		`failed fields: .* "relation" from prime.edge.created, but 13 of 13 .* it is a string, not an integer`,
		`failed fields: .* "weight" from prime.edge.created, but 11 of 13 .* it is missing\. Make it optional`,
		`failed fields: .* "target" from prime.edge.created, .* it is a string, not an object`,

		`failed fields: .* "props" from prime.node.created, but none`,
		`waived fields: .* "colour", .* only the editor sets it`,
		`failed fields: .* "owner" from prime.node.created, but none`,
		`failed fields: .* "metadata.sessionId" .* Did you mean "metadata.session_id"\?`,

		`failed fields: .* "properties.tags" from prime.node.updated, .* other than as null`,
		`failed fields: .* "value" from agent.memory.observed, .* as boolean or number or object or string, so read it as raw JSON`,
		`failed fields: .* "memory_event_ids\[0\]" is a string, not an integer`,
		`failed fields: .* the recall text from prime.edge.deleted, but the one real event lacks it`,
		`failed fields: .* "idempotency_key" from agent.run.\*, .* it is a string, not an integer`,

		`failed examples: misdeclared has no example query`)
}
