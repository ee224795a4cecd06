package spool

import "github.com/memrt/memrt/runtime/capture"

const maxRejectionsShown = 5

// Status describes the spool, with all its rejections. It returns nil if no hook has used it.
func (s Spool) Status() *capture.HookStatus { return s.StatusOf(func(*Entry) bool { return true }) }

// StatusOf is [Spool.Status] with only some of the rejections.
func (s Spool) StatusOf(shown func(*Entry) bool) *capture.HookStatus {
	status := capture.HookStatus{Last: s.Touched().UTC()}
	note := func(err error) bool {
		if err != nil && status.Reason == "" {
			status.Reason = "the spool cannot be read: " + err.Error()
		}
		return err == nil
	}
	var err error
	status.Spooled, err = s.Waiting()
	note(err)
	faults, err := s.faults()
	note(err)
	for _, fault := range faults {
		status.Faults = append(status.Faults, fault.Fault)
	}
	for entry, err := range s.Rejected() {
		if note(err) && shown(&entry) {
			status.Rejected++
			status.Rejections = append(status.Rejections, capture.Rejection{File: entry.Path, Reason: entry.Reason})
		}
	}
	status.Rejections = status.Rejections[max(0, len(status.Rejections)-maxRejectionsShown):]
	if status.Last.IsZero() && status.Reason == "" && len(status.Faults) == 0 {
		return nil
	}
	return &status
}
