package tables

import "sync"

const (
	rowCacheBytes = 48 << 20
	// maxCachedRowBytes keeps a few large rows from pushing out many small ones.
	maxCachedRowBytes = 4 << 10
	// cachedRowOverheadBytes is about what the map spends on an entry.
	cachedRowOverheadBytes = 80
)

// rowCache holds the newest value of rows that batches used lately, by name. An empty
// value means that the row has no version. When the young half is full, the old one goes.
type rowCache struct {
	mu         sync.Mutex
	young, old map[string]string
	youngBytes int
}

func (c *rowCache) get(name []byte) (value string, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value, ok := c.young[string(name)]; ok {
		return value, true
	}
	value, ok = c.old[string(name)]
	return value, ok
}

// update takes in the rows of a batch that has committed.
func (c *rowCache) update(rows map[string]*pendingRow) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, row := range rows {
		value := row.value()
		if len(value) > maxCachedRowBytes || !row.loaded {
			delete(c.young, name)
			delete(c.old, name)
			continue
		}
		if c.young == nil || c.youngBytes > rowCacheBytes/2 {
			c.young, c.old, c.youngBytes = map[string]string{}, c.young, 0
		}
		if before, ok := c.young[name]; ok {
			c.youngBytes -= len(before)
		} else {
			c.youngBytes += len(name) + cachedRowOverheadBytes
		}
		c.young[name] = string(value)
		c.youngBytes += len(value)
	}
}

func (c *rowCache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old, c.youngBytes = nil, nil, 0
}
