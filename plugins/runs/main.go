// Command runs is the built-in list of work that started and never reported an
// end. docs/reference/builtin-plugins.md describes it.
//
// It imports the SDK and pure internal packages, never the runtime.
package main

import "github.com/memrt/memrt/sdk"

func init() { sdk.Export(newPlugin()) }

func main() {}

func newPlugin() *sdk.Plugin {
	t := newTracker()
	p := sdk.New("runs", "1.1.0", sdk.Doc("The runs and steps that started and never completed or failed."))
	sdk.On(p, "agent.run.started", t.start)
	sdk.On(p, "agent.run.completed", func(e sdk.Event, r report) error { return t.end(e, r, completed) })
	sdk.On(p, "agent.run.failed", func(e sdk.Event, r report) error { return t.end(e, r, failed) })
	sdk.Query(p, "incomplete", t.incomplete, sdk.Scoped(),
		sdk.Doc("Lists the runs that have work of unknown outcome, oldest first, with its idempotency keys."),
		sdk.Example(incompleteArguments{}))
	return p
}
