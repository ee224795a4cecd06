package projection

import (
	"math"
	"path/filepath"
)

// Reach returns how far a projection has folded, in memory or else in its newest
// checkpoint, without waking it.
func (e *Engine) Reach(plugin *Plugin, tenant string) uint64 {
	e.mu.Lock()
	p := e.projections[key{plugin, tenant}]
	e.mu.Unlock()
	if p != nil {
		if live, _ := p.current(); live != nil {
			offset, _ := live.position()
			return offset
		}
	}
	return e.shelf(plugin, tenant).newest(math.MaxUint64)
}

// Outruns reports whether some tenant's checkpoints of one plugin are more than
// so many offsets ahead of those of another.
func (e *Engine) Outruns(plugin, other *Plugin, offsets uint64) bool {
	tenants, _ := e.FS.List(e.pluginDir(plugin)) // A directory that cannot be read holds nothing of use.
	for _, tenant := range tenants {
		newest := func(p *Plugin) uint64 {
			return (&shelf{fs: e.FS, dir: filepath.Join(e.pluginDir(p), tenant)}).newest(math.MaxUint64)
		}
		if newest(plugin) > newest(other)+offsets {
			return true
		}
	}
	return false
}
