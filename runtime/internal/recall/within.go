package recall

import (
	"time"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/metadata"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// checkWithin refuses a malformed period, zone or filter.
func checkWithin(since, until time.Time, timeZone string, filters metadata.Filters) error {
	if !until.IsZero() && since.After(until) {
		return fault.Invalid("since is later than until, so nothing could fit")
	}
	zone, err := timeline.Zone(timeZone)
	if err == nil {
		_, err = metadata.Parse(filters, zone)
	}
	return err
}

// zoneOf returns the zone of a request that has been checked.
func zoneOf(name string) *time.Location {
	zone, _ := timeline.Zone(name)
	return zone
}

func (r *ContextRequest) filter(ownOnly bool) reads.Filter {
	return reads.Filter{
		Project: r.Project, OrNoProject: r.OrNoProject, OwnOnly: ownOnly,
		Since: r.Since, Until: r.Until, Metadata: r.Filters, TimeZone: r.TimeZone,
	}
}
