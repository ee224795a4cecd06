package wire

import (
	"github.com/memrt/memrt/runtime/internal/sources"
)

// The operations for sources, which span tenants. None of them can name a broker.
var (
	Sources = declareBare((*sources.Service).Sources, Route{
		ID: "list-sources", Pattern: "GET /api/v1/sources", Summary: "List the topics that are followed, with each partition's lag",
		Needs: NeedStoreAdmin, Console: true,
	})
	SourceDeadLetters = declare((*sources.Service).SourceDeadLetters, Route{
		ID: "list-source-dead-letters", Pattern: "GET /api/v1/sources/{source}/dead-letters",
		Summary: "List the records that a source has not admitted",
		Needs:   NeedStoreAdmin, Console: true,
	}, sourceLetters)
	RetrySource = declare((*sources.Service).RetrySource, Route{
		ID: "retry-source", Pattern: "POST /api/v1/sources/{source}/dead-letters/retry",
		Summary: "Fetch refused records again, and admit those that now fit",
		Needs:   NeedStoreAdmin, Waits: true, Idempotent: true,
	}, func(r *sources.SourceRequest) Layout {
		layout := sourceLetters(r)
		layout.Query = append(layout.Query, Param{"force", &r.Force, "Admit a record though its entity has a later event."})
		return layout
	})
	RereadSource = declare((*sources.Service).RereadSource, Route{
		ID: "reread-source", Pattern: "POST /api/v1/sources/{source}/reread",
		Summary: "Read a source's topic again, and replace the events that its mapping now makes differently",
		Needs:   NeedStoreAdmin,
	}, func(r *sources.RereadRequest) Layout {
		return Layout{
			Path:  []Param{{"source", &r.Source, "The source's name."}},
			Query: []Param{{"with", &r.With, "Another source to read again with it. It may be repeated."}},
		}
	})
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
