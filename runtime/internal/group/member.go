// Package group shares a topic's partitions among daemons through a Kafka
// consumer group. It commits no offsets and fences nobody: a plan only says who
// keeps which partition warm, so a member with an old plan wastes work and does
// no harm.
//
// It imports nothing from memrt.
package group

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
)

const (
	// A protocol type of memrt's own keeps ordinary consumers out of the group.
	protocolType = "memrt"
	protocolName = "warm-sticky"
	// heartbeatEvery is also how late a member may hear of a rebalance.
	heartbeatEvery = 200 * time.Millisecond
	longestRest    = 2 * time.Second
	leaveTimeout   = 2 * time.Second
)

// Config describes a member. Every field must be set.
type Config struct {
	// Client's Timeout is not used, since a join may take longer than any other call.
	Client       kafka.Client
	Group, Topic string
	Partitions   int
	// Timeout is how long the group waits for a silent member.
	Timeout time.Duration
	// Claim returns the member's address, wish and warm partitions, before each join.
	Claim func() Claim
	// Planned is given each new plan, and must not block.
	Planned func(*Plan)
	Logger  *slog.Logger
}

// Member is one daemon's place in a group.
type Member struct {
	config Config
	rejoin chan struct{}
	// id and plan belong to Run.
	id   string
	plan *Plan

	mu      sync.Mutex
	trouble error
}

// New returns a member, which joins when it is run.
func New(config Config) *Member {
	config.Client.Timeout = 0
	return &Member{config: config, rejoin: make(chan struct{}, 1)}
}

// Rejoin asks for a new plan, because the member's claim has changed.
func (m *Member) Rejoin() {
	select {
	case m.rejoin <- struct{}{}:
	default:
	}
}

// Trouble returns why the member is out of touch with its group, or nil.
func (m *Member) Trouble() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.trouble
}

func (m *Member) setTrouble(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil && m.trouble == nil {
		m.config.Logger.Warn("out of touch with the group, and trying again", "group", m.config.Group, "error", err)
	}
	m.trouble = err
}

// Run keeps the member in its group until ctx ends, and then leaves it.
func (m *Member) Run(ctx context.Context) {
	defer m.leave(context.WithoutCancel(ctx))
	for rest := time.Duration(0); ctx.Err() == nil; {
		err := m.join(ctx)
		if err == nil {
			rest, err = 0, m.beat(ctx)
		}
		switch {
		case errors.Is(err, kafka.UnknownMemberId):
			m.id = ""
		case errors.Is(err, kafka.MemberIDRequired):
			rest = 0 // The id that came with it lasts only one time-out, which may be less than a rest.
		case err == nil, ctx.Err() != nil, errors.Is(err, kafka.RebalanceInProgress), errors.Is(err, kafka.IllegalGeneration):
		default:
			m.setTrouble(m.explain(err))
			rest = min(max(2*rest, heartbeatEvery/2), longestRest)
		}
		select {
		case <-time.After(rest):
		case <-ctx.Done():
		}
	}
}

func (m *Member) explain(err error) error {
	switch {
	case errors.Is(err, kafka.InvalidSessionTimeout):
		return fmt.Errorf("the brokers refuse a time-out of %s: choose one between their group.min.session.timeout.ms and group.max.session.timeout.ms", m.config.Timeout)
	case errors.Is(err, kafka.InconsistentGroupProtocol):
		return errors.New("other consumers, or the daemons of another log, use this group: give the daemons a group of their own")
	case errors.Is(err, kafka.NotCoordinatorForGroup), errors.Is(err, kafka.GroupCoordinatorNotAvailable), errors.Is(err, kafka.GroupLoadInProgress):
		return errors.New("no broker is ready to coordinate the group, as is usual for a moment after one starts")
	case errors.Is(err, kafka.GroupAuthorizationFailed):
		return errors.New("the brokers refuse this group: grant the daemons' principal Read on it")
	}
	return err
}

