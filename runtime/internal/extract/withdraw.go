package extract

import (
	"context"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/replay"
	"github.com/memrt/memrt/runtime/internal/users"
)

var endingTypes = []string{event.TypeMemoryCorrected, event.TypeMemoryRetracted}

// FollowEndedMessages retracts the facts of the messages that a stored batch has corrected or
// retracted. It needs no model, and is done before the batch is acknowledged.
func (s *Service) FollowEndedMessages(name string, batch []event.Event) {
	if users.IsSpace(name) && slices.ContainsFunc(batch, func(e event.Event) bool { return endsText(&e) }) {
		s.report(name, s.withdraw(s.Background.Closing, space{s.Log, name}))
	}
}

// Resume takes up a space that another process has had, which may have stopped between
// the end of a message and the retraction of its facts.
func (s *Service) Resume(name string) {
	s.finishWithdrawals(name)
	s.Notify(name)
}

// finishWithdrawals reads no event of a space that has no fact, or no correction or retraction.
func (s *Service) finishWithdrawals(name string) {
	if !users.IsSpace(name) || !s.Background.Owns(name) {
		return
	}
	types, err := s.Log.TypesAfter(s.Background.Closing, name, 0)
	if slices.Contains(types, typeRead) && slices.ContainsFunc(endingTypes, func(t string) bool { return slices.Contains(types, t) }) {
		err = s.withdraw(s.Background.Closing, space{s.Log, name})
	}
	s.report(name, err)
}

func (s *Service) report(name string, err error) {
	if err != nil && s.Background.Closing.Err() == nil {
		s.Background.Logger.Error("could not retract the facts of an ended message; `memrt sync` tries again", "tenant", name, "error", err)
	}
}

// withdraw retracts the model's values whose messages have all been corrected or retracted.
// It comes before an ending gets its mark, so only one without a mark can have left any.
func (s *Service) withdraw(ctx context.Context, sp space) error {
	through, err := sp.through(ctx)
	if err != nil {
		return err
	}
	ending, err := first(log.Where(s.Log.Read(ctx, sp.name, log.Filter{After: through, Types: endingTypes, Reverse: true}), endsText))
	if err != nil || ending.Offset == 0 {
		return err
	}
	defer s.lock(sp)()
	projects, err := sp.projects(ctx)
	for i := 0; i < len(projects) && err == nil; i++ {
		err = s.storePlanned(ctx, sp, func() ([]event.Event, error) {
			known, err := readClaims(ctx, sp, &ending, projects[i])
			if err != nil {
				return nil, err
			}
			return known.withdrawals(ctx)
		})
	}
	return err
}

// lock keeps a withdrawal from coming between the look that finds a message live, and the storing of its facts.
func (s *Service) lock(sp space) (unlock func()) {
	turn := &s.writing[crc32.ChecksumIEEE([]byte(sp.name))%uint32(len(s.writing))]
	turn.Lock()
	return turn.Unlock
}

// projects returns those in which the model has a value. No project comes first, since its values support the others'.
func (sp space) projects(ctx context.Context) (projects []string, _ error) {
	history, err := (&replay.Reader{Log: sp.log, Tenant: sp.name}).Entity(ctx, entity)
	if err != nil {
		return nil, err
	}
	for _, r := range history.Records {
		if isModels(r) && stands(r) {
			projects = append(projects, rules.Name(r.Project))
		}
	}
	slices.Sort(projects)
	return slices.Compact(projects), nil
}

// withdrawals returns a retraction of each of the model's values that no live message supports.
// It has the metadata of its value, since the ending may be of another session or project.
func (c *claims) withdrawals(ctx context.Context) (batch []event.Event, _ error) {
	var keys []string
	for _, r := range c.records {
		keys = append(keys, r.Key)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		for _, r := range c.ownClaims(key) {
			grounded, _, err := c.grounds(ctx, r)
			if err != nil {
				return nil, err
			} else if grounded {
				continue
			}
			claim, err := c.log.ByOffset(ctx, c.name, r.Offset)
			if errors.Is(err, log.ErrNotFound) {
				continue
			} else if err != nil {
				return nil, err
			}
			retraction := event.MemoryRetracted{Key: key, Supersedes: r.ID, Reason: "its message was corrected or retracted"}
			e, err := c.newEvent(retraction, sharedMetadata(&claim), "", claim.Timestamp)
			if err != nil {
				return nil, err
			}
			batch = append(batch, e)
		}
	}
	return batch, nil
}
