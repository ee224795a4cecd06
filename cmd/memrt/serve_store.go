package main

import (
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/runtime"
)

// addStoreFlags adds the flags of serve whose settings bind whichever process has the store.
func addStoreFlags(flags *pflag.FlagSet, options *runtime.Options) {
	flags.Var(size(&options.PluginMemoryBytes), "plugin-memory", "halt a projection that outgrows this `SIZE` (default 2GiB)")
	flags.Var(size(&options.ResidentBytes), "resident-memory", "evict unused projections once all together pass this `SIZE` (default 512MiB)")
	flags.Var(duration(&options.IdleAfter), "idle-after", "evict a projection that goes unused for this `DURATION` (default 10m)")
	flags.BoolVar(&options.Capture.RedactAppends, "redact", false,
		"remove <private> spans and credentials from every event, not only those of hooks, MCP and remember")
}

// asOwner gives those settings, and the models, to a store that is opened in
// serve's absence. Others' writes may reach it through its socket.
func (a *app) asOwner(options *runtime.Options) error {
	flags := pflag.NewFlagSet(serveTable, pflag.ContinueOnError)
	addStoreFlags(flags, options)
	for _, setting := range a.settings {
		if setting.table != serveTable {
			continue
		}
		if err := setting.apply(flags); err != nil {
			return err
		}
	}
	return a.withModels(options)
}
