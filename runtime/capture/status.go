package capture

import "time"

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
	Faults []Fault `json:"faults,omitempty"`
	// Reason says why the spool cannot be read.
	Reason string `json:"reason,omitempty"`
}

// Rejection is an observation that is kept in the spool because it was refused.
type Rejection struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Fault counts one way in which hooks have gone wrong. It holds no content.
type Fault struct {
	Kind string `json:"kind"`
	// Detail is the name of an event or a field, or the system's word for an error.
	Detail string    `json:"detail,omitempty"`
	Count  int       `json:"count"`
	Last   time.Time `json:"last"`
}
