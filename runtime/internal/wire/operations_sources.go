package wire

import (
	"github.com/memrt/memrt/runtime/internal/sources"
)

// The operations for sources, which span tenants. None of them can name a broker.
var (
	Sources = declareBare((*sources.Service).Sources, Route{
		ID: "list-sources", Pattern: "GET /api/v1/sources", Summary: "List the topics that are followed, with each partition's lag",
		Needs: NeedStoreAdmin,
	})
	SourceDeadLetters = declare((*sources.Service).SourceDeadLetters, Route{
		ID: "list-source-dead-letters", Pattern: "GET /api/v1/sources/{source}/dead-letters",
		Summary: "List the records that a source has not admitted",
		Needs:   NeedStoreAdmin,
	}, sourceLetters)
	RetrySource = declare((*sources.Service).RetrySource, Route{
		ID: "retry-source", Pattern: "POST /api/v1/sources/{source}/dead-letters/retry",
		Summary: "Fetch refused records again, and admit those that now fit",
		Needs:   NeedStoreAdmin, Waits: true, Idempotent: true,
	}, sourceLetters)
	DismissSource = declare((*sources.Service).DismissSource, Route{
		ID: "dismiss-source", Pattern: "POST /api/v1/sources/{source}/dead-letters/dismiss",
		Summary: "Give a source's dead letters up for good",
		Needs:   NeedStoreAdmin,
	}, sourceLetters)
)

func sourceLetters(r *sources.SourceRequest) Layout {
	return Layout{
		Path:  []Param{{"source", &r.Source, "The source's name."}},
		Query: []Param{{"record", &r.Record, "PARTITION:OFFSET, for the dead letter that covers that record. By default, all."}},
	}
}
