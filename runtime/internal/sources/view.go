package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/source"
	"github.com/memrt/memrt/sdk/abi"
)

const (
	// sourceGrace is how long a record may be on its way before answers say so.
	// Another daemon's progress shows only when it is announced, and so gets longer.
	sourceGrace, sourceGraceShared = 5 * time.Second, 3 * sourceAnnounceEvery
	// sourceGraceRecords is a backlog that answers report at once.
	sourceGraceRecords = 10_000
	maxSourceSurveys   = 64
	// sourcePatience is how long Sync and the other sources wait for a source that gets no further.
	sourcePatience = 4 * time.Second
)

// sourceSurvey is where the partitions ended, at some moment after at.
type sourceSurvey struct {
	at   time.Time
	ends []int64
}

// sourceView is what a follower last showed of itself. It does not change.
type sourceView struct {
	next, ends []int64
	// heldBack is the part of the lag that an open transaction hides.
	lag, heldBack uint64
	// currentAt is a time before which every committed record has been dealt with.
	currentAt time.Time
	// shared means that another daemon follows the source.
	shared bool
	// failure is that of the last round, and failingSince the start of the first of its run.
	failure      error
	failingSince time.Time
	// roundAt and movedAt are the starts of the last round that ended, and of the last that got further.
	roundAt, movedAt time.Time
	// replaced is closed when there is a newer view.
	replaced chan struct{}
}

// passedOver reports whether a source has failed for too long to be waited for.
func (v *sourceView) passedOver() bool {
	return v.failure != nil && (errors.Is(v.failure, errSourceFull) || time.Since(v.failingSince) > sourcePatience)
}

// stuck reports whether a round that began after a time could not catch up, as none has for a while.
func (v *sourceView) stuck(after time.Time) bool {
	idle := time.Since(v.movedAt) > sourcePatience || errors.Is(v.failure, errSourceFull)
	held := v.heldBack > 0 && v.lag <= v.heldBack && time.Since(after) > sourcePatience
	return v.roundAt.After(after) && (v.passedOver() && idle || held)
}

// show publishes a survey. It is kept until the partitions have got that far,
// which dates the lag, so that a steady stream never looks like one.
func (f *sourceFollower) show(survey sourceSurvey, heldBack uint64, shared bool) {
	if !slices.Contains(survey.ends, broker.UnknownEnd) {
		f.surveys = append(f.surveys[:min(len(f.surveys), maxSourceSurveys-1)], survey)
	}
	f.publish(func(v *sourceView) { v.ends, v.heldBack, v.shared = survey.ends, heldBack, shared })
}

// conclude publishes the outcome of a round.
func (f *sourceFollower) conclude(began time.Time, failure error) {
	f.publish(func(v *sourceView) {
		switch logger := f.service.Background.Logger; {
		case failure != nil && v.failure == nil:
			v.failingSince = began
			logger.Warn("cannot follow a source, and will keep trying", "source", f.name, "error", failure)
		case failure == nil && v.failure != nil:
			logger.Info("following a source again", "source", f.name)
		}
		v.failure, v.roundAt = failure, began
		if !slices.Equal(v.next, f.next) {
			v.movedAt = began
		}
	})
}

func (f *sourceFollower) publish(change func(*sourceView)) {
	old := f.view.Load()
	v := *old
	change(&v)
	v.next, v.replaced = slices.Clone(f.next), make(chan struct{})
	rereading := f.isRereading()
	for !rereading && len(f.surveys) > 0 && lagBehind(f.next, f.surveys[0].ends) == 0 {
		v.currentAt, f.surveys = f.surveys[0].at, f.surveys[1:]
	}
	v.lag = lagBehind(v.next, v.ends)
	f.view.Store(&v)
	close(old.replaced)
}

func (f *sourceFollower) isRereading() (is bool) {
	f.ledger.look(func(state *source.Ledger) { is = state.Reread.Unfinished })
	return is
}

func lagBehind(next, ends []int64) (lag uint64) {
	for p := range min(len(next), len(ends)) {
		if next[p] != broker.UnknownEnd {
			lag += uint64(max(ends[p]-next[p], 0))
		}
	}
	return lag
}

// behind says why answers may lack some of the topic's records, or is empty. Any
// reader of a tenant sees it, so it names no broker.
func (f *sourceFollower) behind(v *sourceView) string {
	grace := sourceGrace
	if owedAt := f.owedAt.Load(); owedAt != nil && v.currentAt.Before(*owedAt) {
		grace = 0
	} else if v.shared {
		grace = sourceGraceShared
	}
	switch since := v.currentAt.UTC().Format(time.RFC3339); {
	case v.failure == nil && f.isRereading():
		return "is being read again, so a record may have two events for now"
	case !f.isRereading() && time.Since(v.currentAt) < grace && (v.shared || v.lag < sourceGraceRecords):
		return ""
	case errors.Is(v.failure, errSourceFull):
		return fmt.Sprintf("is %d records behind, and %v", v.lag, errSourceFull)
	case v.failure != nil && v.currentAt.IsZero():
		return "cannot be followed: `memrt source list` says why"
	case v.failure != nil:
		return "cannot be followed, and is current only to " + since + ": `memrt source list` says why"
	case v.heldBack > 0 && v.lag <= v.heldBack:
		return fmt.Sprintf("is %d records behind, which wait for a producer's open transaction to end", v.lag)
	case v.lag > 0:
		return fmt.Sprintf("is %d records behind", v.lag)
	case v.currentAt.IsZero():
		return "has not been read yet"
	default:
		return "is current only to " + since
	}
}

// caveat says what answers may lack of a source, or is empty.
func (f *sourceFollower) caveat(ctx context.Context, reads ...abi.Read) (caveat string) {
	if behind := f.behind(f.view.Load()); behind != "" {
		caveat = "the source " + f.name + " " + behind
	}
	// Another daemon may have written or dismissed a dead letter since the last round.
	if f.service.Background.HasPeers() && f.ledger.refresh(ctx) != nil {
		caveat = health.Join(caveat, "the dead letters of the source "+f.name+" cannot be read just now")
	}
	f.ledger.look(func(state *source.Ledger) {
		if len(state.Letters) > 0 && f.lettersMatter(state, reads) {
			caveat = health.Join(caveat, f.explainLetters(state))
		}
	})
	return caveat
}

func (f *sourceFollower) explainLetters(state *source.Ledger) string {
	if state.MayLackDeletes() {
		return fmt.Sprintf("the source %s has dead letters, and may lack deletes that compaction removed: run `memrt source retry %[1]s`", f.name)
	}
	return fmt.Sprintf("the source %s has dead letters: see `memrt source dead-letters %[1]s`", f.name)
}

// lettersMatter reports whether a dead letter may be of a type that a plugin reads. With no reads, all do.
// A refused record's type is often unknown, so it is taken to be like one that the source has given.
func (f *sourceFollower) lettersMatter(state *source.Ledger, reads []abi.Read) bool {
	return len(reads) == 0 || slices.ContainsFunc(reads, func(r abi.Read) bool {
		if abi.Match(r.EventType, event.TypeEmbeddingDerived) {
			return true // Any event may be embedded.
		}
		return f.mapping.MayGive(r.EventType) && (f.mapping.NamesTypes() || state.MayHaveGiven(r.EventType))
	})
}
