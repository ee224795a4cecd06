package group

import "slices"

// format is the version of a claim and of a plan. Daemons of two releases meet
// in a rolling upgrade, so a release may add fields and must keep these.
const format = 1

// Nobody stands in a [Duty] for no member.
const Nobody = -1

// Claim is what a member tells the group's leader about itself.
type Claim struct {
	Format int `json:"format"`
	// Address is the member's URL, or empty if it takes no requests from others.
	Address string `json:"address,omitempty"`
	// Standbys is how many it wants for each partition. The largest wish holds.
	Standbys int `json:"standbys"`
	// Warm lists the partitions that it could serve without a rebuild.
	Warm []int `json:"warm,omitempty"`
	// Owned lists what it owns, Share what it is meant to own, and Held those
	// and what it stands by for, all by the last plan.
	Owned []int `json:"owned,omitempty"`
	Share []int `json:"share,omitempty"`
	Held  []int `json:"held,omitempty"`
}

// Plan says who does what. Every member has the same one, but for Self.
type Plan struct {
	Format int `json:"format"`
	// Addresses has an entry for each member. A member is an index into it.
	Addresses []string `json:"addresses"`
	// Duties has an entry for each partition.
	Duties []Duty `json:"duties"`
	Self   int    `json:"self"`

	Generation int `json:"-"`
}

// Duty says which members keep one partition warm.
type Duty struct {
	Owner    int   `json:"owner"`
	Standbys []int `json:"standbys,omitempty"`
	// Heir is the standby that is to own the partition once it is warm, or Nobody.
	Heir int `json:"heir"`
}

// Owns reports whether this member owns a partition. A nil plan gives it nothing.
func (p *Plan) Owns(partition int) bool { return p != nil && p.Duties[partition].Owner == p.Self }

// Holds reports whether this member owns a partition or stands by for it.
func (p *Plan) Holds(partition int) bool {
	return p.Owns(partition) || p != nil && slices.Contains(p.Duties[partition].Standbys, p.Self)
}

// Inherits reports whether this member is a partition's heir.
func (p *Plan) Inherits(partition int) bool { return p != nil && p.Duties[partition].Heir == p.Self }

// remember adds to a claim what the plan gave this member.
func (p *Plan) remember(c *Claim) {
	if p == nil {
		return
	}
	for partition, duty := range p.Duties {
		if p.Owns(partition) {
			c.Owned = append(c.Owned, partition)
		}
		if p.Inherits(partition) || p.Owns(partition) && duty.Heir == Nobody {
			c.Share = append(c.Share, partition)
		}
		if p.Holds(partition) {
			c.Held = append(c.Held, partition)
		}
	}
}

// fits reports whether a plan from another daemon is one for so many partitions.
func (p *Plan) fits(partitions int) bool {
	stranger := func(member int) bool { return member < 0 || member >= len(p.Addresses) }
	return p.Format == format && len(p.Duties) == partitions && !stranger(p.Self) && !slices.ContainsFunc(p.Duties, func(d Duty) bool {
		return stranger(d.Owner) || slices.ContainsFunc(d.Standbys, stranger) || d.Heir != Nobody && stranger(d.Heir)
	})
}
