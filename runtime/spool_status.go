package runtime

import (
	"context"
	"time"

	"github.com/memrt/memrt/runtime/capture/spool"
)

const maxRejectionsShown = 5

// HookStatus is the state of the spool, and what has gone wrong in hooks.
type HookStatus struct {
	// Last is when a hook last captured anything.
	Last time.Time `json:"last,omitzero"`
	// Spooled counts the observations that wait to be admitted, of every tenant.
	Spooled int `json:"spooled"`
	// Rejected counts those that never can be, and Rejections describes the newest.
	Rejected   int         `json:"rejected"`
	Rejections []Rejection `json:"rejections,omitempty"`
	// Faults are those of the last week, newest first.
	Faults []spool.Fault `json:"faults,omitempty"`
	// Reason says why the spool cannot be read.
	Reason string `json:"reason,omitempty"`
}

// Rejection is an observation that is kept in the spool because it was refused.
type Rejection struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// hookStatus returns nil if no hook has anything to report.
func (s *Store) hookStatus(ctx context.Context, tenant string) (*HookStatus, error) {
	if s.spool.asks == nil {
		return nil, nil
	}
	caller := callerOf(ctx)
	return describeSpool(s.spool.Spool, func(entry *spool.Entry) bool {
		// One that names no tenant that can exist is shown to all, or none would see it.
		_, err := tenantName(entry.Tenant)
		return caller.seesSpooled(entry) && (entry.Unreadable || err != nil || spooledFor(entry, tenant))
	}), nil
}

// SpoolStatus describes a spool for every tenant, with no need of its store. It
// returns nil if no hook has used it.
func SpoolStatus(of spool.Spool) *HookStatus {
	return describeSpool(of, func(*spool.Entry) bool { return true })
}

func describeSpool(of spool.Spool, shown func(*spool.Entry) bool) *HookStatus {
	status := HookStatus{Last: of.Touched().UTC()}
	note := func(err error) bool {
		if err != nil && status.Reason == "" {
			status.Reason = "the spool cannot be read: " + err.Error()
		}
		return err == nil
	}
	var err error
	status.Spooled, err = of.Waiting()
	note(err)
	status.Faults, err = of.Faults()
	note(err)
	for entry, err := range of.Rejected() {
		if note(err) && shown(&entry) {
			status.Rejected++
			status.Rejections = append(status.Rejections, Rejection{entry.Path, entry.Reason})
		}
	}
	status.Rejections = status.Rejections[max(0, len(status.Rejections)-maxRejectionsShown):]
	if status.Last.IsZero() && status.Reason == "" && len(status.Faults) == 0 {
		return nil
	}
	return &status
}
