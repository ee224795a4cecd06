package wire

import (
	"net/http"

	"github.com/memrt/memrt/runtime"
)

// SourceList lists the sources that a daemon follows.
type SourceList struct {
	Sources []runtime.SourceStatus `json:"sources"`
}

// The routes for sources, which span tenants. None of them can name a broker.
var (
	Sources = Route[None, SourceList]{
		ID: "list-sources", Method: http.MethodGet, Path: "/api/v1/sources", Needs: NeedStoreAdmin,
		Summary: "List the topics that are followed, with each partition's lag",
	}
	SourceDeadLetters = Route[runtime.SourceRequest, runtime.SourceDeadLetters]{
		ID: "list-source-dead-letters", Method: http.MethodGet, Path: "/api/v1/sources/{source}/dead-letters", Needs: NeedStoreAdmin,
		Summary: "List the records that a source has not admitted", Layout: sourceLetters,
	}
	RetrySource = Route[runtime.SourceRequest, runtime.SourceRetried]{
		ID: "retry-source", Method: http.MethodPost, Path: "/api/v1/sources/{source}/dead-letters/retry", Needs: NeedStoreAdmin,
		Summary: "Fetch refused records again, and admit those that now fit", Layout: sourceLetters, Waits: true,
	}
	DismissSource = Route[runtime.SourceRequest, runtime.SourceDeadLetters]{
		ID: "dismiss-source", Method: http.MethodPost, Path: "/api/v1/sources/{source}/dead-letters/dismiss", Needs: NeedStoreAdmin,
		Summary: "Give a source's dead letters up for good", Layout: sourceLetters,
	}
)

func sourceLetters(r *runtime.SourceRequest) Layout {
	return Layout{
		Path:  []Param{{"source", &r.Source, "The source's name."}},
		Query: []Param{{"record", &r.Record, "PARTITION:OFFSET, for the dead letter that covers that record. By default, all."}},
	}
}
