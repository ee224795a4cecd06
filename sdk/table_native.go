//go:build !wasm

package sdk

// TableHost stands in for the host's table functions in a native build. Package
// sdktest has one; a plugin has no reason to.
type TableHost interface {
	Get(table uint32, key string) (row []byte, found bool)
	Put(table uint32, key string, row []byte)
	Delete(table uint32, key string)
	// Scan takes and returns the bytes that the ABI's table_scan does.
	Scan(table uint32, scan []byte) (page []byte)
}

type tableHost struct{ given TableHost }

// SetTableHost says where the plugin's tables are in a native build.
func (p *Plugin) SetTableHost(host TableHost) { p.tableHost.given = host }

func (h tableHost) of(t *table) TableHost {
	if h.given == nil {
		panic("the table " + t.name + " is used outside a handler or a query: in a test, run the plugin with sdktest.New")
	}
	return h.given
}

func (h tableHost) get(t *table, key string) (row []byte, found bool) {
	return h.of(t).Get(t.index, key)
}

func (h tableHost) put(t *table, key string, row []byte) { h.of(t).Put(t.index, key, row) }

func (h tableHost) delete(t *table, key string) { h.of(t).Delete(t.index, key) }

func (h tableHost) scan(t *table, scan, _ []byte) (page []byte) { return h.of(t).Scan(t.index, scan) }
