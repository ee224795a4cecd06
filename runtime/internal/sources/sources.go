package sources

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/source"
	"github.com/memrt/memrt/sdk/abi"
)

// SourceStatus is the state of one source.
type SourceStatus struct {
	Name  string `json:"name"`
	Topic string `json:"topic"`
	// Status is Partial while it is behind or has dead letters, and Unavailable
	// while it cannot be followed.
	Status health.Health `json:"status"`
	Reason string        `json:"reason,omitempty"`
	// Behind means that records may be missing which are not dead letters.
	Behind bool `json:"behind"`
	// Lag counts offsets, of which some may be transactions' markers or compacted away.
	Lag uint64 `json:"lag"`
	// DeadLetters counts the records that were refused or lost, and a recreated topic as one.
	DeadLetters uint64 `json:"dead_letters"`
	// HeldBack is the part of Lag that waits for an open transaction to end.
	HeldBack uint64 `json:"held_back"`
	// CurrentAt is a time before which every committed record has been dealt with.
	CurrentAt time.Time `json:"current_at,omitzero"`

	// The rest is the operator's, and only [Store.Sources] gives it.
	Address    string            `json:"address,omitempty"`
	TopicID    string            `json:"topic_id,omitempty"`
	Tenants    []string          `json:"tenants,omitempty"`
	Error      string            `json:"error,omitempty"`
	Partitions []SourcePartition `json:"partitions,omitempty"`
}

// SourcePartition is how far one partition of a source has been admitted.
type SourcePartition struct {
	Partition int `json:"partition"`
	// Next is the offset to read next. End is -1 if the partition's broker did not answer.
	Next int64  `json:"next"`
	End  int64  `json:"end"`
	Lag  uint64 `json:"lag"`
}

// New does not wait for brokers: a source that is down must not take the memory with it.
func New(ctx context.Context, config Config, sources []SourceOptions) (*Service, error) {
	s := &Service{Config: config}
	for i, options := range sources {
		if err := s.checkSource(options, sources[:i]); err != nil {
			return nil, err
		}
		f, err := s.newFollower(ctx, options)
		if err != nil {
			return nil, err
		}
		s.followers = append(s.followers, f)
	}
	s.mergers = s.newMergers(s.followers)
	return s, nil
}

// Start follows the sources until the store closes.
func (s *Service) Start() {
	for _, m := range s.mergers {
		s.Background.Go(func() { m.run(s.Background.Closing) })
	}
}

func (s *Service) checkSource(options SourceOptions, earlier []SourceOptions) error {
	if slices.ContainsFunc(earlier, func(o SourceOptions) bool { return o.name() == options.name() }) {
		return fault.Invalid("two sources are called %s: give one the setting name=NAME", options.name())
	}
	if s.Log.IsAt(options.Address) {
		return fault.Invalid("the source %s is the log's own topic: give the log a topic that only memrt writes", options.name())
	}
	return nil
}

// Caveat says which of a tenant's sources are behind, or is empty. Given what a plugin
// reads, it leaves out the dead letters of sources that give it nothing.
func (s *Service) Caveat(ctx context.Context, tenant string, reads ...abi.Read) (caveat string) {
	for _, f := range s.followers {
		if f.mapping.Feeds(tenant) {
			caveat = health.Join(caveat, f.caveat(ctx, reads...))
		}
	}
	return caveat
}

// Sync waits for every record that was committed before the call. A
// source that cannot get there is no error: the status says so.
func (s *Service) Sync(ctx context.Context, deadline time.Time) error {
	began := time.Now()
	waiting, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	for _, m := range s.mergers {
		m.syncing.Add(1)
		defer m.syncing.Add(-1)
		m.askedAt.Store(&began)
		m.nudge()
	}
	defer func() {
		for _, f := range s.followers {
			f.owedAt.Store(&began)
		}
	}()
	for _, f := range s.followers {
		for v := f.view.Load(); v.currentAt.Before(began) && !v.stuck(began); v = f.view.Load() {
			select {
			case <-v.replaced:
			case <-s.Background.Closing.Done():
				return fault.ErrClosed
			case <-waiting.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

// Status describes the sources that feed a tenant.
func (s *Service) Status(ctx context.Context, tenant string) (statuses []SourceStatus) {
	for _, f := range s.followers {
		if f.mapping.Feeds(tenant) {
			statuses = append(statuses, f.status(ctx, f.view.Load()))
		}
	}
	return statuses
}

// Rereads counts those that a tenant's sources have begun. While one is unfinished a record may
// have two events, and stuck means that its source cannot be followed.
func (s *Service) Rereads(tenant string) (begun int, unfinished, stuck bool) {
	for _, f := range s.followers {
		if f.mapping.Feeds(tenant) {
			reread := f.presentReading().reread
			begun, unfinished = begun+reread.Number, unfinished || reread.Unfinished
			stuck = stuck || reread.Unfinished && f.view.Load().failure != nil
		}
	}
	return begun, unfinished, stuck
}

func (f *sourceFollower) status(ctx context.Context, v *sourceView) SourceStatus {
	status := SourceStatus{Name: f.name, Topic: f.client.Address().Topic, Reason: f.caveat(ctx), Lag: v.lag, HeldBack: v.heldBack, CurrentAt: v.currentAt.UTC()}
	if v.failure != nil {
		status.Reason = cmp.Or(status.Reason, "the source "+f.name+" cannot be followed just now: `memrt source list` says why")
	}
	status.Behind = v.failure != nil || f.behind(v) != ""
	status.Status = health.Of(v.failure == nil, status.Reason)
	f.ledger.look(func(state *source.Ledger) {
		for _, letter := range state.Letters {
			status.DeadLetters += max(letter.Records, 1)
		}
	})
	return status
}

// Sources describes the sources that this process follows. It asks no source's broker.
func (s *Service) Sources(ctx context.Context) ([]SourceStatus, error) {
	statuses := []SourceStatus{}
	for _, f := range s.followers {
		v := f.view.Load()
		status := f.status(ctx, v)
		status.Address, status.TopicID, status.Tenants = f.client.Address().String(), f.ledger.topic().ID, slices.Clone(f.mapping.Tenants)
		if v.failure != nil {
			status.Error = v.failure.Error()
		}
		for p := range min(len(v.next), len(v.ends)) {
			status.Partitions = append(status.Partitions, SourcePartition{p, v.next[p], v.ends[p], lagBehind(v.next[p:p+1], v.ends[p:])})
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func (s *Service) sourceNamed(name string) (*sourceFollower, error) {
	var names []string
	for _, f := range s.followers {
		if f.name == name {
			return f, nil
		}
		names = append(names, f.name)
	}
	if len(names) == 0 {
		return nil, fault.NotFound("there is no source %.80q: only a running `memrt serve --source` has any", name)
	}
	return nil, fault.NotFound("there is no source %.80q: there are %s", name, strings.Join(names, ", "))
}
