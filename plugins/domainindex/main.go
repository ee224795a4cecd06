// Command domainindex is the built-in summary of what is known, by domain, for
// a system prompt. docs/reference/builtin-plugins.md describes it.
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
	k := new(knowledge)
	p := sdk.New("domainindex", "1.1.0", sdk.Role(abi.RoleOutline), sdk.Doc("A compact summary of the graph by domain, for a system prompt."))
	sdk.On(p, "prime.node.created", k.createNode)
	sdk.On(p, "prime.node.updated", k.updateNode)
	sdk.On(p, "prime.node.deleted", k.deleteNode)
	sdk.On(p, "prime.edge.created", k.createEdge)
	sdk.On(p, "prime.edge.deleted", k.deleteEdge)
	sdk.Query(p, "index", k.index, sdk.WholeTenant(), // It can count the nodes that have no text, and so no project.
		sdk.Doc("Lists the domains, their leading nodes and the links between them, within a budget of tokens."),
		sdk.Example(indexArguments{}),
		sdk.Example(indexArguments{MaxTokens: new(60)}))
	return p
}
