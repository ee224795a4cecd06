package main

import (
	"log/slog"
	"net"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/idle"
	"github.com/memrt/memrt/cmd/memrt/internal/listener"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// A serveFeature adds its flags to serve, and returns what applies them.
type serveFeature func(a *app, flags *pflag.FlagSet) (apply func(*owner.ServeConfig) error)

// The logs come first, so that the others get the logger. The cluster comes last,
// since it depends on the log, the address and TLS.
var serveFeatures = []serveFeature{serveLogging, serveMCP, serveLog, serveTLS, serveSources, serveSinks, serveCluster}

func newServe(a *app) *cobra.Command {
	var config owner.ServeConfig
	var features []func(*owner.ServeConfig) error
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon",
		Long: `Serve the data directory over HTTP, and keep its projections up to date.
Other commands on the same directory go through the daemon by themselves.
Ctrl-C or SIGTERM lets requests finish, and closes the store.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("server") {
				return usagef("serve takes --data and --listen, not --server")
			}
			if _, _, err := net.SplitHostPort(config.Listen); err != nil {
				return usagef("--listen takes HOST:PORT, such as 127.0.0.1:7733, not %q", config.Listen)
			}
			config.Store.Dir, config.Store.Wait, config.Store.Logger = a.data, a.wait, slog.New(slog.NewTextHandler(a.stderr, nil))
			if err := a.addModels(&config.Store); err != nil {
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
			go idle.FreeMemory(cmd.Context())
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

// addStoreFlags adds the flags of serve whose settings bind whichever process has the store.
func addStoreFlags(flags *pflag.FlagSet, options *runtime.Options) {
	flags.Var(size(&options.PluginMemoryBytes), "plugin-memory", "halt a projection that outgrows this `SIZE` (default 2GiB)")
	flags.Var(size(&options.ResidentBytes), "resident-memory", "evict unused projections once all together pass this `SIZE` (default 512MiB)")
	flags.Var(duration(&options.IdleAfter), "idle-after", "evict a projection that goes unused for this `DURATION` (default 10m)")
	flags.BoolVar(&options.Capture.RedactAppends, "redact", false,
		"remove <private> spans and credentials from every event, not only those of hooks, MCP and remember")
}

func serveTLS(_ *app, flags *pflag.FlagSet) func(*owner.ServeConfig) error {
	var certFile, keyFile string
	flags.Var(nonEmpty(&certFile), "tls-cert", "speak TLS, with the certificate chain in this PEM `FILE`")
	flags.Var(nonEmpty(&keyFile), "tls-key", "the private key of --tls-cert, in this PEM `FILE`")
	plain := flags.Bool("plain-http", false, "leave loopback without TLS, so that tokens and memories travel unencrypted")
	return func(config *owner.ServeConfig) (err error) {
		switch {
		case (certFile == "") != (keyFile == ""):
			return usagef("give --tls-cert and --tls-key together")
		case certFile != "" && *plain:
			return usagef("give --tls-cert or --plain-http, not both")
		case certFile != "":
			config.TLS, err = listener.TLS(certFile, keyFile, config.Store.Logger)
		case *plain:
			config.PlainHTTP = true
			config.Store.Logger.Warn("serving without TLS: whoever can watch the network can read tokens and memories")
		}
		return err
	}
}
