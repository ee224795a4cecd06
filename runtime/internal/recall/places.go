package recall

import (
	"context"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/rank"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/sdk/abi"
)

// places asks where events stand, with up to reach neighbours on
// each side, and fills in their places. Only messages and the events of a session
// have a thread: other events that share an entity have no more to do with the
// one before than with any other.
func (s *Service) places(ctx context.Context, allow *reads.Allowed, offsets []uint64, reach int, placeOf func(offset uint64) *rank.Place) (reads.Answer, error) {
	var r neighborsResult
	if len(offsets) == 0 {
		return reads.Answer{Status: health.OK}, nil
	}
	answer, err := s.Reads.Consult(ctx, abi.RoleScope, allow.Point, "neighbors", map[string]any{"offsets": offsets, "window": reach}, nil, &r)
	if err != nil || answer.Status == health.Unavailable {
		return answer, err
	}
	if min(len(r.Timestamps), len(r.Threads), len(r.Speakers), len(r.Sessions), len(r.Before), len(r.After)) < len(offsets) {
		return reads.Answer{Status: health.Unavailable, Reason: s.Reads.Holder(abi.RoleScope, allow.Point) + " neighbors did not answer for every offset"}, nil
	}
	for i, offset := range offsets {
		place := rank.Place{Timestamp: time.UnixMilli(r.Timestamps[i]), Speaker: r.Speakers[i]}
		if r.Speakers[i] != 0 || r.Sessions[i] != 0 {
			place.Thread, place.Before, place.After = r.Threads[i], keepAllowed(allow, r.Before[i]), keepAllowed(allow, r.After[i])
		}
		*placeOf(offset) = place
	}
	return answer, nil
}

func keepAllowed(a *reads.Allowed, offsets []uint64) []uint64 {
	return slices.DeleteFunc(offsets, func(offset uint64) bool { return !a.Offsets.Contains(offset) })
}
