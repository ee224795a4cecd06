package sources

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/source"
	"github.com/memrt/memrt/runtime/internal/topicurl"
	"github.com/memrt/memrt/runtime/kafka"
)

const (
	sourceEnvPrefix = "MEMRT_SOURCE_"
	maxMappingBytes = 1 << 20
)

var sourceName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

// SourceOptions name a topic whose records are admitted into the log.
type SourceOptions struct {
	// Name is what its positions and dead letters are kept under. The default is
	// the topic's name.
	Name     string
	Address  kafka.Address
	Security kafka.Security
	// Mapping holds the settings that docs/reference/sources.md lists, such as "type" and
	// "entity". With none, records must be memrt's envelopes or CloudEvents.
	Mapping url.Values
	// Registry has the schemas of records in Avro, Protobuf or JSON Schema. It may be nil.
	Registry *kafka.Registry
}

// ParseSources reads kafka://BROKERS/TOPIC[,TOPIC...][?SETTING=VALUE&...], and
// returns a source for each topic. Beside a mapping's settings it takes "name",
// "mapping" (a TOML file of further settings), "registry" (a schema registry's URL)
// and "env" (the prefix for [kafka.SecurityFromEnv], by default MEMRT_SOURCE_, which
// with REGISTRY_ after it is also that for [kafka.RegistryFromEnv]).
func ParseSources(text string) ([]SourceOptions, error) {
	sources, err := parseSources(text)
	if err != nil {
		return nil, fault.Invalid("%w", err)
	}
	return sources, nil
}

func parseSources(text string) (sources []SourceOptions, _ error) {
	place, query, _ := strings.Cut(text, "?")
	settings, err := parseSettings(query)
	if err != nil {
		return nil, err
	}
	name, errName := topicurl.Take(settings, "name")
	security, prefix, errSecurity := topicurl.TakeSecurity(place, settings, sourceEnvPrefix)
	registryURL, errRegistry := topicurl.Take(settings, "registry")
	if err := cmp.Or(errName, errSecurity, errRegistry); err != nil {
		return nil, err
	}
	var registry *kafka.Registry
	if registryURL != "" {
		if registry, err = kafka.RegistryFromEnv(registryURL, prefix+"REGISTRY_"); err != nil {
			return nil, err
		}
	}
	cut := strings.LastIndex(place, "/") + 1
	for topic := range strings.SplitSeq(place[cut:], ",") {
		address, err := kafka.Parse(place[:cut] + topic)
		if err != nil {
			return nil, err
		}
		sources = append(sources, SourceOptions{cmp.Or(name, topic), address, security, settings, registry})
	}
	if name != "" && len(sources) > 1 {
		return nil, errors.New("the setting name is for one topic, and there are several")
	}
	_, err = sources[0].mapping()
	return sources, err
}

func parseSettings(query string) (url.Values, error) {
	settings, err := topicurl.Settings(query)
	if err != nil {
		return nil, err
	}
	return settings, addMappingFile(settings)
}

// ParseMapping reads the query of a source's URL, less the settings that say how to reach the topic.
func ParseMapping(query string) (url.Values, error) {
	settings, err := parseSettings(query)
	for _, name := range []string{"name", "env", "registry"} {
		delete(settings, name)
	}
	return settings, err
}

// addMappingFile adds the settings of the file that the query names, where the query has none.
func addMappingFile(settings url.Values) error {
	path, err := topicurl.Take(settings, "mapping")
	if path == "" {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("read the mapping: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(usertext.NewReader(file), maxMappingBytes+1))
	if err != nil {
		return fmt.Errorf("read the mapping: %w", err)
	} else if len(text) > maxMappingBytes {
		return fmt.Errorf("the mapping %s is past the limit of %d MiB", path, maxMappingBytes>>20)
	}
	var table map[string]any
	if err := toml.Unmarshal(text, &table); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			path = fmt.Sprintf("%s, line %d,", path, line)
		}
		return fmt.Errorf(`the mapping %s is not TOML, with lines such as entity = "{key}": %w`, path, err)
	}
	found := url.Values{}
	if err := flatten(found, "", table); err != nil {
		return fmt.Errorf("the mapping %s: %w", path, err)
	}
	maps.Copy(found, settings)
	maps.Copy(settings, found)
	return nil
}

func flatten(settings url.Values, name string, value any) (err error) {
	switch v := value.(type) {
	case string:
		settings.Add(name, v)
	case []any:
		settings[name] = nil // An empty list is refused, and not taken for an absent one.
		for _, item := range v {
			err = cmp.Or(err, flatten(settings, name, item))
		}
	case map[string]any:
		for _, member := range slices.Sorted(maps.Keys(v)) {
			err = cmp.Or(err, flatten(settings, strings.TrimPrefix(name+"."+member, "."), v[member]))
		}
	default:
		return fmt.Errorf("the setting %s is not a string: put it in quotes", name)
	}
	return err
}

func (o *SourceOptions) name() string { return cmp.Or(o.Name, o.Address.Topic) }

func (o *SourceOptions) mapping() (*source.Mapping, error) {
	if name := o.name(); !sourceName.MatchString(name) || strings.Trim(name, ".") == "" {
		return nil, errors.New("a source's name has at most 249 letters, digits, dots, dashes and underscores")
	}
	mapping, err := source.NewMapping(o.Mapping)
	if err != nil {
		return nil, fmt.Errorf("the source %s: %w", o.name(), err)
	}
	return mapping, nil
}
