// Package sinks keeps compacted topics equal to tables. A sink stores nothing: whenever it
// cannot be sure what its topic holds, it reads the topic and writes the difference.
// docs/internals/sinks.md has the design.
//
// It may import the packages changes, broker, topicurl, erasure, access, setup, storage, users and background.
package sinks

import (
	"cmp"
	"context"
	"slices"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/changes"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/storage"
)

// defaultKeysAtOnce take about 100 MiB.
const defaultKeysAtOnce = 1_500_000

// Config is what the service is given.
type Config struct {
	Log        *storage.Log
	Setup      *setup.Service
	Changes    *changes.Service
	Background *background.Group
	// Filling reports whether a tenant's sources have records that are not in the log yet.
	Filling func(ctx context.Context, tenant string) bool
	// Rereads counts those that a tenant's sources have begun, and says whether one is unfinished, and stuck.
	Rereads func(tenant string) (begun int, unfinished, stuck bool)
	// KeysAtOnce, unless zero, is how many of a topic's keys one pass of a comparison takes.
	KeysAtOnce int
}

// Service runs the sinks.
type Service struct {
	Config
	sinks []*sink
}

// New does not wait for brokers: a sink that is down must not take the memory with it.
func New(config Config, all []SinkOptions) (*Service, error) {
	config.KeysAtOnce = cmp.Or(config.KeysAtOnce, defaultKeysAtOnce)
	s := &Service{Config: config}
	for i, o := range all {
		if err := s.check(o, all[:i]); err != nil {
			return nil, err
		}
		client, err := broker.New(broker.Config{Address: o.Address, Security: o.Security})
		if err != nil {
			return nil, fault.Invalid("the sink %s: %w", o.Address.Topic, err)
		}
		s.sinks = append(s.sinks, &sink{
			Config: &s.Config, client: client, progress: starting,
			table: changes.Table{Tenant: cmp.Or(o.Tenant, event.DefaultTenant), Plugin: o.Plugin, Name: o.Table},
		})
	}
	return s, nil
}

func (s *Service) check(o SinkOptions, earlier []SinkOptions) error {
	switch {
	case slices.ContainsFunc(earlier, func(other SinkOptions) bool { return other.Address.Topic == o.Address.Topic }):
		return fault.Invalid("two sinks write a topic called %s: give each table a topic of its own", o.Address.Topic)
	case s.Log.IsAt(o.Address):
		return fault.Invalid("the sink %s is the log's own topic: give the table a topic of its own", o.Address.Topic)
	}
	return o.check()
}

// Start publishes until the store closes.
func (s *Service) Start() {
	for _, one := range s.sinks {
		s.Background.Go(func() {
			defer one.client.Close()
			one.run(s.Background.Closing)
		})
	}
}
