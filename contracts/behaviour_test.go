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

func TestStateThatIsKeptWronglyFails(t *testing.T) {
	t.Parallel()
	for variant, faults := range map[string]map[string][]string{
		"tables": {
			"none":                      nil,
			"counts in a variable":      {`failed tables: keeper's answer to counts changes when events come 1 to a batch: .* Put that state in a table`},
			"remembers the last entity": {`failed tables: keeper's rows change when events come 1 to a batch: the row "node:.*" of the table unasked is "" instead of "node:`},
			"answers from a variable":   {`failed tables: .* changes when its variables are not set back: "all" is 17 instead of 0`},
			"breaks a row":              {`failed tables: keeper breaks the schema of its table counts .* row.size is not one of small, large`},
			"writes in a query":         {`failed examples: keeper traps on the example counts: .*a query cannot write, but it wrote to the table settings: write in a handler`},
		},
		"segments": {
			"none":                     nil,
			"replaces what it loaded":  {`failed segments: keeper's answer to counts changes when its state is sealed into segments and loaded again`},
			"refuses a second segment": {`failed segments: keeper cannot seal its state and load it again: .*one is enough`},
			"ignores the past":         {`failed as_of: keeper's answer to counts as of offset \d+ is not the one that it gave then`},
			"loads no offsets":         {`failed as_of: keeper's answer to counts as of offset \d+`},
		},
	} {
		for fault, want := range faults {
			t.Run(variant+" "+fault, func(t *testing.T) {
				events := record(t, append([]event.Event{{Type: "test.fault", EntityID: fault}}, story(t)...)...)
				expect(t, check(t, "keeper", variant, contracts.Options{Events: []string{events}}), want...)
			})
		}
	}
}
