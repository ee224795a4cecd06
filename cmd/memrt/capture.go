package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/hook"
	"github.com/memrt/memrt/cmd/memrt/internal/repository"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/capture"
)

func init() {
	register("", func(*app) *cobra.Command {
		return &cobra.Command{Use: "capture", Short: "Pause what hooks capture, or keep paths out of it", GroupID: groupOperate}
	})
	register("capture",
		captureCommand("status", "Show what is captured, and what has gone wrong", func(*app, []string) error { return nil }),
		captureCommand("pause", "Capture and deliver nothing until resume", func(a *app, _ []string) error { return a.pauseCapture(true) }),
		captureCommand("resume", "Capture again", func(a *app, _ []string) error { return a.pauseCapture(false) }),
		captureCommand("exclude PATH...", "Never capture in these files, directories or repositories; quote a name such as '*.pem' to cover it everywhere", (*app).exclude),
		captureCommand("include PATH...", "Undo an exclusion", (*app).include),
		captureCommand("retry", "Put rejected observations back in the spool", func(a *app, _ []string) error { return a.hookSpool().Retry() }),
		captureCommand("adopt", "Take over what waits for the server under a token that this one replaces", func(a *app, _ []string) error { return a.hookSpool().Adopt() }),
		captureCommand("clear", "Delete rejected observations, and the counts of faults", func(a *app, _ []string) error { return a.hookSpool().Clear() }),
	)
}

func (a *app) hookSpool() spool.Spool { return a.hookTarget().Spool() }

// captureCommand makes a command that changes something, and shows the state after it.
func captureCommand(use, short string, change func(*app, []string) error) func(*app) *cobra.Command {
	return func(a *app) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Args: arguments(0, 0), RunE: func(_ *cobra.Command, args []string) error {
			if err := change(a, args); err != nil {
				return err
			}
			return a.showCapture()
		}}
		if strings.HasSuffix(use, "...") {
			cmd.Args = arguments(1, hook.MaxExclusions)
		}
		return cmd
	}
}

func (a *app) editRules(edit func(*hook.Rules) error) error {
	if err := os.MkdirAll(a.data, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(a.data, "capture.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock the rules of capture: %w", err)
	}
	defer lock.Close()
	rules, err := hook.LoadRules(a.data)
	if err == nil {
		err = edit(&rules)
	}
	if err != nil {
		return err
	}
	return rules.Save(a.data)
}

func (a *app) pauseCapture(paused bool) error {
	return a.editRules(func(rules *hook.Rules) error {
		rules.Paused = paused
		return nil
	})
}

func (a *app) exclude(paths []string) error {
	return a.editRules(func(rules *hook.Rules) error {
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

func (a *app) include(paths []string) error {
	return a.editRules(func(rules *hook.Rules) error {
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
		return "", usagef("%q is not a path or a pattern; * and ? match within one name, and a directory covers all below it", path)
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
	path = repository.Resolve(path)
	if place := repository.Holding(path); place.Root == path {
		return place.Home, nil // Any worktree stands for them all.
	}
	return path, nil
}

type captureState struct {
	Paused   bool     `json:"paused"`
	Excluded []string `json:"excluded"`
	// Project is that of the working directory, and ExcludedBy what keeps it out.
	Project    string              `json:"project"`
	ExcludedBy string              `json:"excluded_by,omitempty"`
	Hooks      *capture.HookStatus `json:"hooks,omitempty"`
}

func readCaptureState(target hook.Target) (captureState, error) {
	rules, err := hook.LoadRules(target.Data)
	if err != nil {
		return captureState{}, err
	}
	here, err := os.Getwd()
	if err != nil {
		return captureState{}, err
	}
	place := repository.Holding(here)
	state := captureState{Paused: rules.Paused, Excluded: rules.Excluded, Project: hook.Project(place), Hooks: target.Spool().Status()}
	if state.ExcludedBy = rules.Excluding(place); state.ExcludedBy == "" {
		state.ExcludedBy = rules.Covering(here)
	}
	return state, nil
}

func (a *app) showCapture() error {
	state, err := readCaptureState(a.hookTarget())
	if err != nil {
		return err
	}
	if stranded := strandedTrouble(a.hookTarget()); stranded != "" {
		a.warn(stranded)
	}
	return a.print(state, func(p *printer) {
		rows := [][]any{{dim("Capture"), good("on")}, {dim("Project"), state.Project}}
		if state.Paused {
			rows[0][1] = caution("paused")
		}
		if state.ExcludedBy != "" {
			rows[1][1] = caution(state.Project + ", where this directory is excluded")
		}
		for _, pattern := range state.Excluded {
			if !filepath.IsAbs(pattern) {
				pattern += " (in any directory)"
			}
			rows = append(rows, []any{dim("Excluded"), pattern})
		}
		p.table(nil, append(rows, hookRows(state.Hooks)...))
	})
}
