package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/runtime"
)

// parsed is a flag that a function reads, so that a bad value is a wrong call.
type parsed func(text string) error

func (p parsed) Set(text string) error { return p(text) }
func (parsed) String() string          { return "" }
func (parsed) Type() string            { return "value" }

func addAsOf(cmd *cobra.Command, asOf *runtime.AsOf) {
	cmd.Flags().Var(parsed(func(text string) error {
		if t, err := parseDay(text, true); err == nil {
			*asOf = runtime.AsOfTime(t)
		} else if *asOf, err = runtime.ParseAsOf(text); err != nil || asOf.IsZero() {
			return errors.New("give an offset such as 41, a date, or a time such as 2024-05-08T13:56:00Z")
		}
		return nil
	}), "as-of", "use only what had been recorded by `X`: an offset, an RFC 3339 time, or the end of a local date")
}

// parseDay reads a time, or the first or last moment of a local date.
func parseDay(text string, last bool) (time.Time, error) { return days.Bound(text, time.Local, last) }

// addPeriod adds --since and --until, where a date stands for its whole day.
func addPeriod(cmd *cobra.Command, since, until *time.Time) {
	bound := func(target *time.Time) parsed {
		return func(text string) (err error) {
			if *target, err = parseDay(text, target == until); err != nil {
				return errors.New("give a date such as 2024-05-08, or a time with a zone such as 2024-05-08T13:56:00Z")
			}
			if !until.IsZero() && since.After(*until) {
				return errors.New("--since is after --until")
			}
			return nil
		}
	}
	cmd.Flags().Var(bound(since), "since", "only events that happened at or after `X`, a local date or an RFC 3339 time")
	cmd.Flags().Var(bound(until), "until", "only events that happened at or before `X`; a date includes its whole day")
}

// atLeast reads a whole number with a lower bound.
func atLeast(least int, target *int) parsed {
	return func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < least {
			return fmt.Errorf("give a whole number, %d or more", least)
		}
		return nil
	}
}

// nonEmpty reads a filter, which must not vanish with an unset shell variable.
func nonEmpty(target *string) parsed {
	return func(text string) error {
		*target = text
		if text == "" {
			return errors.New("it is empty")
		}
		return nil
	}
}

// each collects the values of a flag that may be repeated. Commas stay, since
// a name may hold them.
func each(target *[]string) parsed {
	return func(text string) error {
		*target = append(*target, "")
		return nonEmpty(&(*target)[len(*target)-1])(text)
	}
}

func duration(target *time.Duration) parsed {
	return func(text string) (err error) {
		if *target, err = time.ParseDuration(text); err != nil || *target < 0 {
			return errors.New("give a duration such as 200ms, 5s or 10m")
		}
		return nil
	}
}

func logLevel(target *slog.Level) parsed {
	return func(text string) error {
		if target.UnmarshalText([]byte(text)) != nil {
			return errors.New("give debug, info, warn or error")
		}
		return nil
	}
}

func size(target *uint64) parsed {
	return func(text string) error {
		for unit, shift := range map[string]int{"MiB": 20, "GiB": 30} {
			digits, ok := strings.CutSuffix(text, unit)
			if n, err := strconv.ParseUint(digits, 10, 64); ok && err == nil && n > 0 && n <= math.MaxUint64>>shift {
				*target = n << shift
				return nil
			}
		}
		return errors.New("give a size such as 512MiB or 2GiB")
	}
}

// offsetArgument reads the optional offset that follows a plugin's name.
func offsetArgument(args []string) (uint64, error) {
	if len(args) < 2 {
		return 0, nil
	}
	offset, err := strconv.ParseUint(args[1], 10, 64)
	if err != nil || offset == 0 {
		return 0, usagef("%q is not an offset: give a whole number, 1 or more", args[1])
	}
	return offset, nil
}

// heldProject keeps what --project was given until the data directory is known.
type heldProject struct {
	pflag.Value
	given []string
}

func (h *heldProject) Set(text string) error {
	if text == "" {
		return h.Value.Set(text)
	}
	h.given = append(h.given, text)
	return nil
}

// asGiven annotates a --project that its command resolves itself.
const asGiven = "as-given"

// holdProject lets any command's --project be a directory, such as ".". What it
// returns gives the flag the name that hooks have for that repository.
func (a *app) holdProject(flags *pflag.FlagSet) (resolve func(context.Context) error) {
	held := new(heldProject)
	if flag := flags.Lookup("project"); flag != nil && flag.Annotations[asGiven] == nil {
		held.Value, flag.Value = flag.Value, held
	}
	return func(ctx context.Context) error {
		for _, given := range held.given {
			meant, err := a.projectNamed(ctx, given)
			if err == nil {
				a.projectDir, err = meant.Dir, held.Value.Set(meant.Project)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// fraction reads a number from 0 to 1.
func fraction(to **float64) func(string) error {
	return func(text string) error {
		number, err := strconv.ParseFloat(text, 64)
		if err == nil && number >= 0 && number <= 1 {
			*to = &number
			return nil
		}
		return errors.New("give a number from 0 to 1")
	}
}
