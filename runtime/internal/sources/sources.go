package sources

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/health"
	"github.com/memrt/memrt/runtime/internal/source"
)

// sourcePatience is how long Sync waits on a source that fails and gets no further.
const sourcePatience = 4 * time.Second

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
	// HeldBack counts the offsets from the start of an open transaction on, which cannot be read until it ends.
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
	return s, nil
}

// Start follows the sources until the store closes.
func (s *Service) Start() {
	for _, f := range s.followers {
		s.Background.Go(func() {
			defer f.client.Close()
			f.run(s.Background.Closing)
		})
	}
}

func (s *Service) newFollower(ctx context.Context, options SourceOptions) (*sourceFollower, error) {
	topic, err := openSourceTopic(options)
	if err != nil {
		return nil, err
	}
	f := &sourceFollower{sourceTopic: topic, service: s, ledger: &sourceLedger{log: s.Log, name: topic.name}, wake: make(chan struct{}, 1)}
	f.view.Store(&sourceView{replaced: make(chan struct{})})
	return f, f.ledger.refresh(ctx)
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

// Caveat says which of a tenant's sources are behind, or is empty.
func (s *Service) Caveat(ctx context.Context, tenant string) (caveat string) {
	for _, f := range s.followers {
		if f.mapping.Feeds(tenant) {
			caveat = health.Join(caveat, f.caveat(ctx))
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
	for _, f := range s.followers {
		f.syncing.Add(1)
		defer f.syncing.Add(-1)
		select {
		case f.wake <- struct{}{}:
		default:
		}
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

// stuck reports whether a round that began after a time has failed, as all have for a while.
func (v *sourceView) stuck(after time.Time) bool {
	return v.failure != nil && v.roundAt.After(after) &&
		(errors.Is(v.failure, errSourceFull) || min(time.Since(v.failingSince), time.Since(v.movedAt)) > sourcePatience)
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

func (f *sourceFollower) status(ctx context.Context, v *sourceView) SourceStatus {
	status := SourceStatus{Name: f.name, Topic: f.client.Address().Topic, Reason: f.caveat(ctx), Lag: v.lag, CurrentAt: v.currentAt.UTC()}
	if v.failure != nil {
		status.Reason = cmp.Or(status.Reason, "the source "+f.name+" cannot be followed just now: 'memrt source list' says why")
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
		return nil, fault.NotFound("there is no source %.80q: only a running 'memrt serve --source' has any", name)
	}
	return nil, fault.NotFound("there is no source %.80q: there are %s", name, strings.Join(names, ", "))
}
