package main

import (
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/models"
	"github.com/memrt/memrt/runtime"
)

// download is the latest report of a model being fetched.
type download struct {
	runtime.Work
	at time.Time
}

// downloads holds what the providers have last reported.
type downloads struct {
	latest atomic.Pointer[download]
}

// work returns the download under way, if any. One that fails says no more, so
// a report counts only while it is fresh.
func (d *downloads) work() []runtime.Work {
	const fresh = 10 * time.Second
	if last := d.latest.Load(); last != nil && last.Done != last.Total && time.Since(last.at) < fresh {
		return []runtime.Work{last.Work}
	}
	return nil
}

// useModels returns the providers that the environment names. They start only
// when they are first needed, and end with the command.
func (a *app) useModels(logger *slog.Logger) (_ *models.Models, err error) {
	a.models, err = models.FromEnv(func(label string, done, total int64) {
		report := &download{runtime.Work{Label: label, Done: uint64(max(done, 0)), Total: uint64(max(total, 0))}, time.Now()}
		if before := a.downloads.latest.Swap(report); logger != nil && (before == nil || before.Label != label || done == total) {
			logger.Info(label, "done", done, "total", total)
		}
	}, logger)
	return a.models, err
}

// withModels gives a store the environment's providers.
func (a *app) withModels(options *runtime.Options) error {
	configured, err := a.useModels(options.Logger)
	if err == nil {
		options.Embedder, options.Reranker = configured.Embedder, configured.Reranker
		options.Capture.Summariser = configured.Summariser
	}
	return err
}

// modelsOff reports whether all that an answer lacks is the embedder that its
// user turned off, and so needs no reminder of. The answer decides, and not this
// process's environment, because a daemon has its own.
func modelsOff(reason string) bool {
	return reason == "no embedder is set: see MEMRT_EMBEDDER, or Options.Embedder in Go"
}
