package runtime

import (
	"cmp"
	"context"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/group"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/kafka"
)

const defaultGroupTimeout = 10 * time.Second

// ClusterOptions make a store one of several daemons on a Kafka log. Any daemon
// can read and write any tenant. The group decides which one keeps a tenant's
// projections warm and embeds its events.
type ClusterOptions struct {
	// Advertise is the URL at which the other daemons reach this one, which package
	// server answers at. With none, they answer for its tenants themselves.
	Advertise string
	// Group is the consumer group. The default is "memrt-" and the topic's name.
	Group string
	// Standbys is how many daemons keep each partition warm beside its owner.
	Standbys int
	// Timeout is how long the group waits for a silent daemon. The default is ten seconds.
	Timeout time.Duration
}

type clusterState struct {
	refresh refreshState

	// These are set once, and only for a member of a group.
	options ClusterOptions
	log     *kafka.Log
	member  *group.Member
	// leave ends the membership, and left is closed once the group has been told.
	leave context.CancelFunc
	left  chan struct{}
	// planned is signalled for each new plan.
	planned chan struct{}
	// warming has room for the partitions that may catch up at once.
	warming chan struct{}

	plan    atomic.Pointer[group.Plan]
	leaving atomic.Bool
	// ready is set once all that the daemon owned was warm, and stays set.
	ready atomic.Bool

	mu sync.Mutex
	// held has the partitions that this daemon owns or stands by for.
	held map[int]*holding
	// stored lists what the directory was warm for when it was opened.
	stored []int
	// asked is the last plan under which this daemon asked for its inheritance.
	asked *group.Plan
}

func (s *Store) startCluster(context.Context) (err error) {
	c := &s.cluster
	if s.options.Kafka != nil {
		s.background.Go(s.followSetup)
	}
	if s.options.Cluster == nil {
		return nil
	}
	if c.options, err = checkCluster(s.options); err != nil {
		return err
	}
	client, err := broker.New(s.options.Kafka.broker())
	if err != nil {
		return err
	}
	c.log, c.held = s.kafkaLog(), map[int]*holding{}
	c.log.OnFold(func(tenant string) {
		if tenant != log.SystemTenant && c.plan.Load().Holds(c.log.PartitionOf(tenant)) {
			s.notify(tenant)
		}
	})
	c.left, c.planned, c.warming = make(chan struct{}), make(chan struct{}, 1), make(chan struct{}, warmingAtOnce())
	c.stored = s.readWarm()
	c.member = group.New(group.Config{
		Client: *client.API, Group: c.options.Group, Topic: s.options.Kafka.Address.Topic, Partitions: c.log.Partitions(),
		Timeout: c.options.Timeout, Claim: c.claim, Planned: c.adopt, Logger: s.options.Logger,
	})
	var membership context.Context
	membership, c.leave = context.WithCancel(s.closing)
	s.background.Go(s.followPlans)
	s.background.Go(func() {
		defer close(c.left)
		defer client.Close()
		c.member.Run(membership)
	})
	return nil
}

func checkCluster(options Options) (ClusterOptions, error) {
	o := *options.Cluster
	switch {
	case options.Kafka == nil:
		return o, fail(ErrInvalid, "daemons can share only a log in Kafka: set Options.Kafka too")
	case options.Lazy:
		return o, fail(ErrInvalid, "a lazy store keeps nothing warm, so it cannot join a group: set Options.Lazy or Options.Cluster, not both")
	case o.Standbys < 0 || o.Timeout < 0:
		return o, fail(ErrInvalid, "the number of standbys and the group's time-out cannot be negative")
	}
	if u, err := url.Parse(o.Advertise); o.Advertise != "" && (err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" ||
		o.Advertise != u.Scheme+"://"+u.Host) {
		return o, fail(ErrInvalid, "the advertised address must be a URL such as https://memrt-1.internal:7733, with no user, path or query")
	}
	o.Group, o.Timeout = cmp.Or(o.Group, "memrt-"+options.Kafka.Address.Topic), cmp.Or(o.Timeout, defaultGroupTimeout)
	return o, nil
}

func (c *clusterState) claim() group.Claim {
	c.mu.Lock()
	defer c.mu.Unlock()
	return group.Claim{Address: c.options.Advertise, Standbys: c.options.Standbys, Warm: c.warmPartitions()}
}

func (c *clusterState) adopt(plan *group.Plan) {
	c.plan.Store(plan)
	select {
	case c.planned <- struct{}{}:
	default:
	}
}

// owns reports whether this daemon does the background work for a key: a tenant,
// or any other name for a piece of work. For a moment in a rebalance, two may.
func (s *Store) owns(key string) bool {
	if s.options.Cluster == nil {
		return true
	}
	plan := s.cluster.plan.Load()
	return plan != nil && !s.cluster.leaving.Load() && plan.Owns(s.cluster.log.PartitionOf(key))
}

func (s hosted) Peers(tenant string) (urls []string) {
	plan := s.cluster.plan.Load()
	if plan == nil {
		return nil
	}
	duty := plan.Duties[s.cluster.log.PartitionOf(cmp.Or(tenant, event.DefaultTenant))]
	for _, member := range append([]int{duty.Owner}, duty.Standbys...) {
		if member == plan.Self {
			break
		}
		if address := plan.Addresses[member]; address != "" {
			urls = append(urls, address)
		}
	}
	return urls
}

// Leave gives this daemon's partitions to the rest of its group, and returns once
// the group has been told. The store goes on answering until it is closed, which
// leaves the group too.
func (s *Store) Leave() {
	if c := &s.cluster; c.member != nil {
		c.leaving.Store(true)
		c.leave()
		<-c.left
	}
}
