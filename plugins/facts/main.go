// Command facts is the built-in record of what is believed about each entity,
// and on what evidence. docs/reference/builtin-plugins.md describes it.
//
// It imports the SDK and pure internal packages, never the runtime.
package main

import (
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

func init() { sdk.Export(newPlugin()) }

func main() {}

func newPlugin() *sdk.Plugin {
	l := new(ledger)
	p := sdk.New("facts", "1.2.0", sdk.Role(abi.RoleClaims), sdk.Doc("The current value of each entity's keys, with its evidence, disputes and history."))
	sdk.On(p, "agent.memory.observed", l.observe)
	sdk.On(p, "agent.memory.corrected", l.correct)
	sdk.On(p, "agent.memory.retracted", l.retract)
	sdk.On(p, "memrt.authority.set", l.setAuthority, sdk.Rare("Many tenants name no authority."))
	sdk.Query(p, "current", l.current, sdk.Scoped(),
		sdk.Doc("Returns an entity's facts with the events behind them. A disputed fact has claims in place of a value."),
		sdk.Example(currentArguments{EntityID: "user:42"}),
		sdk.Example(currentArguments{EntityID: "service:shop"}),
		sdk.Example(currentArguments{EntityID: "account:7", Key: new("limits")}))
	sdk.Query(p, "history", l.history, sdk.Scoped(),
		sdk.Doc("Lists the events of one fact, newest first, and what became of each."),
		sdk.Example(historyArguments{EntityID: "user:42", Key: "plan"}))
	return p
}
