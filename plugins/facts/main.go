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
	p := sdk.New("facts", "1.3.0", sdk.PerEntity(), sdk.Role(abi.RoleClaims),
		sdk.Doc("The current value of each entity's keys, with its evidence, disputes and history."))
	s := newStore(p)
	sdk.On(p, "agent.memory.observed", s.observe)
	sdk.On(p, "agent.memory.corrected", s.correct)
	sdk.On(p, "agent.memory.retracted", s.retract)
	sdk.On(p, "memrt.authority.set", s.setAuthority, sdk.Rare("Many tenants name no authority."))
	sdk.Query(p, "current", s.current, sdk.Scoped(),
		sdk.Doc("Returns an entity's facts with the events behind them. A disputed fact has claims in place of a value."),
		sdk.Example(currentArguments{EntityID: "user:42"}),
		sdk.Example(currentArguments{EntityID: "service:shop"}),
		sdk.Example(currentArguments{EntityID: "account:7", Key: new("limits")}))
	sdk.Query(p, "history", s.history, sdk.Scoped(),
		sdk.Doc("Lists the events of one fact, newest first, and what became of each."),
		sdk.Example(historyArguments{EntityID: "user:42", Key: "plan"}))
	return p
}
