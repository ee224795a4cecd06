package recording

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/memrt/memrt/contracts/internal/mask"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

// Options say what to record.
type Options struct {
	Tenant string
	// Types are exact types, or prefixes followed by "*". By default, all.
	// Events of other types come too, if these refer to them.
	Types []string
	// PerShape is how many events of each shape are kept. The default is 3.
	PerShape int
	// Mask replaces values with stand-ins, so that the file may be committed.
	Mask bool
	// Keep and Hide are paths such as "payload.status", whose values Mask is to
	// leave alone, or to replace although they look like an enum.
	Keep, Hide []string
}

// FromLog records a sample of a store's events, or a daemon's.
func FromLog(ctx context.Context, source Source, options Options) (*Recording, error) {
	return record(ctx, source, options, Provenance{Source: SourceStore})
}

var errNoEvents = errors.New("there are no events to record")

func record(ctx context.Context, source Source, options Options, provenance Provenance) (*Recording, error) {
	s, masker := newSample(options.PerShape), mask.New(options.Keep, options.Hide)
	for e, err := range scan(ctx, source, runtime.EventsRequest{Tenant: options.Tenant, Types: options.Types}) {
		if err != nil {
			return nil, err
		}
		s.offer(e)
		if options.Mask {
			masker.Observe(&e)
		}
	}
	if s.offered == 0 && len(options.Types) > 0 {
		return nil, fmt.Errorf("%w: none is of type %s", errNoEvents, strings.Join(options.Types, " or "))
	} else if s.offered == 0 {
		return nil, errNoEvents
	}
	if err := s.complete(ctx, source, options.Tenant); err != nil {
		return nil, err
	}
	events, notes := s.events(), s.notes()
	if provenance.Source == SourceCommand {
		if err := stabilize(events); err != nil {
			return nil, err
		}
	}
	provenance.Masked = options.Mask
	if options.Mask {
		note, err := applyMask(ctx, source, masker, events)
		if err != nil {
			return nil, err
		}
		notes = append(notes, note...)
	}
	r := newRecording(events, provenance)
	r.markEnums(s.words)
	r.Notes = notes
	return r, nil
}

func applyMask(ctx context.Context, source Source, masker *mask.Masker, events []event.Event) (notes []string, _ error) {
	schemas, err := source.Schemas(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the schemas, for their enums: %w", err)
	}
	for _, schema := range schemas {
		masker.KeepEnums(schema.Schema)
	}
	enums, err := masker.Apply(events)
	if len(enums) > 0 {
		notes = []string{"These look like enums, and are not masked: " + strings.Join(enums, ", ") + ". To mask one, use --hide PATH."}
	}
	return notes, err
}
