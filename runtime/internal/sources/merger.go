package sources

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Sources are polled at once while they have records, and then ever less often.
	sourcePollBusy, sourcePollIdle = 20 * time.Millisecond, time.Second
	// A failing source sits out for five times as long as it held the others up, within these bounds.
	minSitOut, maxSitOut = 2 * time.Second, 30 * time.Second
)

// merger follows the sources that share a tenant, and admits their records in order of
// time. It works in rounds: it asks where the partitions end, and reads up to there.
type merger struct {
	service   *Service
	followers []*sourceFollower
	// syncing counts the calls of Sync, for which any daemon follows, and askedAt is the start of the last.
	syncing atomic.Int32
	askedAt atomic.Pointer[time.Time]
	wake    chan struct{}
	// owned is whether the last round was this daemon's to run.
	owned bool
	// sitOutUntil is when the sources that are passed over are next asked. They are
	// asked together, so that those which failed together come back in order.
	sitOutUntil time.Time
	// newest has, for each tenant, a time that none of its records is after.
	newest map[string]time.Time
}

// newMergers puts sources together that share a tenant, or are linked by one that does.
func (s *Service) newMergers(followers []*sourceFollower) (mergers []*merger) {
	for _, f := range followers {
		joined := &merger{service: s, wake: make(chan struct{}, 1), newest: map[string]time.Time{}}
		joined.askedAt.Store(new(time.Time))
		var kept []*merger
		for _, m := range mergers {
			if slices.ContainsFunc(m.followers, f.sharesTenant) {
				joined.followers = append(joined.followers, m.followers...)
			} else {
				kept = append(kept, m)
			}
		}
		joined.followers = append(joined.followers, f)
		mergers = slices.Concat(kept, []*merger{joined})
	}
	return mergers
}

func (f *sourceFollower) sharesTenant(other *sourceFollower) bool {
	return slices.ContainsFunc(f.mapping.Tenants, other.mapping.Feeds) || slices.ContainsFunc(other.mapping.Tenants, f.mapping.Feeds)
}

// duty names the work for the daemons' plan. It is a tenant, so that the daemon
// which folds the events admits them too, whatever the order of its flags.
func (m *merger) duty() string {
	var tenants []string
	for _, f := range m.followers {
		tenants = append(tenants, f.mapping.Tenants...)
	}
	return slices.Min(tenants)
}

func (m *merger) run(ctx context.Context) {
	for pause := sourcePollBusy; ctx.Err() == nil; {
		if (!m.service.Background.Lazy || m.syncing.Load() > 0) && m.round(ctx) {
			pause = sourcePollBusy
			continue
		}
		select {
		case <-ctx.Done():
		case <-m.wake:
			pause = sourcePollBusy
		case <-time.After(pause):
			pause = min(2*pause, sourcePollIdle)
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	for _, f := range m.followers {
		f.close(last)
	}
}

func (m *merger) nudge() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// round reports whether it got further.
func (m *merger) round(ctx context.Context) (moved bool) {
	owned := m.service.Background.Owns(m.duty())
	handedOver, following := m.owned && !owned, owned || m.syncing.Load() > 0
	if !m.owned {
		clear(m.newest) // Another daemon may have stored more.
	}
	m.owned = owned
	patience := sourcePatience
	if !owned {
		patience = sourceGraceShared
	}
	var turns []*turn
	for _, f := range m.followers {
		if v := f.view.Load(); !v.passedOver() || time.Now().After(m.sitOutUntil) || v.roundAt.Before(*m.askedAt.Load()) {
			turns = append(turns, &turn{
				sourceFollower: f, at: time.Now(), following: following, shared: !owned,
				passedOver: v.passedOver(), delayed: time.Since(v.currentAt) > patience,
			})
		}
	}
	together(turns, func(t *turn) { t.survey(ctx) })
	if following && m.prepare(ctx, turns) {
		m.admit(ctx, turns)
	}
	together(turns, func(t *turn) { t.finish(ctx, handedOver) })
	m.planSitOut(turns)
	return slices.ContainsFunc(turns, func(t *turn) bool { return t.moved })
}

// planSitOut keeps failing sources from slowing those that work, if any do.
func (m *merger) planSitOut(turns []*turn) {
	if !slices.ContainsFunc(m.followers, func(f *sourceFollower) bool { return f.view.Load().failure == nil }) {
		m.sitOutUntil = time.Time{}
		return
	}
	for _, t := range turns {
		if t.view.Load().passedOver() {
			m.sitOutUntil = later(m.sitOutUntil, time.Now().Add(min(max(5*t.wasted, minSitOut), maxSitOut)))
		}
	}
}

// prepare sets how far the round is to get, and reports whether it may begin.
//
// A record may be written to one partition after that was surveyed, and another that
// follows from it to the next partition before that one is. So the first survey says
// what must be admitted, and a second finds all that may have to go before it.
func (m *merger) prepare(ctx context.Context, turns []*turn) bool {
	partitions, behind := 0, false
	for _, t := range turns {
		t.goals = t.ends
		partitions, behind = partitions+len(t.ends), behind || lagBehind(t.next, t.ends) > 0
	}
	if behind && partitions > 1 {
		together(turns, func(t *turn) {
			if t.err == nil {
				t.survey(ctx)
			}
		})
	}
	return behind && !slices.ContainsFunc(turns, (*turn).holdsUp)
}

func together(turns []*turn, do func(*turn)) {
	var all sync.WaitGroup
	for _, t := range turns {
		all.Go(func() { do(t) })
	}
	all.Wait()
}
