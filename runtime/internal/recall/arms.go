package recall

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/sdk/abi"
)

// chooseArms returns the arms that a request asks for, by plugin.
func chooseArms(offered *setup.Assignment, request *RecallRequest) (map[string]bind.Arm, error) {
	asked, textless := request.Arms, strings.TrimSpace(request.Query) == ""
	if len(asked) == 0 && !textless {
		return offered.Arms, nil
	} else if len(asked) == 0 {
		asked = []string{abi.RoleMeaning.Holder(), abi.RoleLinks.Holder()}
	}
	chosen := map[string]bind.Arm{}
	for _, name := range asked {
		name = offered.Resolve(name)
		arm, known := offered.Arms[name]
		if !known {
			return nil, fault.Invalid("there is no arm %.80q: the arms are %s", name, strings.Join(slices.Sorted(maps.Keys(offered.Arms)), ", "))
		}
		if textless && arm.Role != abi.RoleMeaning && arm.Role != abi.RoleLinks {
			return nil, fault.Invalid("the arm %s needs a query, not only a vector", name)
		}
		chosen[name] = arm
	}
	return chosen, nil
}

// widen finds what the plugins' own arms may rank.
func (q *Search) widen(ctx context.Context) error {
	for name, arm := range q.Chosen {
		p := q.Setup.Current().Plugins[name]
		if arm.Role != "" || p == nil {
			continue
		}
		within := q.Filter()
		within.NodeType = q.Request.NodeType
		allowed, err := q.Reads.AllowFor(ctx, p.Plugin, q.Allowed, within)
		if err != nil {
			return err
		}
		if q.widened == nil {
			q.widened = map[string]*reads.Allowed{}
		}
		q.widened[name] = &allowed
	}
	return nil
}

func (q *Search) allowedTo(arm string) *reads.Allowed { return cmp.Or(q.widened[arm], &q.Allowed) }

// MayRank reports whether any arm was let to rank an event.
func (q *Search) MayRank(offset uint64) bool {
	for _, allowed := range q.widened {
		if allowed.Offsets.Contains(offset) {
			return true
		}
	}
	return q.Allowed.Offsets.Contains(offset)
}
