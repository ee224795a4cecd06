// Package settings gives flags the values of the environment and the config file.
// Every global flag is a setting, and so is every flag of serve.
//
// It imports config and internal/drift.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/config"
	"github.com/memrt/memrt/internal/drift"
)

// The tables of the config file.
const (
	ServeTable  = "serve"
	modelsTable = "models"
)

// A Setting is a key of the config file, and the variable that outranks it.
type Setting struct {
	Key      string `json:"key"`
	Variable string `json:"variable"`
	// Values are empty unless it is set. Origin is then the variable, or the file's path.
	Values []string `json:"values,omitempty"`
	Origin string   `json:"origin,omitempty"`

	// table is empty for a global flag.
	table, name string
	// flag belongs to no running command. It is nil for a model's variable.
	flag *pflag.Flag
}

// Read returns every setting, in the order of the keys, with what the environment and
// the file give it. It tries all of the file's values on the flags, which must be spare ones.
func Read(file config.File, global, serve *pflag.FlagSet) (all []*Setting, _ error) {
	byKey := declare(global, serve)
	if err := readTable(file, byKey, "", file.Values); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		s := byKey[key]
		if text := os.Getenv(s.Variable); text != "" {
			s.Values, s.Origin = []string{text}, "$"+s.Variable
			if s.repeats() {
				s.Values = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
			}
		}
		all = append(all, s)
	}
	return all, nil
}

func declare(global, serve *pflag.FlagSet) map[string]*Setting {
	byKey := map[string]*Setting{}
	add := func(table, name string, flag *pflag.Flag) {
		key, variable := strings.TrimPrefix(table+"."+name, "."), "MEMRT_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		byKey[key] = &Setting{Key: key, Variable: variable, table: table, name: name, flag: flag}
	}
	global.VisitAll(func(flag *pflag.Flag) { add("", flag.Name, flag) })
	delete(byKey, "config")
	delete(byKey, "user") // Whose memory it is must never come from a setting that was left behind.
	serve.VisitAll(func(flag *pflag.Flag) { add(ServeTable, flag.Name, flag) })
	for role, parts := range map[string][]string{
		"embedder":   {"", "-url", "-api-key", "-api-key-header", "-dimensions", "-max-tokens", "-batch", "-question-prefix", "-document-prefix", "-sha256", "-env"},
		"reranker":   {"", "-sha256", "-env"},
		"summariser": {"", "-url", "-api-key", "-api-key-header"},
		"extractor":  {"", "-url", "-api-key", "-api-key-header"},
	} {
		for _, part := range parts {
			add(modelsTable, role+part, nil)
		}
	}
	return byKey
}

var userInfo = regexp.MustCompile(`://.*@`)

// WithoutSecrets returns the setting as it may be shown.
func (s *Setting) WithoutSecrets() Setting {
	shown := Setting{Key: s.Key, Variable: s.Variable, Origin: s.Origin}
	for _, value := range s.Values {
		if strings.HasSuffix(s.Key, "api-key") || strings.HasSuffix(s.Key, "password") {
			value = "(hidden)"
		}
		shown.Values = append(shown.Values, userInfo.ReplaceAllString(value, "://(hidden)@"))
	}
	return shown
}

// repeats reports whether the flag takes several values, by its type or its help.
func (s *Setting) repeats() bool {
	if s.flag == nil {
		return false
	}
	_, list := s.flag.Value.(pflag.SliceValue)
	return list || strings.Contains(s.flag.Usage, "repeat")
}

// isPath reports whether the flag's help calls its value a file or a directory.
func (s *Setting) isPath() bool {
	if s.flag == nil {
		return false
	}
	word, _ := pflag.UnquoteUsage(s.flag)
	return word == "FILE" || word == "DIR"
}

func readTable(file config.File, settings map[string]*Setting, prefix string, table map[string]any) (err error) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		key := prefix + name
		inner, isTable := table[name].(map[string]any)
		switch s, known := settings[key]; {
		case known:
			if err = s.read(file, table[name]); err != nil {
				err = fmt.Errorf("%s: %w", key, err)
			}
		case isTable && (len(inner) > 0 || key == ServeTable || key == modelsTable):
			err = readTable(file, settings, key+".", inner)
		default:
			err = unknownKey(key, name, settings)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// read takes a value of the file, as its flag would be given it.
func (s *Setting) read(file config.File, value any) error {
	items, list := value.([]any)
	if !list {
		items = []any{value}
	} else if !s.repeats() {
		return errors.New("give one value, not a list")
	}
	for _, item := range items {
		switch item.(type) {
		case string, bool, int64, float64:
		default:
			return errors.New("give a string, a number, true or false")
		}
		text := fmt.Sprint(item)
		if text == "" {
			return errors.New("it is empty: give a value, or remove the key")
		}
		if s.isPath() {
			text = file.Resolve(text)
		}
		if s.flag != nil {
			if err := s.flag.Value.Set(text); err != nil {
				return err
			}
		}
		s.Values, s.Origin = append(s.Values, text), file.Path
	}
	return nil
}

func unknownKey(key, name string, settings map[string]*Setting) error {
	if name == "token" {
		return fmt.Errorf("there is no key %q: a token is read from MEMRT_TOKEN alone", key)
	}
	byName := map[string]*Setting{}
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

// Apply gives a setting to the running command, unless its own flags have a value.
// A model's setting becomes its variable, which a provider's process inherits.
func (s *Setting) Apply(flags *pflag.FlagSet) error {
	if s.Origin == "" {
		return nil
	}
	if s.flag == nil {
		return os.Setenv(s.Variable, s.Values[0])
	}
	flag := flags.Lookup(s.name)
	// A command may have a flag of its own under the same name, which is not this setting.
	if flag == nil || flag.Changed || flag.Usage != s.flag.Usage || s.table == ServeTable && flags.Name() != ServeTable {
		return nil
	}
	for _, value := range s.Values {
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("%s: %s: %w", s.Origin, s.Key, err)
		}
	}
	// Other commands ask whether the user typed a flag, as before a tenant is erased.
	flag.Changed = s.table == ServeTable || s.name == "wait"
	return nil
}
