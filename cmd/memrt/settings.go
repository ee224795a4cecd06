package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/config"
	"github.com/memrt/memrt/internal/drift"
)

const (
	serveTable  = "serve"
	modelsTable = "models"
)

// A setting is a key of the config file, and the variable that outranks it.
// Every global flag is one, and so is every flag of serve.
type setting struct {
	// table is empty for a global flag.
	table, name string
	// flag belongs to no running command. It is nil for a model's variable.
	flag *pflag.Flag
}

func (s setting) key() string { return strings.TrimPrefix(s.table+"."+s.name, ".") }

func (s setting) variable() string {
	return "MEMRT_" + strings.ToUpper(strings.ReplaceAll(s.name, "-", "_"))
}

// repeats reports whether the flag takes several values, by its type or its help.
func (s setting) repeats() bool {
	if s.flag == nil {
		return false
	}
	_, list := s.flag.Value.(pflag.SliceValue)
	return list || strings.Contains(s.flag.Usage, "repeat")
}

// isPath reports whether the flag's help calls its value a file or a directory.
func (s setting) isPath() bool {
	if s.flag == nil {
		return false
	}
	word, _ := pflag.UnquoteUsage(s.flag)
	return word == "FILE" || word == "DIR"
}

// allSettings returns the settings by their keys.
func allSettings() map[string]setting {
	all, spare, global := map[string]setting{}, new(app), pflag.NewFlagSet("", pflag.ContinueOnError)
	add := func(s setting) { all[s.key()] = s }
	spare.addFlags(global)
	global.VisitAll(func(flag *pflag.Flag) { add(setting{"", flag.Name, flag}) })
	delete(all, "config")
	newServe(spare).Flags().VisitAll(func(flag *pflag.Flag) { add(setting{serveTable, flag.Name, flag}) })
	for role, parts := range map[string][]string{
		"embedder":   {"", "-url", "-api-key", "-dimensions", "-max-tokens", "-batch", "-question-prefix", "-document-prefix", "-sha256", "-env"},
		"reranker":   {"", "-sha256", "-env"},
		"summariser": {"", "-url", "-api-key"},
	} {
		for _, part := range parts {
			add(setting{table: modelsTable, name: role + part})
		}
	}
	return all
}

// chosen is the value that a setting has, short of a flag.
type chosen struct {
	setting
	values []string
	// origin is the variable, or the file's path.
	origin string
}

// choose returns what the environment and the file set, in the order of the keys.
// It checks all of the file, whichever command runs.
func choose(file config.File) (list []chosen, err error) {
	settings, inFile := allSettings(), map[string][]string{}
	if err := readTable(file, settings, "", file.Values, inFile); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		s := settings[key]
		switch text := os.Getenv(s.variable()); {
		case text != "" && s.repeats():
			list = append(list, chosen{s, strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }), "$" + s.variable()})
		case text != "":
			list = append(list, chosen{s, []string{text}, "$" + s.variable()})
		case len(inFile[key]) > 0:
			list = append(list, chosen{s, inFile[key], file.Path})
		}
	}
	return list, nil
}

func readTable(file config.File, settings map[string]setting, prefix string, table map[string]any, into map[string][]string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := prefix + name
		inner, isTable := table[name].(map[string]any)
		switch s, known := settings[key]; {
		case known:
			if into[key], err = s.read(file, table[name]); err != nil {
				err = fmt.Errorf("%s: %w", key, err)
			}
		case isTable && (len(inner) > 0 || key == serveTable || key == modelsTable):
			err = readTable(file, settings, key+".", inner, into)
		default:
			err = unknownKey(key, name, settings)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// read returns a value of the file as its flag would be given it.
func (s setting) read(file config.File, value any) (texts []string, err error) {
	items, list := value.([]any)
	if !list {
		items = []any{value}
	} else if !s.repeats() {
		return nil, errors.New("give one value, not a list")
	}
	for _, item := range items {
		switch item.(type) {
		case string, bool, int64, float64:
		default:
			return nil, errors.New("give a string, a number, true or false")
		}
		text := fmt.Sprint(item)
		if text == "" {
			return nil, errors.New("it is empty: give a value, or remove the key")
		}
		if s.isPath() {
			text = file.Resolve(text)
		}
		if s.flag != nil {
			if err := s.flag.Value.Set(text); err != nil {
				return nil, err
			}
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func unknownKey(key, name string, settings map[string]setting) error {
	if name == "token" {
		return fmt.Errorf("there is no key %q: a token is read from MEMRT_TOKEN alone", key)
	}
	byName := map[string]setting{}
	for _, s := range settings {
		byName[s.name] = s
	}
	near, found := byName[strings.ToLower(strings.ReplaceAll(name, "_", "-"))]
	if !found {
		near, found = byName[drift.NearestName(name, slices.Collect(maps.Keys(byName)))]
	}
	switch {
	case !found:
		return fmt.Errorf("there is no key %.80q: 'memrt config --all' lists them", key)
	case near.table == "":
		return fmt.Errorf("there is no key %.80q. Did you mean %q, above any table?", key, near.name)
	}
	return fmt.Errorf("there is no key %.80q. Did you mean %q, under [%s]?", key, near.name, near.table)
}

// apply gives a value to the running command, unless its own flags have one.
func (c chosen) apply(flags *pflag.FlagSet) error {
	if c.flag == nil {
		return os.Setenv(c.variable(), c.values[0])
	}
	flag := flags.Lookup(c.name)
	// A command may have a flag of its own under the same name, which is not this setting.
	if flag == nil || flag.Changed || flag.Usage != c.flag.Usage || c.table == serveTable && flags.Name() != serveTable {
		return nil
	}
	for _, value := range c.values {
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("%s: %s: %w", c.origin, c.key(), err)
		}
	}
	// Other commands ask whether the user typed a flag, as before a tenant is erased.
	flag.Changed = c.table == serveTable || c.name == "wait"
	return nil
}
