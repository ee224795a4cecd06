// Command graph is the built-in knowledge graph: nodes and typed, weighted
// edges. docs/reference/builtin-plugins.md describes it.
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
	const from, to = "node:service:gateway", "node:service:ledger"
	g := new(graph)
	p := sdk.New("graph", "1.2.0", sdk.Role(abi.RoleLinks), sdk.Doc("Nodes and the typed, weighted edges between them."))
	sdk.On(p, "prime.node.created", g.createNode)
	sdk.On(p, "prime.node.updated", g.updateNode)
	sdk.On(p, "prime.node.deleted", g.deleteNode)
	sdk.On(p, "prime.edge.created", g.createEdge)
	sdk.On(p, "prime.edge.deleted", g.deleteEdge)
	sdk.Query(p, "stats", g.stats,
		sdk.Doc("Counts nodes and edges, in all and by type."),
		sdk.Example(struct{}{}))
	sdk.Query(p, "node", g.node,
		sdk.Doc("Returns one node with its merged properties."),
		sdk.Example(nodeArguments{ID: from}))
	sdk.Query(p, "neighbors", g.neighbors,
		sdk.Doc("Lists the nodes within some hops of a node, nearest first."),
		sdk.Example(neighborsArguments{ID: from, Depth: new(2)}))
	sdk.Query(p, "edges", g.edgesAt,
		sdk.Doc("Lists a node's edges a page at a time, each with its relation, its direction and the node at its other end."),
		sdk.Example(edgesArguments{ID: from}))
	sdk.Query(p, "path", g.path,
		sdk.Doc("Finds a shortest path: along the edges' directions if there is one, and otherwise in any."),
		sdk.Example(pathArguments{From: from, To: to}))
	sdk.Query(p, "expand", g.expand,
		sdk.Doc("Ranks the nodes within a few hops of some scored seeds, by how closely they are tied to one."),
		sdk.Example(expandArguments{Seeds: []seed{{ID: from, Score: 1}}}))
	sdk.Query(p, "overview", g.overview,
		sdk.Doc("Picks a part of the graph that is small enough to draw: the best-connected nodes, or those around one, with their edges."),
		sdk.Example(overviewArguments{Limit: new(20)}))
	sdk.Query(p, "domains", g.domains,
		sdk.Doc("Counts the nodes of the largest domains, and the edges between them."),
		sdk.Example(domainsArguments{}))
	return p
}
