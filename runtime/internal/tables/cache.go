package tables

import "sync"

const (
	rowCacheBytes = 64 << 20
	// maxCachedRowBytes keeps a few large rows from pushing out many small ones.
	maxCachedRowBytes = 4 << 10
	// cachedRowOverheadBytes is about what an entry takes beside its name and value.
	cachedRowOverheadBytes = 96
)

// rowCache holds the newest value of the rows that batches have read lately.
// When its young half is full, the old one goes.
type rowCache struct {
	maxBytes int

	mu         sync.Mutex
	young, old map[string]*cachedRow
	youngBytes int
	// age counts the young halves that there have been.
	age uint64
}

type cachedRow struct {
	name string
	// value is replaced and never modified. It is empty if the row has no version.
	value []byte
	// age is the cache's while the row is in the young half.
	age uint64
}

func (c *rowCache) get(name []byte) (_ *cachedRow, value []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached := c.young[string(name)]
	if cached == nil {
		cached = c.old[string(name)]
	}
	if cached == nil {
		return nil, nil
	}
	return cached, cached.value
}

// update takes in the rows of a batch that has committed.
func (c *rowCache) update(rows map[string]*pendingRow) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, row := range rows {
		switch value := row.value(); {
		case len(value) > maxCachedRowBytes || !row.loaded:
			delete(c.young, name)
			delete(c.old, name)
		case row.cached != nil && row.cached.age == c.age:
			c.youngBytes += len(value) - len(row.cached.value)
			row.cached.value = value
		default:
			if c.young == nil {
				c.young = map[string]*cachedRow{}
			}
			c.young[name] = &cachedRow{name: name, value: value, age: c.age}
			c.youngBytes += len(name) + len(value) + cachedRowOverheadBytes
		}
		if c.youngBytes > c.maxBytes/2 {
			c.keepOnly(c.young)
		}
	}
}

func (c *rowCache) keepOnly(old map[string]*cachedRow) {
	c.young, c.old, c.youngBytes = nil, old, 0
	c.age++
}

func (c *rowCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keepOnly(nil)
}
