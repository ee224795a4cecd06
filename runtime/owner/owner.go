// Package owner lets any number of processes share one data directory. The first
// to open it is its owner, and answers the others on the directory's socket. When
// that process exits, another takes its place, and calls go on.
//
// [Connect] joins in, or reaches a daemon by its URL. [Serve] runs a daemon, which
// takes the directory over from any other owner. [StandBy] owns it for hooks,
// and [Leases] for the Python and TypeScript clients.
//
// It imports the runtime, the client, the server, internal/wire, internal/hosting,
// internal/usertext and the spool.
package owner

import (
	"context"
	"crypto/x509"
	"fmt"

	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
)

// Memory is a store, wherever it runs. In the process that owns the store, a call
// goes straight to it. Close lets go of the store, after giving the requests of
// other processes a little time to finish.
type Memory = *client.Client

// Config says where a store is.
type Config struct {
	// Server is a daemon's URL, and Token its bearer token. With a Server, Store
	// is not used.
	Server, Token string
	// CAFile, unless empty, holds in PEM the only authorities that vouch for Server.
	CAFile string
	// Store names the data directory, and how to open it if no process has.
	Store runtime.Options
	// Waiting, unless nil, is told why a wait for the directory is taking long.
	Waiting func(reason string)
}

// Connect reaches a store. With no Server it goes through the process that owns
// the data directory, or else becomes that process and serves the others until
// Close. When an owner exits, calls go on through the next one.
func Connect(ctx context.Context, config Config) (Memory, error) {
	if config.Server != "" {
		return connectDaemon(ctx, config)
	}
	return ConnectSoon(ctx, config, 0)
}

func connectDaemon(ctx context.Context, config Config) (Memory, error) {
	roots, err := ReadAuthorities(config.CAFile)
	if err != nil {
		return nil, err
	}
	daemon, err := client.New(config.Server, config.Token, client.WithRootCAs(roots))
	if err != nil {
		return nil, err
	}
	if _, err := daemon.Owner(ctx); err != nil {
		daemon.Close()
		return nil, err
	}
	return daemon, nil
}

// ReadAuthorities reads a file of certificates in PEM. With no path it returns
// nil, which stands for the system's.
func ReadAuthorities(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	text, err := usertext.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA file: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("the CA file %s holds no certificate in PEM", path)
	}
	return roots, nil
}
