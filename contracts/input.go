package contracts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/contracts/recording"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/abi"
)

const builtinSource = "memrt's own writers"

// input is the events that a plugin is tested on.
type input struct {
	events []event.Event
	// places says where each event is, for a message.
	places  []string
	byID    map[string]int
	sources []Source
	// notes say what the samples of topics leave out, and faults, which leave out too much.
	notes, faults []string
}

// gather reads the events. The files come first, so that a bad one costs no compile.
func gather(ctx context.Context, module []byte, options Options) (_ *input, err error) {
	files := make([]*recording.Recording, len(options.Events))
	for i, path := range options.Events {
		if files[i], err = recording.ReadFile(path); err != nil {
			return nil, err
		}
	}
	in, names := &input{byID: map[string]int{}}, slices.Clone(options.Events)
	for _, topic := range options.Topics {
		r, err := recording.FromTopic(ctx, topic, recording.Options{})
		if err != nil {
			return nil, err
		}
		files, names, in.notes = append(files, r), append(names, "the topic "+topic.Source.Address.Topic), append(in.notes, r.Notes...)
		if r.Fault != "" {
			in.faults = append(in.faults, r.Fault)
		}
	}
	if options.Builtin || len(files) == 0 {
		r, err := builtinFor(ctx, module, options.CacheDir)
		if err != nil {
			return nil, err
		}
		in.add(builtinSource, r)
	}
	for i, name := range names {
		in.add(name, files[i])
	}
	return in, nil
}

// builtinFor derives embeddings, which is slow, only for a plugin that reads them.
func builtinFor(ctx context.Context, module []byte, cacheDir string) (*recording.Recording, error) {
	trial, err := runtime.Try(ctx, runtime.TrialRequest{Module: module, CacheDir: cacheDir})
	if err != nil {
		return nil, err
	}
	derived := slices.ContainsFunc(trial.Manifest().Reads, func(r abi.Read) bool { return strings.HasPrefix(r.EventType, abi.ReservedPrefix) })
	if err := trial.Close(); err != nil {
		return nil, err
	}
	if derived {
		return recording.BuiltinDerived(ctx, cacheDir)
	}
	return recording.Builtin(ctx)
}

func (in *input) add(name string, r *recording.Recording) {
	source := Source{Name: name, Events: len(r.Entries), Provenance: []recording.Provenance{}}
	for _, entry := range r.Entries {
		place := fmt.Sprintf("%s: line %d", name, entry.Line)
		if entry.Line == 0 {
			place = fmt.Sprintf("the event %q", entry.Event.ID)
		}
		if entry.Event.ID == "" {
			entry.Event.ID = fmt.Sprintf("event-%d", len(in.events)+1)
		}
		in.byID[entry.Event.ID] = len(in.events)
		in.events, in.places = append(in.events, entry.Event), append(in.places, place)

		const maxProvenances = 16
		switch {
		case entry.Provenance.Source == "":
			source.Unrecorded++
		case entry.Edited:
			source.Edited++
		case len(source.Provenance) < maxProvenances && !slices.Contains(source.Provenance, entry.Provenance):
			source.Provenance = append(source.Provenance, entry.Provenance)
		}
	}
	in.sources = append(in.sources, source)
}

func (in *input) place(eventID string) string { return in.places[in.byID[eventID]] }

// locate says which event it was that a store would refuse.
func (in *input) locate(err error) error {
	if refusal, ok := errors.AsType[*event.Error](err); ok && refusal.Index < len(in.places) {
		return fmt.Errorf("%s: %w. No writer could append this event", in.places[refusal.Index], err)
	}
	return err
}

func (s *suite) checkProvenance() {
	const remedy = "An event made by hand agrees with its reader, right or wrong. Record the real writer with 'memrt contract record'."
	for _, note := range s.input.notes {
		s.report.warn(Finding{Check: checkProvenance}, "%s", note)
	}
	for _, fault := range s.input.faults {
		s.report.fail(Finding{Check: checkProvenance}, "%s", fault)
	}
	for _, source := range s.input.sources {
		switch {
		case source.Unrecorded == source.Events:
			s.report.warn(Finding{Check: checkProvenance}, "%s has no provenance. %s", source.Name, remedy)
		case source.Unrecorded > 0:
			s.report.warn(Finding{Check: checkProvenance}, "%s has no provenance for %d of its %d events. %s", source.Name, source.Unrecorded, source.Events, remedy)
		}
		if source.Edited > 0 {
			s.report.warn(Finding{Check: checkProvenance}, "%s has %s edited since recording. %s", source.Name, count(source.Edited, "event"), remedy)
		}
	}
}
