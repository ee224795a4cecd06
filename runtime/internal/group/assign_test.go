package group

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// fleet is a group whose members warm up when they are told to.
type fleet struct {
	partitions, standbys int
	claims               []Claim
	plan                 *Plan
}

func (f *fleet) rebalance(t *testing.T) {
	t.Helper()
	f.plan = assign(f.claims, f.partitions)
	if !f.plan.fits(f.partitions) {
		t.Fatalf("the plan is malformed: %+v", f.plan)
	}
	for partition, duty := range f.plan.Duties {
		warm := func(c Claim) bool { return slices.Contains(c.Warm, partition) }
		if slices.ContainsFunc(f.claims, warm) && !warm(f.claims[duty.Owner]) {
			t.Fatalf("partition %d went to a cold member, though another is warm", partition)
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(duty.Standbys), duty.Owner))))
		if len(distinct) != 1+len(duty.Standbys) || len(duty.Standbys) < min(f.standbys, len(f.claims)-1) {
			t.Fatalf("partition %d has the duty %+v among %d members", partition, duty, len(f.claims))
		}
	}
	for m, old := range f.claims {
		c := Claim{Address: old.Address, Standbys: f.standbys}
		f.plan.Self = m
		f.plan.remember(&c)
		c.Warm = slices.DeleteFunc(old.Warm, func(partition int) bool { return !slices.Contains(c.Held, partition) })
		f.claims[m] = c
	}
}

// settle lets every member warm up, and the heirs join again.
func (f *fleet) settle(t *testing.T) {
	t.Helper()
	for range 2 {
		f.rebalance(t)
		for m := range f.claims {
			f.claims[m].Warm = slices.Clone(f.claims[m].Held)
		}
	}
}

func (f *fleet) owners() (addresses []string) {
	for _, duty := range f.plan.Duties {
		addresses = append(addresses, f.plan.Addresses[duty.Owner])
	}
	return addresses
}

func TestSharesAreEvenAndMoveNoMoreThanTheyMust(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			f := &fleet{partitions: 1 + random.IntN(40), standbys: random.IntN(3), claims: []Claim{{Address: "first"}}}
			f.claims[0].Standbys = f.standbys
			f.settle(t)
			for step := range 12 {
				before, changed := f.owners(), fmt.Sprint(step)
				if m := random.IntN(len(f.claims)); len(f.claims) > 1 && random.IntN(3) == 0 {
					changed = f.claims[m].Address
					f.claims = slices.Delete(f.claims, m, m+1)
				} else {
					f.claims = slices.Insert(f.claims, m, Claim{Address: changed, Standbys: f.standbys})
				}
				f.settle(t)
				for partition, owner := range f.owners() {
					if was := before[partition]; owner != was && owner != changed && was != changed {
						t.Fatalf("partition %d moved from %s to %s when %s came or went", partition, was, owner, changed)
					}
				}
				for _, c := range f.claims {
					if least := f.partitions / len(f.claims); len(c.Owned) < least || len(c.Owned) > least+1 {
						t.Fatalf("%s owns %d of %d partitions among %d members", c.Address, len(c.Owned), f.partitions, len(f.claims))
					}
				}
			}
		})
	}
}

func TestTheDeadMembersStandbysShareItsPartitions(t *testing.T) {
	f := &fleet{partitions: 12, standbys: 1}
	for _, address := range []string{"a", "b", "c"} {
		f.claims = append(f.claims, Claim{Address: address, Standbys: 1})
		f.settle(t)
	}
	f.claims = f.claims[1:]
	f.rebalance(t)
	if b, c := len(f.claims[0].Owned), len(f.claims[1].Owned); b != 6 || c != 6 {
		t.Errorf("the survivors own %d and %d partitions", b, c)
	}
}

func TestMembersThatRestartGetWhatTheirDirectoriesHold(t *testing.T) {
	f := &fleet{partitions: 4, claims: []Claim{{Address: "a", Warm: []int{1, 2, 99}}, {Address: "b", Warm: []int{0, 3, -1}}}}
	f.rebalance(t)
	if got := f.owners(); !slices.Equal(got, []string{"b", "a", "a", "b"}) {
		t.Errorf("the owners are %v", got)
	}
}

func TestAMemberThatReturnsLateGetsWhatItsDirectoryHolds(t *testing.T) {
	f := &fleet{partitions: 4, claims: []Claim{{Address: "a"}}}
	f.settle(t)
	f.claims = append(f.claims, Claim{Address: "b", Warm: []int{0, 2}})
	f.rebalance(t)
	if got := f.owners(); !slices.Equal(got, []string{"b", "a", "b", "a"}) {
		t.Errorf("the owners are %v", got)
	}
}
