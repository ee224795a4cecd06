// Package registry keeps what an operator has set up (plugins, schemas, skips
// and dismissals) as events in the log's system tenant, and folds them into a [State].
//
// It may import the log, runtime/event and sdk/abi.
package registry

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/users"
)

// format is the version of every payload written here.
const format = 1

const (
	typeInstalled     = "memrt.plugin.installed"
	typeRemoved       = "memrt.plugin.removed"
	typeSkipped       = "memrt.plugin.skipped"
	typeRetried       = "memrt.plugin.retried"
	typeDismissed     = "memrt.plugin.dismissed"
	typeSchemaSet     = "memrt.schema.registered"
	typeSchemaRemoved = "memrt.schema.removed"
)

// Release is one installed version of a plugin.
type Release struct {
	Name string `json:"name"`
	// Builtin stands for whichever version the running memrt carries, and has
	// no hash, chunks or manifest in the log.
	Builtin  bool            `json:"builtin,omitempty"`
	Hash     string          `json:"hash,omitempty"`
	Chunks   int             `json:"chunks,omitempty"`
	Manifest json.RawMessage `json:"manifest,omitempty"`
	// Tenants is sorted, and empty if the plugin serves all.
	Tenants []string `json:"tenants,omitempty"`

	InstalledAt time.Time `json:"-"`
	// Offset is that of its install in the system tenant, which orders installs whatever the clock did.
	Offset uint64 `json:"-"`
}

// Serves reports whether the release has a projection for a tenant.
func (r *Release) Serves(tenant string) bool {
	_, named := slices.BinarySearch(r.Tenants, users.Tenant(tenant))
	return named || len(r.Tenants) == 0
}

// Slot is what stands under one plugin name.
type Slot struct {
	Current Release
	// Previous is what a rollback returns to, or nil.
	Previous *Slot
}

// Skip names events that one module is not to be given. A new module gets them
// again, since it may well be the fix.
type Skip struct {
	Hash    string   `json:"hash"`
	Tenant  string   `json:"tenant"`
	Offsets []uint64 `json:"offsets"`
}

// Dismissal is all that an operator has accepted of one module's dead letters and drift in one tenant.
// It replaces the one before. Its fields are those of the engine's Dismissed.
type Dismissal struct {
	Through uint64   `json:"through,omitempty"`
	Count   uint64   `json:"count,omitempty"`
	Offsets []uint64 `json:"offsets,omitempty"`
	Drift   []string `json:"drift,omitempty"`
}

type dismissal struct {
	Hash   string `json:"hash"`
	Tenant string `json:"tenant"`
	Dismissal
}

// State is the system tenant, folded. It is never changed once made.
type State struct {
	Plugins map[string]Slot
	// Schemas holds the registered payload schemas, by event type.
	Schemas map[string]json.RawMessage
	// Skips holds sorted offsets, by module hash and tenant.
	Skips map[string]map[string][]uint64
	// Dismissals are by module hash and tenant too.
	Dismissals map[string]map[string]Dismissal

	offset uint64
}

// record is the payload of a system event.
type record struct {
	Format    int             `json:"format"`
	Release   *Release        `json:"release,omitempty"`
	Rollback  bool            `json:"rollback,omitempty"`
	Dismissal *dismissal      `json:"dismissal,omitempty"`
	Plugin    string          `json:"plugin,omitempty"`
	Skip      *Skip           `json:"skip,omitempty"`
	EventType string          `json:"event_type,omitempty"`
	Schema    json.RawMessage `json:"schema,omitempty"`
}

// Initial returns the state of a new store, which has the built-in plugins.
func Initial(builtins []string) *State {
	s := &State{
		Plugins: map[string]Slot{}, Schemas: map[string]json.RawMessage{},
		Skips: map[string]map[string][]uint64{}, Dismissals: map[string]map[string]Dismissal{},
	}
	for _, name := range builtins {
		s.Plugins[name] = Slot{Current: Release{Name: name, Builtin: true}}
	}
	return s
}

// Refreshed returns the state after whatever the log has gained since s.
func (s *State) Refreshed(ctx context.Context, l log.Log) (*State, error) {
	next := &State{maps.Clone(s.Plugins), maps.Clone(s.Schemas), maps.Clone(s.Skips), maps.Clone(s.Dismissals), s.offset}
	for e, err := range l.Read(ctx, log.SystemTenant, log.Filter{After: s.offset, Types: []string{"memrt.plugin.*", "memrt.schema.*"}}) {
		if err != nil {
			return nil, err
		}
		var r record
		if log.Decode(&e, &r, format) != nil || !next.fold(&e, &r) {
			return nil, log.UnknownFormat(&e)
		}
		next.offset = e.Offset
	}
	return next, nil
}

