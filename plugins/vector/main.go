// Command vector is the built-in index of meaning: it ranks events by the
// cosine of their embeddings, and of vectors that callers bring.
// docs/reference/builtin-plugins.md describes it.
//
// It imports the SDK, Roaring and pure internal packages, never the runtime.
package main

import (
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

func init() { sdk.Export(newPlugin()) }

func main() {}

func newPlugin() *sdk.Plugin {
	x := new(index)
	p := sdk.New("vector", "1.1.0", sdk.Role(abi.RoleMeaning), sdk.Doc("Search by meaning, over embeddings and the vectors that callers bring."))
	sdk.On(p, "memrt.embedding.derived", x.addEmbedding, sdk.Rare("A store with no model has none."))
	sdk.On(p, "prime.vector.stored", x.storeVector, sdk.Rare("Most callers leave embedding to memrt."))
	sdk.On(p, "prime.vector.deleted", x.changing(vectorDeleted), sdk.Rare("Most callers leave embedding to memrt."))
	withVector := sdk.Rare("It shows only for a node with a brought vector.")
	sdk.On(p, "prime.node.created", x.changing(nodeCreated), withVector)
	sdk.On(p, "prime.node.updated", x.changing(nodeUpdated), withVector)
	sdk.On(p, "prime.node.deleted", x.changing(nodeDeleted), withVector)
	sdk.Segments(p, x.seal, x.load)

	sdk.Query(p, "search", x.search,
		sdk.Doc("Ranks events by the cosine of their best vector with the one given, the newest first among equals."),
		sdk.Example(searchArguments{Vector: []float64{0.6, 0.8, 0, 0}, scope: scope{Model: new(callerModel)}}))
	sdk.Query(p, "similar", x.similar, sdk.WholeTenant(), // It starts from any event.
		sdk.Doc("Ranks the events that are most like one event or node, leaving it out."),
		sdk.Example(similarArguments{EntityID: new("node:service:gateway"), scope: scope{Model: new(callerModel), Limit: new(3)}}))
	sdk.Query(p, "missing", x.missing,
		sdk.Doc("Lists the allowed offsets that a model has not fully embedded, the oldest first."),
		sdk.Example(missingArguments{Model: "sentence-transformers/all-MiniLM-L6-v2"}))
	sdk.Query(p, "stats", x.stats, sdk.Doc("Lists each space with its dimension and counts."))
	return p
}
