package contracts_test

import (
	"testing"

	"github.com/memrt/memrt/contracts"
	"github.com/memrt/memrt/runtime/event"
)

// sabotage checks the saboteur with one fault switched on.
func sabotage(t *testing.T, fault string, events []event.Event, options contracts.Options) *contracts.Report {
	t.Helper()
	options.Events = []string{record(t, append([]event.Event{{Type: "test.fault", EntityID: fault}}, events...)...)}
	return check(t, "saboteur", "", options)
}

const unseen = `waived types: No real event is of type test.ignored`

func TestEachFaultFailsItsOwnCheck(t *testing.T) {
	t.Parallel()
	const rejects = `failed folding: saboteur rejects 2 of 17 real events of prime.node.created, such as .*events.jsonl: line 5: .*billing is not allowed`
	for fault, want := range map[string][]string{
		"none":                        nil,
		"bare ids":                    {`failed emptiness: saboteur reads prime.edge.created, but leaving out the 13 real events .* Their "source" is an entity id`},
		"bare ids, counts edges":      {`failed emptiness: saboteur joins no real edge .* "links" is \d+ instead of 0`},
		"loses edges, shows progress": {`failed emptiness: saboteur reads prime.edge.created`},
		"rejects":                     {rejects},
		"rejects too late":            {rejects, `failed rejection: .* summary changes .* "links" is 6 instead of 10`},
		"traps":                       {`failed folding: saboteur traps on 2 of 17`},
		"hoards":                      {`failed folding: saboteur runs out of memory on 1 of 17`},
		"map order":                   {`failed seed: .* summary changes with the random seed: "running\[0\]"`},
		"counts questions":            {`failed repeat: .* summary changes when it is asked twice`},
		"breaks schema":               {`failed replies: .* "health" is not one of good, poor`},
		"traps on a query":            {`failed examples: saboteur traps on the example domain {"id":"node:service:gateway"}`},
		"refuses":                     {`failed examples: saboteur refuses the example domain .* no such node`},
		"ignores allow":               {`failed allow: .* has offset 3, which is not allowed`},
		"allows after limit":          {`failed allow: .* Apply the allow bitmap before the limit`},
	} {
		t.Run(fault, func(t *testing.T) {
			expect(t, sabotage(t, fault, story(t), contracts.Options{}), append(want, unseen)...)
		})
	}

	t.Run("every run that starts also completes", func(t *testing.T) {
		events := story(t, "start-2", "start-2-migrate", "start-3", "start-3-test")
		expect(t, sabotage(t, "none", events, contracts.Options{}), unseen)
	})
	t.Run("the deleted node was never created", func(t *testing.T) {
		expect(t, sabotage(t, "none", story(t, "create-fax"), contracts.Options{}), unseen,
			`warning emptiness: saboteur reads prime.node.deleted, .* never create`)
	})
	t.Run("a rare type need not show", func(t *testing.T) {
		events := append(story(t), event.Event{Type: "test.ignored", EntityID: "outage"})
		expect(t, sabotage(t, "none", events, contracts.Options{}), `waived emptiness: .* only matters in an outage`)
	})
	t.Run("one example of two is refused", func(t *testing.T) {
		options := contracts.Options{Examples: questions("domain", `{"id": "node:service:nothing"}`)}
		expect(t, sabotage(t, "none", story(t), options), unseen, `warning examples: .* That example tests nothing`)
	})
}

func TestAPluginThatSeesItsBatchesFails(t *testing.T) {
	t.Parallel()
	expect(t, check(t, "batches", "", contracts.Options{}),
		`failed batch: .* calls changes when events come 1 to a batch: the answer is \d+ instead of 1`,
		`failed restore: .* resumed changes after a checkpoint and restore`,
		`failed allow: batches offers shapeless to recall as an arm`)
}
