package runtime

import (
	"context"

	"github.com/memrt/memrt/runtime/internal/sources"
)

// ParseSources reads kafka://BROKERS/TOPIC[,TOPIC...][?SETTING=VALUE&...], and
// returns a source for each topic. Beside a mapping's settings it takes "name",
// "mapping" (a TOML file of further settings), "registry" (a schema registry's URL)
// and "env" (the prefix for [kafka.SecurityFromEnv], by default MEMRT_SOURCE_, which
// with REGISTRY_ after it is also that for [kafka.RegistryFromEnv]).
func ParseSources(text string) ([]SourceOptions, error) { return sources.ParseSources(text) }

// SampleSource is the dry run of a mapping. It needs no store and writes nothing,
// so it cannot see a conflict with what a store holds. The records come by
// partition and offset, and end early if they pass 128 MiB.
func SampleSource(ctx context.Context, request SampleRequest) ([]SampledRecord, error) {
	return sources.SampleSource(ctx, request)
}

// SourceOptions name a topic whose records are admitted into the log.
type SourceOptions = sources.SourceOptions

// SampleRequest asks what some of a topic's records would become.
type SampleRequest = sources.SampleRequest

// SampledRecord is what became of one record: an event, a refusal, or neither
// for a tombstone that the mapping skips.
type SampledRecord = sources.SampledRecord