func (s *State) fold(e *event.Event, r *record) (known bool) {
	switch {
	case e.Type == typeInstalled && r.Release != nil:
		r.Release.InstalledAt, r.Release.Offset = e.RecordedAt, e.Offset
		s.foldInstall(r.Release, r.Rollback)
	case e.Type == typeDismissed && r.Dismissal != nil:
		byTenant := map[string]Dismissal{}
		maps.Copy(byTenant, s.Dismissals[r.Dismissal.Hash])
		byTenant[r.Dismissal.Tenant], s.Dismissals[r.Dismissal.Hash] = r.Dismissal.Dismissal, byTenant
	case e.Type == typeRemoved:
		delete(s.Plugins, r.Plugin)
	case (e.Type == typeSkipped || e.Type == typeRetried) && r.Skip != nil:
		s.foldSkip(r.Skip, e.Type == typeSkipped)
	case e.Type == typeSchemaSet:
		s.Schemas[r.EventType] = r.Schema
	case e.Type == typeSchemaRemoved:
		delete(s.Schemas, r.EventType)
	default:
		return false
	}
	return true
}

func (s *State) foldInstall(release *Release, isRollback bool) {
	slot := Slot{Current: *release}
	switch old, replaces := s.Plugins[release.Name]; {
	case !replaces:
	case !isRollback:
		slot.Previous = &old
	case old.Current.Hash == release.Hash && (old.Previous == nil || old.Previous.Current.Hash != release.Hash):
		slot.Previous = old.Previous // Two daemons have made the same rollback at once.
	case old.Previous != nil:
		slot.Previous = old.Previous.Previous
	}
	s.Plugins[release.Name] = slot
}

func (s *State) foldSkip(skip *Skip, skipped bool) {
	byTenant := map[string][]uint64{}
	maps.Copy(byTenant, s.Skips[skip.Hash])
	offsets := slices.DeleteFunc(slices.Clone(byTenant[skip.Tenant]), func(o uint64) bool { return slices.Contains(skip.Offsets, o) })
	if skipped {
		offsets = append(offsets, skip.Offsets...)
		slices.Sort(offsets)
	}
	byTenant[skip.Tenant], s.Skips[skip.Hash] = offsets, byTenant
}

func write(ctx context.Context, l log.Log, eventType, entity string, r record) error {
	r.Format = format
	payload, err := json.Marshal(r)
	if err != nil {
		return err
	}
	_, err = l.Append(ctx, log.SystemTenant, []event.Event{{ID: event.NewID(), Type: eventType, EntityID: entity, Payload: payload}})
	return err
}

// Install makes a release current. Its module must be stored already.
func Install(ctx context.Context, l log.Log, release Release) error {
	return write(ctx, l, typeInstalled, "plugin:"+release.Name, record{Release: &release})
}

// RollBack makes the previous release current, and drops the one that had replaced it.
func RollBack(ctx context.Context, l log.Log, previous Release) error {
	return write(ctx, l, typeInstalled, "plugin:"+previous.Name, record{Release: &previous, Rollback: true})
}

// SetDismissal records what an operator accepts of a module's projection of a tenant.
func SetDismissal(ctx context.Context, l log.Log, name, hash, tenant string, d Dismissal) error {
	return write(ctx, l, typeDismissed, "plugin:"+name, record{Plugin: name, Dismissal: &dismissal{hash, tenant, d}})
}

// Remove uninstalls a plugin.
func Remove(ctx context.Context, l log.Log, name string) error {
	return write(ctx, l, typeRemoved, "plugin:"+name, record{Plugin: name})
}

// SetSkipped records that an operator skips events, or no longer does.
func SetSkipped(ctx context.Context, l log.Log, name string, skip Skip, skipped bool) error {
	eventType := typeRetried
	if skipped {
		eventType = typeSkipped
	}
	return write(ctx, l, eventType, "plugin:"+name, record{Plugin: name, Skip: &skip})
}

// SetSchema registers an event type's schema, or removes it if schema is nil.
func SetSchema(ctx context.Context, l log.Log, eventType string, schema json.RawMessage) error {
	if schema == nil {
		return write(ctx, l, typeSchemaRemoved, "schemas", record{EventType: eventType})
	}
	return write(ctx, l, typeSchemaSet, "schemas", record{EventType: eventType, Schema: schema})
}
