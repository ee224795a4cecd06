package sinks

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/kafka"
)

// defaultEnvPrefix differs from the log's, whose password must not reach other brokers unasked.
const defaultEnvPrefix = "MEMRT_SINK_"

var envPrefix = regexp.MustCompile(`^[A-Z][A-Z0-9_]*_$`)

// SinkOptions name a compacted topic, and the table that it is to hold.
type SinkOptions struct {
	Address  kafka.Address
	Security kafka.Security
	// An empty Tenant is the default one.
	Tenant, Plugin, Table string
}

// ParseSink reads kafka://BROKERS/TOPIC?plugin=P&table=T.
func ParseSink(text string) (SinkOptions, error) {
	options, err := parseSink(text)
	if err != nil {
		return SinkOptions{}, fault.Invalid("%w", err)
	}
	return options, options.check()
}

func parseSink(text string) (o SinkOptions, _ error) {
	place, query, _ := strings.Cut(text, "?")
	// A plus is far more often in a tenant's name than it is a space.
	settings, err := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	if err != nil {
		return o, errors.New("the settings after ? are not NAME=VALUE&NAME=VALUE: write %25 for a percent sign, and %3B for a semicolon")
	}
	var prefix string
	known := map[string]*string{"plugin": &o.Plugin, "table": &o.Table, "tenant": &o.Tenant, "env": &prefix}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		switch values := settings[name]; {
		case known[name] == nil:
			return o, fmt.Errorf("a sink has no setting %.40q: it takes plugin, table, tenant and env", name)
		case len(values) != 1 || values[0] == "":
			return o, fmt.Errorf("the setting %s takes one value", name)
		}
		*known[name] = settings.Get(name)
	}
	prefix = cmp.Or(prefix, defaultEnvPrefix)
	if !envPrefix.MatchString(prefix) {
		return o, errors.New("the setting env takes the prefix of some variables, such as MEMRT_KAFKA_")
	}
	if strings.Contains(place, "@") {
		return o, fmt.Errorf("a sink's address takes no credentials: set %sSASL, %[1]sUSERNAME and %[1]sPASSWORD instead", prefix)
	}
	if o.Address, err = kafka.Parse(place); err != nil {
		return o, err
	}
	o.Security, err = kafka.SecurityFromEnv(prefix)
	return o, err
}

func (o *SinkOptions) check() error {
	if o.Plugin == "" || o.Table == "" {
		return fault.Invalid("the sink %s needs a plugin and a table, as in 'kafka://BROKERS/TOPIC?plugin=P&table=T' (a shell needs the quotes)", o.Address.Topic)
	}
	_, err := fault.Tenant(o.Tenant)
	return err
}
