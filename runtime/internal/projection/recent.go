package projection

import "bytes"

const (
	keptResults = 4
	// maxKeptBytes bounds a request and its result, if they are to be kept.
	maxKeptBytes = 1 << 20
)

// keptResult holds until its fold moves on, since a query changes nothing and
// a guest is deterministic.
type keptResult struct {
	offset          uint64
	request, result []byte
}

func (f *fold) keep(k keptResult) {
	if len(k.request)+len(k.result) <= maxKeptBytes {
		f.change(func() { f.kept = append([]keptResult{k}, f.kept[:min(len(f.kept), keptResults-1)]...) })
	}
}

// recent returns the kept result of a request, or nil. Nobody may change it.
func (f *fold) recent(request []byte) ([]byte, State) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, k := range f.kept {
		if k.offset == f.state.Offset && !f.lost && bytes.Equal(k.request, request) {
			return k.result, f.state.glance()
		}
	}
	return nil, State{}
}