func (m *Member) join(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*m.config.Timeout)
	defer cancel()
	select {
	case <-m.rejoin: // The claim below is the newest.
	default:
	}
	claim := m.config.Claim()
	claim.Format = format
	m.plan.remember(&claim)
	encoded, err := json.Marshal(claim)
	if err != nil {
		return err
	}
	joined, err := m.config.Client.JoinGroup(ctx, &kafka.JoinGroupRequest{
		GroupID: m.config.Group, MemberID: m.id, SessionTimeout: m.config.Timeout, RebalanceTimeout: m.config.Timeout,
		ProtocolType: protocolType, Protocols: []kafka.GroupProtocol{{
			// The topic in the name keeps out the daemons of another log.
			Name:     protocolName + ":" + m.config.Topic,
			Metadata: kafka.GroupProtocolSubscription{Topics: []string{m.config.Topic}, UserData: encoded},
		}},
	})
	if err != nil {
		return err
	}
	if joined.MemberID != "" {
		m.id = joined.MemberID
	}
	if joined.Error != nil {
		return joined.Error
	}
	return m.sync(ctx, joined)
}

// sync gets the plan of a generation, which its leader first makes.
func (m *Member) sync(ctx context.Context, joined *kafka.JoinGroupResponse) (err error) {
	request := &kafka.SyncGroupRequest{
		GroupID: m.config.Group, GenerationID: joined.GenerationID, MemberID: m.id,
		ProtocolType: protocolType, ProtocolName: joined.ProtocolName,
	}
	if joined.LeaderID == m.id {
		if request.Assignments, err = m.lead(joined.Members); err != nil {
			return err
		}
	}
	synced, err := syncGroup(ctx, m.config.Client, request)
	if err != nil {
		return err
	}
	plan := &Plan{Generation: joined.GenerationID}
	if json.Unmarshal(synced.Assignment.UserData, plan) != nil || !plan.fits(m.config.Partitions) {
		return errors.New("the group's leader made a plan that this daemon cannot use: run one release of memrt on one topic")
	}
	m.plan = plan
	m.setTrouble(nil)
	m.config.Planned(plan)
	return nil
}

func (m *Member) lead(members []kafka.JoinGroupResponseMember) ([]kafka.SyncGroupRequestAssignment, error) {
	slices.SortFunc(members, func(a, b kafka.JoinGroupResponseMember) int { return strings.Compare(a.ID, b.ID) })
	claims := make([]Claim, len(members))
	for i, member := range members {
		if err := json.Unmarshal(member.Metadata.UserData, &claims[i]); err != nil {
			return nil, fmt.Errorf("the member %s is no memrt daemon: %w", member.ID, err)
		}
	}
	plan := assign(claims, m.config.Partitions)
	assignments := make([]kafka.SyncGroupRequestAssignment, len(members))
	for i, member := range members {
		plan.Self = i
		encoded, err := json.Marshal(plan)
		if err != nil {
			return nil, err
		}
		assignments[i] = kafka.SyncGroupRequestAssignment{MemberID: member.ID, Assignment: kafka.GroupProtocolAssignment{UserData: encoded}}
	}
	return assignments, nil
}

// beat returns when the member has to join again.
func (m *Member) beat(ctx context.Context) error {
	client := m.config.Client
	client.Timeout = m.config.Timeout / 2
	coordinator, err := findCoordinator(ctx, &client, m.config.Group)
	for err == nil {
		select {
		case <-time.After(heartbeatEvery):
		case <-m.rejoin:
			return nil
		case <-ctx.Done():
			return nil
		}
		err = heartbeat(ctx, &client, &kafka.HeartbeatRequest{Addr: coordinator, GroupID: m.config.Group, GenerationID: int32(m.plan.Generation), MemberID: m.id})
	}
	return err
}

func (m *Member) leave(ctx context.Context) {
	if m.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, leaveTimeout)
	defer cancel()
	request := &kafka.LeaveGroupRequest{GroupID: m.config.Group, Members: []kafka.LeaveGroupRequestMember{{ID: m.id}}}
	if _, err := m.config.Client.LeaveGroup(ctx, request); err != nil {
		m.config.Logger.Warn("could not leave the group, so the others take over after its time-out", "group", m.config.Group, "error", err)
	}
}
