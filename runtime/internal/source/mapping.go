package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/instant"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/users"
)

// The formats of a record's value.
const (
	formatAuto        = "auto"
	formatEnvelope    = "memrt"
	formatCloudEvents = "cloudevents"
	formatJSON        = "json"
	formatDebezium    = "debezium"
)

const (
	metadataPrefix = "metadata."
	// skipTombstones is the tombstone setting that passes over them.
	skipTombstones = "skip"
	anyName        = "*"
)

// Mapping says how a topic's records become events, and what they may claim.
type Mapping struct {
	// Tenants are those that the topic may write to. "*" stands for any.
	Tenants []string
	// Projects, Origins and Sources are as for any caller.
	Projects, Sources []string
	Origins           []event.Standing
	Start             Start

	format    string
	templates map[string]template
	// metadata is the sorted names of the settings that begin with "metadata.".
	metadata []string
	filters  []condition
	unit     time.Duration
	// integerKeys is the setting key_format.
	integerKeys bool
}

// Start is where a topic is first read from. Its zero value is the earliest record.
type Start struct {
	Latest bool
	Time   time.Time
}

var (
	templateSettings = []string{"type", "entity", "tenant", "id", "timestamp", "payload", "text", "tombstone", "tombstone_entity"}
	otherSettings    = []string{"format", "key_format", "filter", "timestamp_unit", "start", "tenants", "projects", "origins", "sources"}
	units            = map[string]time.Duration{"s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "ns": time.Nanosecond}
)

// IsSetting reports whether a name is that of a mapping's setting.
func IsSetting(name string) bool {
	return slices.Contains(templateSettings, name) || slices.Contains(otherSettings, name) ||
		strings.HasPrefix(name, metadataPrefix) && name != metadataPrefix
}

// Settings lists the names of a mapping's settings, for a message.
func Settings() string {
	return strings.Join(slices.Concat(templateSettings, otherSettings), ", ") + ", registry and metadata.NAME"
}

// NewMapping reads a mapping's settings. Only the lists take several values.
func NewMapping(settings map[string][]string) (*Mapping, error) {
	m := &Mapping{format: formatAuto, templates: map[string]template{}}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := m.set(name, settings[name]); err != nil {
			return nil, fmt.Errorf("the setting %.80s %w", name, err)
		}
	}
	if m.format == formatJSON && m.templates["type"] == nil {
		return nil, errors.New("bare JSON has no event type: add a setting such as type=order.placed or type={header.type}")
	}
	return m, m.resolveTenants()
}

func (m *Mapping) set(name string, values []string) error {
	switch {
	case !IsSetting(name):
		return fmt.Errorf("is unknown: the settings are %s", Settings())
	case len(values) == 0 || slices.Contains(values, ""):
		return errors.New("is empty")
	case name == "tenants":
		m.Tenants = values
	case name == "projects":
		m.Projects = values
	case name == "sources":
		m.Sources = values
	case name == "origins":
		return m.setOrigins(values)
	case name == "filter":
		return m.setFilters(values)
	case len(values) > 1:
		return fmt.Errorf("is given %d times: give it once", len(values))
	default:
		return m.setOne(name, values[0])
	}
	return nil
}

func (m *Mapping) setOrigins(values []string) error {
	for _, value := range values {
		origin := event.Standing(value)
		if origin != event.StandingUser && origin != event.StandingTool {
			return fmt.Errorf("takes user or tool, not %q: repeat it for both", value)
		}
		m.Origins = append(m.Origins, origin)
	}
	return nil
}

func (m *Mapping) setFilters(values []string) error {
	for _, value := range values {
		c, err := parseCondition(value)
		if err != nil {
			return fmt.Errorf("is %q, which %w", value, err)
		}
		m.filters = append(m.filters, c)
	}
	return nil
}

func (m *Mapping) setOne(name, value string) (err error) {
	switch name {
	case "format":
		if lower := strings.ToLower(value); lower == "avro" || strings.HasPrefix(lower, "proto") {
			return fmt.Errorf("is %s, which each record says for itself: leave it out, and %s", value, setRegistry)
		}
		m.format = value
		if !slices.Contains([]string{formatAuto, formatEnvelope, formatCloudEvents, formatJSON, formatDebezium}, value) {
			return fmt.Errorf("takes auto, memrt, cloudevents, json or debezium, not %q", value)
		}
	case "key_format":
		m.integerKeys = value == integerKeys
		if !m.integerKeys {
			return fmt.Errorf("takes only %s, not %q: text, JSON and a registry's framing need no setting", integerKeys, value)
		}
	case "timestamp_unit":
		m.unit = units[value]
		if m.unit == 0 {
			return fmt.Errorf("takes s, ms, us or ns, not %q", value)
		}
	case "start":
		m.Start.Latest = value == "latest"
		if !m.Start.Latest && value != "earliest" {
			if m.Start.Time, err = instant.Parse(value); err != nil {
				return fmt.Errorf("takes earliest, latest or an RFC 3339 time such as 2024-05-08T13:56:00Z, not %q", value)
			}
		}
	case metadataPrefix + placeMember:
		return errors.New("is where memrt says which record an event came from: choose another name")
	default:
		return m.setTemplate(name, value)
	}
	return nil
}

func (m *Mapping) setTemplate(name, value string) error {
	t, err := parseTemplate(value)
	if err != nil {
		return fmt.Errorf("is %q, which %w", value, err)
	}
	_, constant := t.constant()
	switch {
	case name == "payload" && (len(t) != 1 || t[0].root != "value"):
		return fmt.Errorf("takes {value} or {value.PATH} alone, not %q", value)
	case name == "id" && constant:
		return errors.New("is a constant, so every record would have the same id: leave it out, or take it from the record")
	case strings.HasPrefix(name, metadataPrefix):
		m.metadata = append(m.metadata, name)
	}
	m.templates[name] = t
	return nil
}

// resolveTenants keeps a topic to one tenant, unless the operator lists others.
func (m *Mapping) resolveTenants() error {
	tenant, constant := m.templates["tenant"].constant()
	switch {
	case !constant && m.Tenants == nil:
		return errors.New("the tenant comes from the record, so say which ones the topic may write to: add tenants=NAME for each, or tenants=*")
	case m.Tenants == nil:
		m.Tenants = []string{cmp.Or(tenant, event.DefaultTenant)}
	case tenant != "" && !m.Feeds(tenant):
		return fmt.Errorf("the tenant %q is not among the tenants", tenant)
	}
	for _, name := range m.Tenants {
		if err := event.CheckName("a tenant", name); err != nil {
			return err
		}
	}
	return nil
}

// Feeds reports whether the topic may write to a tenant.
func (m *Mapping) Feeds(tenant string) bool {
	return !users.IsSpace(tenant) && (slices.Contains(m.Tenants, tenant) || slices.Contains(m.Tenants, anyName))
}
