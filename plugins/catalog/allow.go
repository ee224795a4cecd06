package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/plugins/internal/argument"
	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

const maxPatterns = 256

type allowArguments struct {
	Project       *string    `json:"project,omitempty"`
	OrGlobal      *bool      `json:"or_global,omitempty" doc:"With project, also the notes that have none."`
	OrNoProject   *bool      `json:"or_no_project,omitempty" doc:"With project, also the events that have none."`
	NoProject     *bool      `json:"no_project,omitempty" doc:"Only the events that have no project."`
	Agent         *string    `json:"agent,omitempty"`
	SessionID     *string    `json:"session_id,omitempty"`
	EntityID      *string    `json:"entity_id,omitempty"`
	Types         []string   `json:"types,omitempty" doc:"Event types, or prefixes that end in *. An event must fit one."`
	NodeType      *string    `json:"node_type,omitempty"`
	Since         *time.Time `json:"since,omitempty" doc:"The earliest timestamp to include."`
	Until         *time.Time `json:"until,omitempty" doc:"The latest timestamp to include."`
	Foreign       *bool      `json:"foreign,omitempty" doc:"Only the events whose recall text is not English."`
	IncludeHidden *bool      `json:"include_hidden,omitempty" doc:"Include events that are no longer live."`
	AsOf          sdk.AsOf   `json:"-"`
}

type allowResult struct {
	Bitmap []byte `json:"bitmap" doc:"Offsets, as a portable 64-bit Roaring bitmap."`
	Count  uint64 `json:"count"`
}

func (a *allowArguments) check() error {
	if a.Since != nil && a.Until != nil && a.Since.After(*a.Until) {
		return errors.New("since is later than until, so nothing could fit: swap them")
	}
	if len(a.Types) > maxPatterns {
		return fmt.Errorf("types has %d patterns, past the limit of %d: use a prefix", len(a.Types), maxPatterns)
	}
	for _, pattern := range a.Types {
		if pattern == "" || strings.Contains(strings.TrimSuffix(pattern, "*"), "*") {
			return fmt.Errorf(`types has %.200q: give an event type, or a prefix with one "*" at its end`, pattern)
		}
	}
	return nil
}

func (c *catalog) allow(a allowArguments) (allowResult, error) {
	if err := a.check(); err != nil {
		return allowResult{}, err
	}
	var allowed *roaring64.Bitmap
	if argument.Given(a.IncludeHidden) {
		allowed = c.upTo(c.all.Bitmap(), a.AsOf.Offset())
	} else {
		allowed = c.recallable(a.AsOf.Offset())
	}
	for _, filter := range [...]struct {
		facet *facet
		value *string
	}{{&c.entities, a.EntityID}, {&c.scopes[rules.Session], a.SessionID}, {&c.nodeTypes, a.NodeType}, {&c.scopes[rules.Agent], a.Agent}} {
		if argument.Given(filter.value) != "" {
			allowed = roaring64.And(allowed, filter.facet.offsets(filter.facet.names.Find(*filter.value)))
		}
	}
	if fitting := c.ofProject(&a); fitting != nil {
		allowed = roaring64.And(allowed, fitting)
	}
	if argument.Given(a.Foreign) {
		allowed = roaring64.And(allowed, c.foreign.Bitmap())
	}
	if len(a.Types) > 0 {
		allowed = roaring64.And(allowed, c.ofTypes(a.Types))
	}
	if a.Since != nil || a.Until != nil {
		allowed = roaring64.And(allowed, c.between(a.Since, a.Until))
	}
	allowed.RunOptimize()
	bitmap, err := allowed.ToBytes()
	if err != nil {
		return allowResult{}, fmt.Errorf("encode the bitmap: %w", err)
	}
	return allowResult{Bitmap: bitmap, Count: allowed.GetCardinality()}, nil
}

// ofProject returns nil if the arguments ask for every project.
func (c *catalog) ofProject(a *allowArguments) *roaring64.Bitmap {
	if argument.Given(a.NoProject) {
		return c.projectless.Bitmap()
	} else if argument.Given(a.Project) == "" {
		return nil
	}
	projects := &c.scopes[rules.Project]
	own := projects.offsets(projects.names.Find(*a.Project))
	switch {
	case argument.Given(a.OrNoProject):
		return roaring64.Or(own, c.projectless.Bitmap())
	case argument.Given(a.OrGlobal):
		return roaring64.Or(own, c.global.Bitmap())
	}
	return own
}

func (c *catalog) ofTypes(patterns []string) *roaring64.Bitmap {
	union := roaring64.New()
	for number := uint32(1); number <= c.types.names.Len(); number++ {
		eventType := c.types.names.Name(number)
		if slices.ContainsFunc(patterns, func(pattern string) bool { return abi.Match(pattern, eventType) }) {
			union.Or(c.types.offsets(number))
		}
	}
	return union
}
