// Command bm25 is the built-in keyword index: it ranks the recall text of
// every event. docs/reference/builtin-plugins.md describes it.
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
	p := sdk.New("bm25", "1.2.0", sdk.Role(abi.RoleKeywords), sdk.Doc("Keyword search over the recall text of every event."))
	sdk.On(p, "*", x.add)
	sdk.Segments(p, x.seal, x.load)
	sdk.Query(p, "search", x.search, sdk.Arm(),
		sdk.Doc("Ranks the events that hold any word of the query by BM25, the newest first among equals."),
		sdk.Example(searchArguments{Query: "rate limiting"}),
		sdk.Example(searchArguments{Query: "what is it for", Limit: new(3)}))
	return p
}
