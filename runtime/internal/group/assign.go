package group

import (
	"cmp"
	"slices"
)

// bid is a claim with a flag for each partition.
type bid struct {
	warm, owned, share, held []bool
}

func flags(listed []int, partitions int) []bool {
	set := make([]bool, partitions)
	for _, partition := range listed {
		if partition >= 0 && partition < partitions {
			set[partition] = true
		}
	}
	return set
}

// assign makes a plan. Each member gets an even share, which changes as little
// as it can. A partition never moves from a warm member to a cold one: the cold
// one becomes its heir, and joins again once it is warm.
func assign(claims []Claim, partitions int) *Plan {
	plan := &Plan{Format: format, Duties: make([]Duty, partitions)}
	members, standbys := make([]bid, len(claims)), 0
	for i, c := range claims {
		members[i] = bid{flags(c.Warm, partitions), flags(c.Owned, partitions), flags(c.Share, partitions), flags(c.Held, partitions)}
		plan.Addresses, standbys = append(plan.Addresses, c.Address), max(standbys, c.Standbys)
	}
	owned := make([]int, len(members))
	for partition, meant := range shares(members, partitions) {
		duty := Duty{Owner: meant, Heir: Nobody}
		caretaker := best(len(members), func(m int) bool { return members[m].warm[partition] },
			func(m int) int { return unless(members[m].owned[partition]) }, func(m int) int { return owned[m] })
		if !members[meant].warm[partition] && caretaker != Nobody {
			duty = Duty{Owner: caretaker, Heir: meant}
		}
		plan.Duties[partition] = duty
		owned[duty.Owner]++
	}
	addStandbys(plan, members, min(standbys, len(members)-1))
	return plan
}

// shares returns the member that is meant to own each partition.
func shares(members []bid, partitions int) []int {
	meant := slices.Repeat([]int{Nobody}, partitions)
	load := make([]int, len(members))
	// Every member gets the least, and so many get one more.
	least, extra := partitions/len(members), partitions%len(members)
	reclaim(members, least)
	for _, entitled := range []func(m bid, partition int) bool{
		func(m bid, partition int) bool { return m.share[partition] },
		func(m bid, partition int) bool { return m.warm[partition] },
		func(m bid, partition int) bool { return m.held[partition] },
		func(bid, int) bool { return true },
	} {
		for partition := range meant {
			if meant[partition] != Nobody {
				continue
			}
			m := best(len(members), func(m int) bool {
				return entitled(members[m], partition) && (load[m] < least || load[m] == least && extra > 0)
			}, func(m int) int { return load[m] })
			if m == Nobody {
				continue
			}
			if load[m] == least {
				extra--
			}
			meant[partition] = m
			load[m]++
		}
	}
	return meant
}

// reclaim has a member with too large a share give up first the partitions that a
// member with too small a one is warm for, as after a restart.
func reclaim(members []bid, least int) {
	size := make([]int, len(members))
	for m := range members {
		for _, shared := range members[m].share {
			size[m] += 1 - unless(shared)
		}
	}
	for partition := range members[0].share {
		from := best(len(members), func(m int) bool { return members[m].share[partition] && size[m] > least })
		to := best(len(members), func(m int) bool { return members[m].warm[partition] && size[m] < least })
		if from != Nobody && to != Nobody {
			members[from].share[partition], members[to].share[partition] = false, true
			size[from], size[to] = size[from]-1, size[to]+1
		}
	}
}

// addStandbys spreads the standbys of each owner's partitions over the other
// members, so that its death loads them evenly. Within that, a member keeps what
// it holds. An heir is always a standby, if need be on top of the number wanted.
func addStandbys(plan *Plan, members []bid, wanted int) {
	n := len(members)
	owned, load, backs := make([]int, n), make([]int, n), make([]int, n*n)
	for _, duty := range plan.Duties {
		owned[duty.Owner]++
	}
	for _, keepers := range []bool{true, false} {
		for partition := range plan.Duties {
			duty := &plan.Duties[partition]
			for len(duty.Standbys) < wanted {
				fair := (owned[duty.Owner]*wanted + n - 2) / (n - 1)
				m := best(n, func(m int) bool {
					keeps := (members[m].held[partition] || members[m].warm[partition]) && backs[duty.Owner*n+m] < fair
					return m != duty.Owner && !slices.Contains(duty.Standbys, m) && (keeps || !keepers)
				},
					func(m int) int { return unless(members[m].warm[partition] || !keepers) },
					func(m int) int { return unless(m == duty.Heir) },
					func(m int) int { return backs[duty.Owner*n+m] },
					func(m int) int { return load[m] })
				if m == Nobody {
					break
				}
				duty.Standbys = append(duty.Standbys, m)
				backs[duty.Owner*n+m]++
				load[m]++
			}
		}
	}
	for partition := range plan.Duties {
		if duty := &plan.Duties[partition]; duty.Heir != Nobody && !slices.Contains(duty.Standbys, duty.Heir) {
			duty.Standbys = append(duty.Standbys, duty.Heir)
		}
	}
}

// best returns the eligible member with the lowest costs, compared in turn, or Nobody.
func best(members int, eligible func(int) bool, costs ...func(int) int) int {
	chosen := Nobody
	for m := range members {
		if !eligible(m) {
			continue
		}
		order := 0
		for _, cost := range costs {
			if chosen != Nobody {
				order = cmp.Or(order, cmp.Compare(cost(m), cost(chosen)))
			}
		}
		if chosen == Nobody || order < 0 {
			chosen = m
		}
	}
	return chosen
}

// unless is the cost of lacking something.
func unless(has bool) int {
	if has {
		return 0
	}
	return 1
}
