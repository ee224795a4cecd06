// Command catalog is the built-in index of scope and liveness. Recall asks it
// which events the arms may return. docs/reference/builtin-plugins.md describes it.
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
	c := newCatalog()
	p := sdk.New("catalog", "1.4.0", sdk.Role(abi.RoleScope), sdk.Doc("The scope, liveness and neighbours of every event that has recall text."))
	sdk.On(p, "*", c.record)
	sdk.On(p, "agent.message.recorded", c.recordMessage)
	sdk.On(p, "agent.memory.observed", c.observe)
	sdk.On(p, "agent.memory.corrected", c.correct)
	sdk.On(p, "agent.memory.retracted", c.retract)
	sdk.On(p, "memrt.authority.set", c.setAuthority, sdk.Rare("Many tenants name no authority."))
	sdk.On(p, "prime.node.created", c.createNode)
	sdk.On(p, "prime.node.updated", c.updateNode)
	sdk.On(p, "prime.node.deleted", c.delete)
	sdk.On(p, "prime.edge.created", c.createEdge)
	sdk.On(p, "prime.edge.deleted", c.delete)
	sdk.On(p, "prime.vector.stored", c.storeVector)
	sdk.On(p, "prime.vector.deleted", c.delete)
	sdk.Segments(p, c.seal, c.load)
	sdk.Query(p, "allow", c.allow,
		sdk.Doc("Returns the offsets of the live events that fit every given filter, as a Roaring bitmap."),
		sdk.Example(allowArguments{}),
		sdk.Example(allowArguments{Types: []string{"prime.*"}, IncludeHidden: new(true)}))
	sdk.Query(p, "neighbors", c.neighbors,
		sdk.Doc("Gives each offset's time, thread and speaker, and the live events around it in that thread."),
		sdk.Example(neighborsArguments{Offsets: []uint64{1, 2, 3}}))
	sdk.Query(p, "speakers", c.speakers.named,
		sdk.Doc("Finds the speakers that a text names."),
		sdk.Example(speakersArguments{Text: "What did Ada say?"}))
	sdk.Query(p, "stats", c.stats,
		sdk.Doc("Counts the events that have recall text, and the scopes that they fall in."),
		sdk.Example(struct{}{}))
	return p
}
