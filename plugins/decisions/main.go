// Command decisions is the built-in index from a memory to the decisions that
// relied on it. docs/reference/queries.md describes it.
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
	x := newIndex()
	p := sdk.New("decisions", "1.0.0", sdk.Role(abi.RoleReliance), sdk.Doc("The decisions that relied on each memory."))
	sdk.On(p, "agent.decision.recorded", x.record)
	sdk.Query(p, "relying", x.relying,
		sdk.Doc("Lists the offsets of the decisions that name a memory, newest first."),
		sdk.Example(relyingArguments{EventID: "style"}))
	return p
}
