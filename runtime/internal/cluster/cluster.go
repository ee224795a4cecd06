// Package cluster makes a store one of several daemons on a log in Kafka. It joins their
// group, keeps its partitions warm, and says which background work is this daemon's.
//
// It may import the engine, and the packages group, broker, storage, setup and background.
package cluster

import (
	"cmp"
	"context"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/group"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/kafka"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/storage"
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

// Config is what a member is given.
type Config struct {
	Log        *storage.Log
	Engine     *projection.Engine
	Setup      *setup.Service
	Background *background.Group
	// Grown is told of a tenant that is kept warm here, when any daemon has written to it.
	Grown func(tenant string)
	// Gained is told of each tenant that this daemon comes to own.
	Gained func(tenant string)
	// Dropped is told of a tenant whose erasures will no longer reach this daemon, so that nothing of it is kept.
	Dropped func(tenant string)
}

// Member is a daemon's place in its group. One that runs alone owns everything.
type Member struct {
	Config

	// These are set once, and only for a member of a group.
	options ClusterOptions
	topic   *kafka.Log
	client  *broker.Client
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

// New returns a member that joins at [Member.Start]. With no options it runs alone.
func New(config Config, options *ClusterOptions) (_ *Member, err error) {
	c := &Member{Config: config}
	if options == nil {
		return c, nil
	}
	if c.options, err = checkOptions(*options, config); err != nil {
		return nil, err
	}
	topic, brokers := c.Log.Topic()
	if c.client, err = broker.New(brokers); err != nil {
		return nil, err
	}
	c.topic, c.held, c.stored = topic, map[int]*holding{}, c.readWarm()
	c.left, c.planned, c.warming = make(chan struct{}), make(chan struct{}, 1), make(chan struct{}, warmingAtOnce())
	c.member = group.New(group.Config{
		Client: *c.client.API, Group: c.options.Group, Topic: brokers.Address.Topic, Partitions: topic.Partitions(),
		Timeout: c.options.Timeout, Claim: c.claim, Planned: c.adopt, Logger: c.Background.Logger,
	})
	return c, nil
}

// Start joins the group, and stays in it until the daemon leaves or closes.
func (c *Member) Start() {
	if c.member == nil {
		return
	}
	c.topic.OnFold(func(tenant string) {
		if tenant != log.SystemTenant && c.plan.Load().Holds(c.topic.PartitionOf(tenant)) {
			c.Grown(tenant)
		}
	})
	var membership context.Context
	membership, c.leave = context.WithCancel(c.Background.Closing)
	c.Background.Go(c.followPlans)
	c.Background.Go(c.tidy)
	c.Background.Go(func() {
		defer close(c.left)
		defer c.client.Close()
		c.member.Run(membership)
	})
}

func checkOptions(o ClusterOptions, config Config) (ClusterOptions, error) {
	switch {
	case !config.Log.IsShared():
		return o, fault.Invalid("daemons can share only a log in Kafka: set Options.Kafka too")
	case config.Background.Lazy:
		return o, fault.Invalid("a lazy store keeps nothing warm, so it cannot join a group: set Options.Lazy or Options.Cluster, not both")
	case o.Standbys < 0 || o.Timeout < 0:
		return o, fault.Invalid("the number of standbys and the group's time-out cannot be negative")
	}
	if u, err := url.Parse(o.Advertise); o.Advertise != "" && (err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" ||
		o.Advertise != u.Scheme+"://"+u.Host) {
		return o, fault.Invalid("the advertised address must be a URL such as https://memrt-1.internal:7733, with no user, path or query")
	}
	o.Group, o.Timeout = cmp.Or(o.Group, "memrt-"+config.Log.Kafka.Address.Topic), cmp.Or(o.Timeout, defaultGroupTimeout)
	return o, nil
}

func (c *Member) claim() group.Claim {
	c.mu.Lock()
	defer c.mu.Unlock()
	return group.Claim{Address: c.options.Advertise, Standbys: c.options.Standbys, Warm: c.warmPartitions()}
}

func (c *Member) adopt(plan *group.Plan) {
	c.plan.Store(plan)
	select {
	case c.planned <- struct{}{}:
	default:
	}
}

// Owns reports whether this daemon does the background work for a key: a tenant,
// or any other name for a piece of work. For a moment in a rebalance, two may.
func (c *Member) Owns(key string) bool {
	if c.member == nil {
		return true
	}
	plan := c.plan.Load()
	return plan != nil && !c.leaving.Load() && plan.Owns(c.topic.PartitionOf(key))
}

// HasPeers reports whether the group has other daemons.
func (c *Member) HasPeers() bool {
	plan := c.plan.Load()
	return plan != nil && len(plan.Addresses) > 1
}

// Peers returns the URLs of the daemons that are better placed than this one to
// answer for a tenant, the best first: its owner, then its standbys. It is empty
// for the owner, and for a store that runs alone.
func (c *Member) Peers(tenant string) (urls []string) {
	plan := c.plan.Load()
	if plan == nil {
		return nil
	}
	duty := plan.Duties[c.topic.PartitionOf(cmp.Or(tenant, event.DefaultTenant))]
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
func (c *Member) Leave() {
	if c.member != nil {
		c.leaving.Store(true)
		c.leave()
		<-c.left
	}
}

// Census does not make one of several daemons mirror the others' partitions.
func (c *Member) Census(ctx context.Context) (storage.Census, error) {
	if plan := c.plan.Load(); c.Log.IsShared() && (c.member == nil || plan != nil && len(plan.Addresses) == 1) {
		if _, err := c.Log.Tenants(ctx); err != nil { // It mirrors them all.
			return storage.Census{}, err
		}
	}
	return c.Log.CountMirrored(ctx)
}
