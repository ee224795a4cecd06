// Package capturerules edits the rules that say what hooks leave alone, and shows what
// they mean for the working directory.
//
// It imports hook, repository and runtime/capture.
package capturerules

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/unixpath"
	"github.com/memrt/memrt/runtime/capture"
)

// ErrPattern ends the error for a word that cannot be excluded.
var ErrPattern = errors.New("is not a path or a pattern; * and ? match within one name, and a directory covers all below it")

func edit(data string, change func(*hook.Rules) error) error {
	if err := os.MkdirAll(data, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(data, "capture.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock the rules of capture: %w", err)
	}
	defer lock.Close()
	rules, err := hook.LoadRules(data)
	if err == nil {
		err = change(&rules)
	}
	if err != nil {
		return err
	}
	return rules.Save(data)
}

// Pause stops capture in a data directory, or lets it go on.
func Pause(data string, paused bool) error {
	return edit(data, func(rules *hook.Rules) error {
		rules.SetPaused(paused, time.Now())
		return nil
	})
}

// Exclude keeps paths and patterns out of capture.
func Exclude(data string, paths []string) error {
	return edit(data, func(rules *hook.Rules) error {
		for _, path := range paths {
			pattern, err := exclusion(path)
			if err != nil {
				return err
			}
			if !slices.Contains(rules.Excluded, pattern) {
				rules.Excluded = append(rules.Excluded, pattern)
			}
		}
		if len(rules.Excluded) > hook.MaxExclusions {
			return fmt.Errorf("that is past the limit of %d exclusions: exclude a directory that holds them", hook.MaxExclusions)
		}
		return nil
	})
}

// Include undoes [Exclude].
func Include(data string, paths []string) error {
	return edit(data, func(rules *hook.Rules) error {
		for _, path := range paths {
			pattern, err := exclusion(path)
			if slices.Contains(rules.Excluded, path) {
				pattern = path
			} else if err != nil {
				return err
			}
			rules.Excluded = slices.DeleteFunc(rules.Excluded, func(other string) bool { return other == pattern })
			if wider := rules.Covering(filepath.Join("/", pattern)); wider != "" {
				return fmt.Errorf("%s is covered by the exclusion of %s: include that one", path, wider)
			}
		}
		return nil
	})
}

// exclusion returns the pattern for what a user typed. A bare name that is no
// directory here, such as .env, covers that name everywhere.
func exclusion(path string) (string, error) {
	info, statErr := os.Stat(path)
	if _, err := filepath.Match(path, ""); path == "" || statErr != nil && (err != nil || strings.Contains(path, "**")) {
		return "", fmt.Errorf("%q %w", path, ErrPattern)
	}
	if !strings.Contains(path, "/") && (statErr != nil || !info.IsDir()) {
		return path, nil
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(os.Getenv("HOME"), rest)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	path = unixpath.Resolve(path)
	if place := repository.Holding(path); place.Root == path {
		return place.Home, nil // Any worktree stands for them all.
	}
	return path, nil
}

// State is how capture stands.
type State struct {
	Paused   bool     `json:"paused"`
	Excluded []string `json:"excluded"`
	// Project is that of the working directory, and ExcludedBy what keeps it out.
	Project    string              `json:"project"`
	ExcludedBy string              `json:"excluded_by,omitempty"`
	Hooks      *capture.HookStatus `json:"hooks,omitempty"`
}

// Read returns the state of capture for a target.
func Read(target hook.Target) (State, error) {
	rules, err := hook.LoadRules(target.Data)
	if err != nil {
		return State{}, err
	}
	here, err := os.Getwd()
	if err != nil {
		return State{}, err
	}
	place := repository.Holding(here)
	state := State{Paused: rules.Paused, Excluded: rules.Excluded, Project: target.Project(place), Hooks: target.Spool().Status()}
	state.ExcludedBy = cmp.Or(rules.Excluding(place), rules.Covering(here))
	return state, nil
}
