package cluster

import (
	"fmt"

	"github.com/memrt/memrt/runtime/internal/fault"
)

// ClusterStatus says which daemon has which partitions, as one daemon sees it.
type ClusterStatus struct {
	Group string `json:"group"`
	// Generation counts the group's rebalances. It is 0 until the daemon has joined.
	Generation int `json:"generation"`
	// Reason says why the daemon is out of touch with its group.
	Reason  string   `json:"reason,omitempty"`
	Daemons []Daemon `json:"daemons"`
	// Warming lists the partitions on which this daemon is still catching up.
	Warming []int `json:"warming,omitempty"`
}

// Daemon is one member of a group.
type Daemon struct {
	// Address is its advertised URL, or empty if it takes no requests from others.
	Address string `json:"address,omitempty"`
	// Self marks the daemon that answered.
	Self bool `json:"self,omitempty"`
	// Owns and Standby list partitions.
	Owns    []int `json:"owns"`
	Standby []int `json:"standby"`
}

// Status describes the store's group. It returns nil for a store that runs alone.
func (c *Member) Status() *ClusterStatus {
	if c.member == nil {
		return nil
	}
	status := &ClusterStatus{Group: c.options.Group, Daemons: []Daemon{}}
	plan := c.plan.Load()
	switch trouble := c.member.Trouble(); {
	case c.leaving.Load():
		status.Reason = "the daemon has left its group, and is stopping"
	case trouble != nil:
		status.Reason = fmt.Sprintf("the daemon is out of touch with the group %s: %v", status.Group, trouble)
	case plan == nil:
		status.Reason = fmt.Sprintf("the daemon has not joined the group %s yet", status.Group)
	}
	if plan == nil {
		return status
	}
	status.Generation = plan.Generation
	for member, address := range plan.Addresses {
		status.Daemons = append(status.Daemons, Daemon{Address: address, Self: member == plan.Self, Owns: []int{}, Standby: []int{}})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for partition, duty := range plan.Duties {
		status.Daemons[duty.Owner].Owns = append(status.Daemons[duty.Owner].Owns, partition)
		for _, member := range duty.Standbys {
			status.Daemons[member].Standby = append(status.Daemons[member].Standby, partition)
		}
		if h := c.held[partition]; plan.Holds(partition) && (h == nil || !h.warm) {
			status.Warming = append(status.Warming, partition)
		}
	}
	return status
}

// Ready returns nil if the store should be sent requests, or else an error that
// says why not. A daemon in a group is ready from when it has first caught up on
// what it owns until it leaves. An outage of the brokers does not change that,
// since it would take every daemon out at once, and stale answers with them.
func (c *Member) Ready() error {
	switch failure := c.Setup.Failure(); {
	case c.Background.Closing.Err() != nil:
		return fault.ErrClosed
	case failure != nil:
		return fault.Unavailable("%w", failure)
	case c.member == nil:
		return nil
	case c.leaving.Load() || c.plan.Load() == nil:
		return fault.Unavailable("%s", c.Status().Reason)
	case !c.ready.Load():
		return fault.Unavailable("the daemon is catching up on the partitions %v", c.Status().Warming)
	}
	return nil
}
