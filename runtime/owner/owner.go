// Package owner gives a command its way to a store: a daemon by URL, the
// process that owns the data directory, or the directory itself. It lets any
// number of processes share one directory.
//
// It imports memrt's public packages and the spool.
package owner

import (
	"context"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/event"
)

// Memory is a store, wherever it runs. Its methods are those of
// [runtime.Store], and are safe for concurrent use.
type Memory interface {
	Append(ctx context.Context, tenant string, events ...event.Event) (runtime.Appended, error)
	Events(ctx context.Context, request runtime.EventsRequest) (runtime.EventsPage, error)
	Event(ctx context.Context, tenant, id string) (event.Event, error)
	Remember(ctx context.Context, request runtime.RememberRequest) (runtime.Remembered, error)

	Query(ctx context.Context, request runtime.QueryRequest) (runtime.Answer, error)
	Recall(ctx context.Context, request runtime.RecallRequest) (runtime.Recalled, error)
	Expand(ctx context.Context, request runtime.ExpandRequest) (runtime.Expanded, error)
	Context(ctx context.Context, request runtime.ContextRequest) (runtime.Context, error)
	Evaluate(ctx context.Context, request runtime.EvalRequest) (runtime.Evaluation, error)

	Status(ctx context.Context, request runtime.StatusRequest) (runtime.Status, error)
	Sync(ctx context.Context, request runtime.StatusRequest) (runtime.Status, error)
	Verify(ctx context.Context) (runtime.Verified, error)
	Activity(ctx context.Context) ([]runtime.Work, error)

	Install(ctx context.Context, request runtime.InstallRequest) (runtime.Installed, error)
	Rollback(ctx context.Context, name string) (runtime.Installed, error)
	Rebuild(ctx context.Context, name string) (runtime.Installed, error)
	Remove(ctx context.Context, name string) (runtime.Plugin, error)
	Plugins(ctx context.Context) ([]runtime.Plugin, error)

	Inspect(ctx context.Context, request runtime.ProjectionRequest) (runtime.Inspection, error)
	PluginLog(ctx context.Context, request runtime.ProjectionRequest) (runtime.PluginLog, error)
	DeadLetters(ctx context.Context, request runtime.ProjectionRequest) (runtime.DeadLetters, error)
	Skip(ctx context.Context, request runtime.DeadLetterRequest) (runtime.ProjectionStatus, error)
	Retry(ctx context.Context, request runtime.DeadLetterRequest) (runtime.ProjectionStatus, error)
	Diff(ctx context.Context, request runtime.DiffRequest) (runtime.Diff, error)

	SetSchema(ctx context.Context, request runtime.SchemaRequest) (runtime.Schema, error)
	RemoveSchema(ctx context.Context, eventType string) (runtime.Schema, error)
	Schemas(ctx context.Context) ([]runtime.Schema, error)
	Impact(ctx context.Context, request runtime.ImpactRequest) (runtime.Impact, error)

	claims
	graph
	provenance
	erasure
	tokens
	sources
	capture
	archive

	// Close lets go of the store. If this process owns it, the requests of other
	// processes get a little time to finish first.
	Close() error
}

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
	switch {
	case config.Server != "":
		return connectDaemon(ctx, config)
	case config.Store.InMemory || config.Store.Dir == "":
		store, err := runtime.Open(ctx, config.Store)
		if err != nil {
			return nil, err
		}
		return store, nil
	default:
		return share(ctx, config)
	}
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
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA file: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("the CA file %s holds no certificate in PEM", path)
	}
	return roots, nil
}
