package sinks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/topicurl"
	"github.com/memrt/memrt/runtime/internal/users"
	"github.com/memrt/memrt/runtime/kafka"
)

const defaultEnvPrefix = "MEMRT_SINK_"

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
	settings, err := topicurl.Settings(query)
	if err != nil {
		return o, err
	}
	var errs [5]error
	o.Security, _, errs[0] = topicurl.TakeSecurity(place, settings, defaultEnvPrefix)
	o.Address, errs[1] = kafka.Parse(place)
	o.Plugin, errs[2] = topicurl.Take(settings, "plugin")
	o.Table, errs[3] = topicurl.Take(settings, "table")
	o.Tenant, errs[4] = topicurl.Take(settings, "tenant")
	if err := cmp.Or(errs[:]...); err != nil || len(settings) == 0 {
		return o, err
	}
	return o, fmt.Errorf("a sink has no setting %.40q: it takes plugin, table, tenant and env", slices.Sorted(maps.Keys(settings))[0])
}

func (o *SinkOptions) check() error {
	if o.Plugin == "" || o.Table == "" {
		return fault.Invalid("the sink %s needs a plugin and a table, as in 'kafka://BROKERS/TOPIC?plugin=P&table=T' (a shell needs the quotes)", o.Address.Topic)
	}
	_, err := fault.Tenant(o.Tenant)
	return cmp.Or(err, users.CheckTenant(o.Tenant))
}
