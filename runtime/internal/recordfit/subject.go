package recordfit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/codec"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/plugins"
	"github.com/memrt/memrt/runtime/internal/schemaregistry"
	"github.com/memrt/memrt/runtime/internal/source"
	"github.com/memrt/memrt/runtime/internal/sources"
	"github.com/memrt/memrt/runtime/kafka"
	"github.com/memrt/memrt/sdk/abi"
)

// Subject is the versions of a topic's schema in a registry.
type Subject struct {
	Registry *kafka.Registry
	Name     string
	// EventTypes are the types of the records' events, or for Debezium's envelopes the table.
	EventTypes []string
	// Message is the records' Protobuf message. The default is the first of each version.
	Message string
	// Mapping is the source's, where that moves or adds to the payload.
	Mapping url.Values
	// FromVersion leaves out the versions before it, whose records are gone.
	FromVersion int
}

// SubjectFit is how a plugin fits a subject.
type SubjectFit struct {
	// Versions are those that were checked. There are none if the plugin reads none of the types.
	Versions []int
	Misfits  []Misfit
}

// Misfit is one way in which a plugin does not fit some versions of a subject.
type Misfit struct {
	plugins.Break
	Versions []int
	// Doubtful means that records name their type, and this may concern only types that the plugin does not read.
	Doubtful bool
}

// TopicSubjects returns the subject TOPIC-value of a source with a registry, with the types that a
// sample of its records become. There is one for each Protobuf message among those.
func TopicSubjects(ctx context.Context, request sources.SampleRequest) (subjects []Subject, _ error) {
	options := request.Source
	if options.Registry == nil {
		return nil, nil
	}
	sampled, err := sources.SampleSource(ctx, request)
	types := map[string][]string{}
	for _, r := range sampled {
		if r.Event != nil && r.Decoded && !slices.Contains(types[r.Message], r.Event.Type) {
			types[r.Message] = append(types[r.Message], r.Event.Type)
		}
	}
	for _, message := range slices.Sorted(maps.Keys(types)) {
		subjects = append(subjects, Subject{
			Registry: options.Registry, Name: options.Address.Topic + "-value", EventTypes: types[message], Message: message, Mapping: options.Mapping,
		})
	}
	return subjects, err
}

// CheckSubject holds a plugin to every version of a subject, since a topic may have records of
// each. Only the newest must have the fields that are optional to the plugin. It fails with
// [fault.ErrNotFound] for no such subject, and [fault.ErrInvalid] for one that describes no payload.
func CheckSubject(ctx context.Context, manifest *abi.Manifest, subject Subject) (SubjectFit, error) {
	if subject.Registry == nil || len(subject.EventTypes) == 0 {
		return SubjectFit{}, fault.Invalid("the subject %s needs a registry and an event type", subject.Name)
	}
	c := subjectCheck{Subject: subject}
	var errs [3]error
	c.binder, errs[0] = binderOf(manifest)
	c.mapping, errs[1] = newMapping(subject.Mapping, subject.EventTypes[0])
	c.client, errs[2] = schemaregistry.New(subject.Registry)
	if err := errors.Join(errs[:]...); err != nil {
		return SubjectFit{}, fault.Invalid("%w", err)
	}
	versions, err := c.versions(ctx)
	if err != nil {
		return SubjectFit{}, err
	}
	for i, version := range versions {
		if err := c.check(ctx, version, i == len(versions)-1); err != nil {
			return SubjectFit{}, err
		}
	}
	return c.fit, nil
}

type subjectCheck struct {
	Subject
	binder  *bind.Binder
	mapping *source.Mapping
	client  *schemaregistry.Client
	fit     SubjectFit
}

func (c *subjectCheck) versions(ctx context.Context) ([]int, error) {
	versions, err := c.client.Versions(ctx, c.Name)
	versions = slices.DeleteFunc(versions, func(v int) bool { return v < c.FromVersion })
	switch {
	case errors.Is(err, schemaregistry.ErrNotFound):
		return nil, fault.NotFound("the registry has no subject %s", c.Name)
	case err != nil:
		return nil, fault.Unavailable("%w", err)
	case len(versions) == 0:
		return nil, fmt.Errorf("the subject %s has no version from %d on", c.Name, c.FromVersion)
	}
	return versions, nil
}

func (c *subjectCheck) check(ctx context.Context, version int, newest bool) error {
	records, err := c.client.Version(ctx, c.Name, version)
	if _, unusable := errors.AsType[*schemaregistry.UnusableError](err); unusable {
		return fmt.Errorf("version %d of the subject %s cannot be used: %w", version, c.Name, err)
	} else if err != nil {
		return fault.Unavailable("version %d of the subject %s: %w", version, c.Name, err)
	}
	p, err := payloadsOf(records, c.Message, c.mapping, c.EventTypes)
	switch {
	case errors.Is(err, codec.ErrNoMessage) && !newest:
		return nil // No record of this message can have that version.
	case errors.Is(err, codec.ErrNoMessage):
		return fmt.Errorf("version %d of the subject %s: %w", version, c.Name, err)
	case err != nil:
		return fault.Invalid("version %d of the subject %s: %w", version, c.Name, err)
	}
	misfits, reads, err := p.misfits(c.binder)
	if reads {
		c.fit.Versions = append(c.fit.Versions, version)
	}
	for _, m := range misfits {
		if newest || !m.harmless {
			c.add(m, version)
		}
	}
	return err
}

func (c *subjectCheck) add(m misfit, version int) {
	i := slices.IndexFunc(c.fit.Misfits, func(known Misfit) bool { return known.Break == m.Break })
	if i < 0 {
		i, c.fit.Misfits = len(c.fit.Misfits), append(c.fit.Misfits, Misfit{Break: m.Break, Doubtful: m.doubtful})
	}
	c.fit.Misfits[i].Versions = append(c.fit.Misfits[i].Versions, version)
}
