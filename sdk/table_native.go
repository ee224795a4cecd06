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

type tableHost = TableHost

// SetTableHost says where the plugin's tables are in a native build.
func (p *Plugin) SetTableHost(host TableHost) { p.tableHost = host }

func (t *table) host() TableHost {
	if t.plugin.tableHost == nil {
		panic("the table " + t.name + " is used outside a handler or a query: in a test, run the plugin with sdktest.New")
	}
	return t.plugin.tableHost
}

func tableGet(t *table, key string) (row []byte, found bool) { return t.host().Get(t.index, key) }

func tablePut(t *table, key string, row []byte) { t.host().Put(t.index, key, row) }

func tableDelete(t *table, key string) { t.host().Delete(t.index, key) }

func tableScan(t *table, scan, _ []byte) (page []byte) { return t.host().Scan(t.index, scan) }
