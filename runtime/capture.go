package runtime

import (
	"context"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

// CaptureOptions say what is done with an agent's observations.
type CaptureOptions struct{}

type captureState struct{}

func (s *Store) startCapture(context.Context) error { return nil }

func (s *Store) syncCapture(context.Context, string, time.Time) error { return nil }

// sanitise redacts a writer's event, if its route or the options call for that.
func (s *Store) sanitise(*event.Event, string) error { return nil }
