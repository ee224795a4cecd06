package metadata

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/lastused"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/scope"
)

// maxColumns bounds the keys that are kept, over all tenants.
const maxColumns = 64

// Index keeps in memory the values of the keys last asked about. The zero value is ready.
type Index struct {
	columns lastused.List[*column]
}

// column is one key's values in one tenant, as far as the log has been read.
type column struct {
	tenant, key string

	mu      sync.Mutex
	through uint64
	cells   []cell // by offset
	// values are the distinct ones, numbered from 1. numbers finds one by its hash, and nodes that of a node.
	values         [][]scalar
	numbers, nodes map[uint64]uint32
}

type cell struct {
	offset uint64
	value  uint32
}

// Keep takes from offsets the events that do not fit every condition.
func (x *Index) Keep(ctx context.Context, l log.Log, tenant string, conditions []Condition, offsets *roaring64.Bitmap) error {
	for i := 0; i < len(conditions) && !offsets.IsEmpty(); i++ {
		fitting, err := x.column(tenant, conditions[i].key).fitting(ctx, l, &conditions[i], offsets.Maximum())
		if err != nil {
			return err
		}
		offsets.And(fitting)
	}
	return nil
}

// Drop forgets what was read of a tenant. It must follow every erasure.
func (x *Index) Drop(tenant string) { x.columns.Drop(tenant) }

func (x *Index) column(tenant, key string) *column {
	blank := &column{tenant: tenant, key: key, values: make([][]scalar, 1), numbers: map[uint64]uint32{}, nodes: map[uint64]uint32{}}
	return x.columns.Use(tenant, key, blank, maxColumns)
}

func (c *column) fitting(ctx context.Context, l log.Log, condition *Condition, through uint64) (*roaring64.Bitmap, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if through > c.through {
		for e, err := range l.Read(ctx, c.tenant, log.Filter{After: c.through, Through: through, Types: []string{"*"}}) {
			if err == nil {
				err = c.add(ctx, l, &e)
			}
			if err != nil {
				return nil, err
			}
			c.through = e.Offset
		}
		c.through = through
	}
	fits := make([]bool, len(c.values))
	for i, items := range c.values {
		fits[i] = slices.ContainsFunc(items, condition.fits)
	}
	var offsets []uint64
	for _, cell := range c.cells {
		if fits[cell.value] {
			offsets = append(offsets, cell.offset)
		}
	}
	return roaring64.BitmapOf(offsets...), nil
}

// add notes an event's value. One that states none inherits it, as it would its project.
func (c *column) add(ctx context.Context, l log.Log, e *event.Event) (err error) {
	value := c.stated(e)
	if value == 0 {
		value = rules.Inherit(scope.LinkOf(e), func(entityID string) uint32 { return c.nodes[maphash.String(seed, entityID)] }, func(id string) uint32 {
			var target event.Event
			if target, err = l.ByID(ctx, c.tenant, id); err != nil || target.EntityID != e.EntityID {
				return 0
			}
			return c.at(target.Offset)
		})
	}
	if err != nil && !errors.Is(err, log.ErrNotFound) {
		return err
	}
	if value != 0 {
		c.cells = append(c.cells, cell{e.Offset, value})
	}
	if e.Type == event.TypeNodeCreated || e.Type == event.TypeNodeUpdated {
		if node := maphash.String(seed, e.EntityID); value != c.nodes[node] {
			c.nodes[node] = value
		}
	}
	return nil
}

func (c *column) at(offset uint64) uint32 {
	if i, found := slices.BinarySearchFunc(c.cells, offset, func(c cell, offset uint64) int { return cmp.Compare(c.offset, offset) }); found {
		return c.cells[i].value
	}
	return 0
}

// stated returns the number of an event's own value, or 0 if that is absent, null or empty.
func (c *column) stated(e *event.Event) uint32 {
	raw := member(e.Metadata, c.key)
	if rules.Name(raw) == "" {
		return 0
	}
	hash := maphash.Bytes(seed, raw)
	if c.numbers[hash] == 0 {
		c.numbers[hash] = uint32(len(c.values))
		c.values = append(c.values, scalarsOf(raw))
	}
	return c.numbers[hash]
}

// member prefers a name with dots in it to a path.
func member(object []byte, key string) []byte {
	value := bind.Member(object, key)
	if first, rest, dotted := strings.Cut(key, "."); dotted && len(value) == 0 && len(object) > 0 {
		return member(bind.Member(object, first), rest)
	}
	return value
}
