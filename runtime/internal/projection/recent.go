package projection

import "bytes"

// maxKeptBytes bounds a request and its result, if they are to be kept.
const maxKeptBytes = 1 << 20

// keptResult holds until its fold moves on, since a query changes nothing and
// a guest is deterministic.
type keptResult struct {
	offset          uint64
	request, result []byte
}

func (f *fold) keep(k keptResult) {
	if len(k.request)+len(k.result) <= maxKeptBytes {
		f.change(func() {
			copy(f.kept[1:], f.kept[:])
			f.kept[0] = k
		})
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
