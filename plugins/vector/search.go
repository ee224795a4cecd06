package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/plugins/vector/internal/space"
	"github.com/memrt/memrt/sdk"
)

var limitRange = argument.Range{Name: "limit", Min: 1, Max: 10_000, Default: 10}

// scope is the arguments that search and similar share.
type scope struct {
	Model *string `json:"model,omitempty" doc:"The space's model. It may be left out if only one space fits."`
	Limit *int    `json:"limit,omitempty" doc:"The most hits to return; 10 by default."`
	Exact *bool   `json:"exact,omitempty" doc:"Score every vector, with no coarse pass."`
	Allow sdk.Allow
	AsOf  sdk.AsOf
}

func (a scope) request() (r space.Request, err error) {
	r = space.Request{MaxOffset: math.MaxUint64, Allow: a.Allow, Exact: argument.Given(a.Exact)}
	if r.Limit, err = limitRange.Read(a.Limit); err == nil {
		r.Allowed, err = bitmapOf(a.Allow)
	}
	return r, err
}

type searchArguments struct {
	Vector  []float64 `json:"vector" doc:"What to look for. Only its direction counts."`
	KnownBy *uint64   `json:"known_by,omitempty" doc:"Search the events up to this offset, with brought vectors as they were then."`
	scope
}

type searchResult struct {
	Hits    []space.Hit `json:"hits"`
	Vectors int         `json:"vectors" doc:"The offsets that have a vector in the space, whatever known_by is."`
}

func (x *index) search(a searchArguments) (searchResult, error) {
	r, err := a.request()
	if err != nil {
		return searchResult{}, err
	}
	if r.Probe, err = space.NewProbe(a.Vector); err != nil {
		return searchResult{}, fmt.Errorf("vector %w", err)
	}
	x, resume := x.asOf(a.AsOf.Offset())
	defer resume()
	m, err := x.spaceOfDimension(argument.Given(a.Model), len(a.Vector))
	if m == nil {
		return searchResult{Hits: []space.Hit{}}, err
	}
	if a.KnownBy != nil {
		r.MaxOffset = *a.KnownBy
		defer m.Rewind(*a.KnownBy)()
	}
	return searchResult{m.Search(r), m.sources}, nil
}

// spaceOfDimension returns nil, and no error, if the model has no vectors yet.
func (x *index) spaceOfDimension(model string, dimension int) (*modelSpace, error) {
	named := x.spacesOf(model)
	fitting := those(named, func(m *modelSpace) bool { return m.Dimension() == dimension })
	switch {
	case len(named) == 0:
		return nil, x.checkRoom(model)
	case len(fitting) == 0:
		return nil, fmt.Errorf("vector has %d dimensions, but %s: embed the question with the model that made the stored vectors",
			dimension, describe(named))
	case len(fitting) > 1:
		return nil, fmt.Errorf("vector has %d dimensions, and so do %d spaces (%s): name one as model", dimension, len(fitting), describe(fitting))
	}
	return fitting[0], nil
}

type similarArguments struct {
	Offset   *uint64 `json:"offset,omitempty" doc:"The event to compare with."`
	EntityID *string `json:"entity_id,omitempty" doc:"In place of offset, a node or the entity of a brought vector."`
	scope
}

type similarResult struct {
	Hits    []space.Hit `json:"hits"`
	Offset  uint64      `json:"offset" doc:"The event that the hits are like."`
	Model   string      `json:"model"`
	Vectors int         `json:"vectors" doc:"The offsets that have a vector in the space."`
}

func (x *index) similar(a similarArguments) (similarResult, error) {
	r, err := a.request()
	if err != nil {
		return similarResult{}, err
	}
	x, resume := x.asOf(a.AsOf.Offset())
	defer resume()
	offset, err := x.offsetOf(a)
	if err != nil {
		return similarResult{}, err
	}
	model := argument.Given(a.Model)
	if model != "" && len(x.spacesOf(model)) == 0 {
		return similarResult{[]space.Hit{}, offset, model, 0}, x.checkRoom(model)
	}
	m, err := x.spaceHolding(model, offset)
	if err != nil {
		return similarResult{}, err
	}
	if r.Probe, err = space.NewProbe(m.Mean(offset)); err != nil {
		return similarResult{}, fmt.Errorf("the vectors of offset %d cancel each other out: use search", offset)
	}
	limit := r.Limit
	r.Limit++
	hits := slices.DeleteFunc(m.Search(r), func(hit space.Hit) bool { return hit.Offset == offset })
	return similarResult{hits[:min(len(hits), limit)], offset, m.model, m.sources}, nil
}

func (x *index) offsetOf(a similarArguments) (uint64, error) {
	if (a.Offset == nil) == (a.EntityID == nil) {
		return 0, errors.New("give either offset or entity_id")
	}
	if a.Offset != nil {
		return *a.Offset, nil
	}
	switch s := x.version(x.find(rules.NodeOfVector(*a.EntityID))); {
	case s.latest != 0:
		return s.latest, nil
	case s.deleted:
		return 0, fmt.Errorf("the node %.200q is deleted: ask about a time before that", rules.NodeOfVector(*a.EntityID))
	case s.space != 0:
		return x.spaces[s.space-1].Offset(s.row), nil
	}
	return 0, fmt.Errorf("%.200q is no node and has no brought vector: give the offset of one of its events", *a.EntityID)
}

// spaceHolding returns the space in which an offset has a vector. Where a model
// has changed its dimension, that is the newer space.
func (x *index) spaceHolding(model string, offset uint64) (*modelSpace, error) {
	holding := those(x.spacesOf(model), func(m *modelSpace) bool { return m.Has(offset) })
	switch {
	case len(holding) == 0 && model != "":
		return nil, fmt.Errorf("offset %d has no vector of the model %.100q: run memrt sync to embed it, or see stats for the others", offset, model)
	case len(holding) == 0:
		return nil, fmt.Errorf("offset %d has no vector: run memrt sync to embed it, or store one for it", offset)
	case slices.ContainsFunc(holding, func(m *modelSpace) bool { return m.model != holding[0].model }):
		return nil, fmt.Errorf("offset %d has a vector in %d spaces (%s dimensions): name one as model", offset, len(holding), describe(holding))
	}
	return holding[len(holding)-1], nil
}
