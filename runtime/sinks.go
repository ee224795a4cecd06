package runtime

import "github.com/memrt/memrt/runtime/internal/sinks"

// ParseSink reads kafka://BROKERS/TOPIC?plugin=P&table=T. It also takes "tenant", and
// "env" (the prefix for [kafka.SecurityFromEnv], by default MEMRT_SINK_).
func ParseSink(text string) (SinkOptions, error) { return sinks.ParseSink(text) }

// SinkOptions name a compacted topic, and the table that it is to hold.
type SinkOptions = sinks.SinkOptions
