package kafka

import (
	"testing"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/log/logtest"
	"github.com/memrt/memrt/runtime/internal/vfs"
	"github.com/memrt/memrt/runtime/kafka"
)

// optionsFor returns the options of a daemon with an empty cache.
func optionsFor(address kafka.Address) Options {
	return Options{Broker: broker.Config{Address: address}, Dir: "/kafka", FS: vfs.NewMem(), Partitions: 2}
}

func TestConformance(t *testing.T) {
	b := brokertest.Start(t)
	for name, keepsCache := range map[string]bool{"WarmCache": true, "EmptyCache": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			logtest.Run(t, func(t *testing.T) func() (log.Log, error) {
				options := optionsFor(b.Topic(t))
				return func() (log.Log, error) {
					if !keepsCache {
						options.FS = vfs.NewMem()
					}
					return Open(t.Context(), options)
				}
			})
		})
	}
}
