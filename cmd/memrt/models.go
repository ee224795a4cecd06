package main

import (
	"log/slog"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/models"
	"github.com/memrt/memrt/runtime"
)

// download is the latest report of a model being fetched.
type download struct {
	runtime.Work
	at time.Time
}

// downloadWork returns the download under way, if any. One that fails says no more, so
// a report counts only while it is fresh.
func (a *app) downloadWork() []runtime.Work {
	const fresh = 10 * time.Second
	if last := a.download.Load(); last != nil && last.Done != last.Total && time.Since(last.at) < fresh {
		return []runtime.Work{last.Work}
	}
	return nil
}

// loadModels sets a.models to the providers that the environment names. They start
// only when they are first needed, and end with the command.
func (a *app) loadModels(logger *slog.Logger) (err error) {
	a.models, err = models.FromEnv(func(label string, done, total int64) {
		report := &download{runtime.Work{Label: label, Done: uint64(max(done, 0)), Total: uint64(max(total, 0))}, time.Now()}
		before := a.download.Swap(report)
		if logger != nil && (before == nil || before.Label != label || done == total) {
			logger.Info(label, "done", done, "total", total)
		}
	}, logger)
	return err
}

// addModels gives a store the environment's providers.
func (a *app) addModels(options *runtime.Options) error {
	err := a.loadModels(options.Logger)
	if err == nil {
		options.Embedder, options.Reranker, options.Capture.Summariser = a.models.Embedder, a.models.Reranker, a.models.Summariser
		options.Extractor = a.models.Extractor
	}
	return err
}

// modelsOff reports whether all that an answer lacks is the embedder that its
// user turned off, and so needs no reminder of. The answer decides, and not this
// process's environment, because a daemon has its own.
func modelsOff(reason string) bool {
	return reason == "no embedder is set: see MEMRT_EMBEDDER, or Options.Embedder in Go"
}
