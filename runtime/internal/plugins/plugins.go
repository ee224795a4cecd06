package plugins

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/registry"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/sdk/abi"
)

// Plugin describes an installed plugin.
type Plugin struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description,omitempty"`
	// Hash is the SHA-256 of the module, in hex.
	Hash    string `json:"hash"`
	Builtin bool   `json:"builtin"`
	// Tenants is empty if it serves all.
	Tenants     []string  `json:"tenants,omitempty"`
	InstalledAt time.Time `json:"installed_at,omitzero"`
	// Previous is the version that a rollback returns to.
	Previous string   `json:"previous,omitempty"`
	Reads    []string `json:"reads"`
	Queries  []string `json:"queries"`
	// Roles are those that it holds for some tenant, and Texts the event types whose recall text it gives.
	Roles []abi.Role `json:"roles,omitempty"`
	Texts []string   `json:"texts,omitempty"`
}

// Inspection says what a plugin may read, and what it has been getting.
type Inspection struct {
	Plugin
	Manifest   *abi.Manifest          `json:"manifest"`
	Projection setup.ProjectionStatus `json:"projection"`
	Arrivals   []Arrivals             `json:"arrivals"`
}

// Arrivals counts what has reached one of a plugin's declarations.
type Arrivals struct {
	EventType string `json:"event_type"`
	// Events fitted the declaration. Misfits did not, and were dead letters or,
	// for a wildcard, passed over.
	Events  uint64          `json:"events"`
	Misfits uint64          `json:"misfits"`
	Fields  []FieldArrivals `json:"fields"`
}

// FieldArrivals counts the events that had one declared field, other than as null.
type FieldArrivals struct {
	// Path is such as "payload.properties.domain", "metadata.project" or "text".
	Path     string `json:"path"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	// Rare is the plugin's reason for expecting it seldom.
	Rare   string `json:"rare,omitempty"`
	Events uint64 `json:"events"`
}

// PluginLog is the end of what a projection has printed.
type PluginLog struct {
	Text string `json:"text"`
}

// Plugins lists the installed plugins by name.
func (s *Service) Plugins(ctx context.Context) ([]Plugin, error) {
	if s.Background.Closing.Err() != nil {
		return nil, fault.ErrClosed
	}
	s.Setup.KeepCurrent(ctx)
	plugins := []Plugin{}
	for _, p := range s.Setup.Current().Sorted() {
		plugins = append(plugins, s.describe(p))
	}
	return plugins, nil
}

func (s *Service) describe(p *setup.Installed) Plugin {
	d := Plugin{
		Name: p.Name(), Version: p.Manifest.Version, Description: p.Manifest.Description, Hash: p.Hash,
		Builtin: p.Release.Builtin, Tenants: p.Release.Tenants, InstalledAt: p.Release.InstalledAt,
		Reads: p.Patterns(), Queries: []string{}, Texts: slices.Sorted(maps.Keys(p.Texts)),
	}
	d.Roles, _ = s.Setup.Current().Holds(p)
	if p.Previous != nil {
		d.Previous = p.Previous.Manifest.Version
	}
	for _, q := range p.Manifest.Queries {
		d.Queries = append(d.Queries, q.Name)
	}
	return d
}

// Remove uninstalls a plugin and deletes its checkpoints. The log is untouched.
func (s *Service) Remove(ctx context.Context, name string) (Plugin, error) {
	done, err := s.Setup.Administer(ctx)
	if err != nil {
		return Plugin{}, err
	}
	defer done()
	p, err := s.Setup.Current().Plugin(name)
	if err != nil {
		return Plugin{}, err
	}
	removed := s.describe(p)
	if err := registry.Remove(ctx, s.Log, name); err != nil {
		return Plugin{}, err
	}
	return removed, s.Setup.Refresh(ctx, nil)
}

// Inspect says what a plugin may read, and how often each field has arrived.
func (s *Service) Inspect(ctx context.Context, request setup.ProjectionRequest) (Inspection, error) {
	p, report, err := s.report(ctx, request)
	if err == nil && report.State.Overcounted {
		if err = s.Setup.Recount(ctx, request); err == nil {
			p, report, err = s.report(ctx, request)
		}
	}
	if err != nil {
		return Inspection{}, err
	}
	return Inspection{
		Plugin: s.describe(p), Manifest: p.Manifest,
		Projection: setup.StatusOf(p.Plugin, &report), Arrivals: arrivals(p.Binder, &report.State),
	}, nil
}

// PluginLog returns the end of what a projection has printed while folding.
func (s *Service) PluginLog(ctx context.Context, request setup.ProjectionRequest) (PluginLog, error) {
	_, report, err := s.report(ctx, request)
	return PluginLog{report.Output}, err
}

func (s *Service) report(ctx context.Context, request setup.ProjectionRequest) (*setup.Installed, projection.Report, error) {
	return s.Setup.Report(ctx, request, s.Reads.DeadlineAfter(request.Wait))
}

func arrivals(binder *bind.Binder, state *projection.State) []Arrivals {
	all := make([]Arrivals, len(binder.Reads))
	for i, read := range binder.Reads {
		tally := &state.Tallies[i]
		all[i] = Arrivals{EventType: read.EventType, Events: tally.Fit.Count, Misfits: tally.Events - tally.Fit.Count, Fields: []FieldArrivals{}}
		for j, field := range read.Fields {
			if len(field.Schema.Properties) > 0 && field.Parent < 0 {
				continue // The payload and the metadata are always there.
			}
			kind := cmp.Or(strings.Join(field.Schema.Type, " or "), "any")
			all[i].Fields = append(all[i].Fields, FieldArrivals{
				Path: field.Path, Type: kind, Required: field.Required, Rare: field.Schema.Rare, Events: tally.Fields[j].Count,
			})
		}
	}
	return all
}
