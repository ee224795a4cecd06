package main

import (
	"log/slog"
	"net"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/runtime/owner"
)

func init() { register("", newServe) }

// A serveFeature adds its flags to serve, and returns what applies them.
type serveFeature func(a *app, flags *pflag.FlagSet) (apply func(*owner.ServeConfig) error)

// The logs come first, so that the others get the logger. The cluster comes last,
// since it depends on the log, the address and TLS.
var serveFeatures = []serveFeature{serveLogging, serveMCP, serveLog, serveTLS, serveSources, serveCluster}

func newServe(a *app) *cobra.Command {
	var config owner.ServeConfig
	var features []func(*owner.ServeConfig) error
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon",
		Long: `Serve the data directory over HTTP, and keep its projections up to date.
Other commands on the same directory go through the daemon by themselves.
Ctrl-C or SIGTERM lets requests finish, and closes the store.`,
		GroupID: groupOperate,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("server") {
				return usagef("serve takes --data and --listen, not --server")
			}
			if _, _, err := net.SplitHostPort(config.Listen); err != nil {
				return usagef("--listen takes HOST:PORT, such as 127.0.0.1:7733, not %q", config.Listen)
			}
			config.Store.Dir, config.Store.Wait, config.Store.Logger = a.data, a.wait, slog.New(slog.NewTextHandler(a.stderr, nil))
			if err := a.withModels(&config.Store); err != nil {
				return err
			}
			for _, apply := range features {
				if err := apply(&config); err != nil {
					return err
				}
			}
			config.Waiting = a.waiting
			config.Ready = func(address string) {
				url := "http://" + address
				if config.TLS != nil {
					url = "https://" + address
				}
				a.notes.linef("Serving %s on %s", a.data, accent(url))
				if a.json {
					_ = a.out.json(map[string]string{"url": url}) // A failed write ends the command.
				}
			}
			return owner.Serve(cmd.Context(), config)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", owner.DefaultListen, "listen on `HOST:PORT`, which takes tokens and TLS unless it is loopback; port 0 picks one")
	flags.Var(duration(&config.Store.SyncInterval), "sync-interval", "acknowledge at once and sync every `DURATION`, which a power failure can lose (default: sync first)")
	addStoreFlags(flags, &config.Store)
	for _, feature := range serveFeatures {
		features = append(features, feature(a, flags))
	}
	return cmd
}
