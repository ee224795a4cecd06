// Package models turns the environment into the providers that the command
// line uses, each in a child process.
//
// It imports only runtime/provider and the packages under it.
package models

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	goruntime "runtime"
	"slices"
	"sync"

	"github.com/memrt/memrt/runtime/provider"
	"github.com/memrt/memrt/runtime/provider/local"
	"github.com/memrt/memrt/runtime/provider/process"
)

// network is what a built-in provider needs to reach a server.
var network = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
}

// hub is what Hugging Face's own clients read.
var hub = []string{"HF_*", "HUGGINGFACE_HUB_CACHE", "HUGGING_FACE_HUB_TOKEN", "TRANSFORMERS_OFFLINE"}

// Models are the configured providers. One that is off is nil.
type Models struct {
	Embedder provider.Embedder
	Reranker provider.Reranker
	// Summariser and Extractor only speak HTTP, so they need no process.
	Summariser provider.Summariser
	Extractor  provider.Extractor
	// Settings has the embedder's, then the reranker's.
	Settings []Setting

	processes []*process.Process
}

// FromEnv reads MEMRT_EMBEDDER, MEMRT_RERANKER, MEMRT_SUMMARISER, MEMRT_EXTRACTOR and the variables
// that go with them. It starts nothing and reads no model. Either argument may be nil.
func FromEnv(progress func(label string, done, total int64), logger *slog.Logger) (*Models, error) {
	embedder, err := read(roleEmbedder)
	if err != nil {
		return nil, err
	}
	summariser, err := readSummariser()
	if err != nil {
		return nil, err
	}
	extractor, err := readExtractor()
	if err != nil {
		return nil, err
	}
	if embedder.Kind == kindNone {
		return &Models{Summariser: summariser, Extractor: extractor, Settings: []Setting{embedder, {Role: roleReranker, Kind: kindNone}}}, nil
	}
	reranker, err := read(roleReranker)
	if err != nil {
		return nil, err
	}
	m := &Models{Summariser: summariser, Extractor: extractor, Settings: []Setting{embedder, reranker}}
	supervise := func(setting Setting) *process.Process {
		options := setting.processOptions()
		options.Progress, options.Logger = progress, logger
		m.processes = append(m.processes, process.New(options))
		return m.processes[len(m.processes)-1]
	}
	first := supervise(embedder)
	m.Embedder = first
	if embedder.isDefault {
		companion := local.NewEmbedder(local.Options{}).Companion()
		companion.Embedder = supervise(companionSetting)
		m.Embedder = accompanied{first, companion}
	}
	switch {
	case reranker.Kind == kindNone:
	case reranker.sameProgram(embedder):
		m.Reranker = first
	default:
		m.Reranker = supervise(reranker)
	}
	return m, nil
}

// accompanied is the default embedder, whose companion has a process of its own.
type accompanied struct {
	*process.Process
	companion *provider.Companion
}

func (a accompanied) Companion() *provider.Companion { return a.companion }

// Close ends the child processes.
func (m *Models) Close() error {
	failures := make([]error, len(m.processes))
	var closing sync.WaitGroup
	for i, p := range m.processes {
		closing.Go(func() { failures[i] = p.Close() })
	}
	closing.Wait()
	return errors.Join(failures...)
}

func (s Setting) sameProgram(other Setting) bool {
	return s.Kind == kindExec && s.Path == other.Path && s.SHA256 == other.SHA256 && slices.Equal(s.Env, other.Env)
}

func (s Setting) processOptions() process.Options {
	if s.Kind == kindExec {
		return process.Options{Path: s.Path, SHA256: s.SHA256, Env: s.Env}
	}
	// The child reads the same variables, so that no key is ever an argument.
	options := process.Options{
		Name: s.Kind + " " + s.Role,
		Path: executable(), Args: []string{"provider", "serve", s.Role},
		Env: slices.Concat(network, []string{s.variable(), "GOMAXPROCS"}),
	}
	if s.Kind == kindOpenAI {
		options.Env = append(options.Env, s.variable()+"_*")
	} else {
		options.Env = slices.Concat(options.Env, hub, []string{s.variable() + "_QUESTION_PREFIX", s.variable() + "_DOCUMENT_PREFIX"})
	}
	if s.Role != roleReranker {
		twin := sync.OnceValue(func() provider.Embedder { return s.builtIn().Embedder })
		options.Model = func(ctx context.Context) (provider.Model, error) { return twin().Model(ctx) }
	}
	return options
}

// executable is the program that is running. On Linux that holds even after its
// file is replaced or removed. Elsewhere the replacement is run, and is refused
// if its protocol or its model's name differs.
func executable() string {
	if goruntime.GOOS == "linux" {
		return "/proc/self/exe"
	}
	path, err := os.Executable()
	if err != nil {
		return os.Args[0]
	}
	return path
}

// Serve is the body of `memrt provider serve ROLE`, the child of a built-in
// provider. It returns only if it cannot serve.
func Serve(role string) error {
	if role == roleCompanion {
		return provider.Serve(companionSetting.builtIn())
	}
	if role != roleEmbedder && role != roleReranker {
		return fmt.Errorf("the role %q is neither %s nor %s", role, roleEmbedder, roleReranker)
	}
	setting, err := read(role)
	if err != nil {
		return err
	}
	return provider.Serve(setting.builtIn())
}
