package bert

import (
	"math"
	"runtime"
	"slices"

	"github.com/memrt/memrt/runtime/provider/local/internal/kernel"
)

// pass is the memory for taking a group of sequences through the layers. Their
// tokens lie end to end, with no padding between them. Lanes past the last
// token are computed too, but nothing reads them into a real token.
type pass struct {
	config Config
	tokens int
	yield  bool

	// state holds the tokens as dense panels, one after another.
	state []float32
	// Attention needs each sequence whole, whichever panels it falls in, so
	// these have a row of stride numbers for each feature.
	queries, keys, values, attended []float32
	stride                          int
	// These hold one panel each.
	scores, wide, change []float32
	scratch              kernel.Scratch

	// peaks is nil unless the pass is to find the outliers.
	peaks map[*linear][]float32
}

func (p *pass) reset(c Config, sequences []Sequence) {
	p.config, p.tokens = c, countTokens(sequences)
	lanes := divideUp(p.tokens, kernel.NarrowLanes) * kernel.NarrowLanes
	// The slack lets the last sequence's panels overhang. An odd number of
	// cache lines in a row spreads the rows over the cache's sets.
	p.stride = (lanes + kernel.NarrowLanes) | kernel.NarrowLanes
	for _, rows := range []*[]float32{&p.queries, &p.keys, &p.values, &p.attended} {
		resize(rows, c.Hidden*p.stride)
	}
	resize(&p.state, c.Hidden*lanes)
	resize(&p.scores, max(p.tokens, kernel.MinRows)*kernel.WideLanes)
	resize(&p.wide, c.Intermediate*kernel.WideLanes)
	resize(&p.change, c.Hidden*kernel.WideLanes)
	clear(p.state)
}

func resize(values *[]float32, count int) { *values = slices.Grow((*values)[:0], count)[:count] }

// lanesFor is the width of the next panel, when so many tokens are left.
func lanesFor(left int) int {
	if left <= kernel.NarrowLanes {
		return kernel.NarrowLanes
	}
	return kernel.WideLanes
}

// panel returns the panel of the state that holds a token, and its lane there.
func (p *pass) panel(token int) (panel kernel.Panel, lane int) {
	lane = token % kernel.WideLanes
	first := token - lane
	return kernel.Dense(p.state[first*p.config.Hidden:], p.config.Hidden, lanesFor(p.tokens-first)), lane
}

// window returns part of a matrix with a row for each feature, from an offset.
func (p *pass) window(matrix []float32, offset, rows, lanes int) kernel.Panel {
	return kernel.Panel{Data: matrix[offset:], Rows: rows, Lanes: lanes, Stride: p.stride}
}

func (p *pass) embed(m *Model, sequences []Sequence) {
	hidden, token := p.config.Hidden, 0
	for _, s := range sequences {
		for i, id := range s.Tokens {
			word, position, segment := m.words[int(id)*hidden:][:hidden], m.positions[i*hidden:], m.segments
			if s.SecondAt > 0 && i >= s.SecondAt {
				segment = segment[hidden:]
			}
			x, lane := p.panel(token)
			for row, w := range word {
				x.Data[row*x.Stride+lane] = w + segment[row] + position[row]
			}
			token++
		}
	}
	clear(p.change)
	for first := 0; first < p.tokens; first += kernel.WideLanes {
		x, _ := p.panel(first)
		kernel.AddNorm(x, kernel.Dense(p.change, hidden, x.Lanes), m.inputNorm)
	}
}

func (p *pass) apply(l *linear, dst, src kernel.Panel) {
	if p.peaks != nil {
		p.notePeaks(l, src)
	}
	if l.quantised != nil {
		l.quantised.Multiply(dst, src, &p.scratch)
		return
	}
	kernel.Multiply(dst, l.weights, src, l.bias)
}

func (p *pass) runLayer(l *layer, sequences []Sequence) {
	for first := 0; first < p.tokens; first += kernel.WideLanes {
		x, _ := p.panel(first)
		p.apply(&l.query, p.window(p.queries, first, x.Rows, x.Lanes), x)
		p.apply(&l.key, p.window(p.keys, first, x.Rows, x.Lanes), x)
		p.apply(&l.value, p.window(p.values, first, x.Rows, x.Lanes), x)
		p.giveWay()
	}
	// In order, because a sequence's last panel overhangs into the next one's.
	first := 0
	for _, s := range sequences {
		for head := range p.config.Heads {
			p.attend(head, first, len(s.Tokens))
		}
		first += len(s.Tokens)
	}
	for first := 0; first < p.tokens; first += kernel.WideLanes {
		p.giveWay()
		p.feedForward(l, first)
	}
}

// attend runs one head over the count tokens that start at first.
func (p *pass) attend(head, first, count int) {
	size := p.config.Hidden / p.config.Heads
	scale := float32(1 / math.Sqrt(float64(size)))
	offset := head*size*p.stride + first
	keys := kernel.Matrix{Data: p.keys[offset:], RowStride: 1, ColumnStride: p.stride}
	values := kernel.Matrix{Data: p.values[offset:], RowStride: p.stride, ColumnStride: 1}
	for done := 0; done < count; done += kernel.WideLanes {
		lanes := lanesFor(count - done)
		// A row for each key. Any that only make up the minimum are dropped.
		scores := kernel.Dense(p.scores, max(count, kernel.MinRows), lanes)
		kernel.Multiply(scores, keys, p.window(p.queries, offset+done, size, lanes), nil)
		scores.Rows = count
		kernel.Softmax(scores, scale)
		kernel.Multiply(p.window(p.attended, offset+done, size, lanes), values, scores, nil)
	}
}

// feedForward runs all that follows attention, for one panel.
func (p *pass) feedForward(l *layer, first int) {
	x, _ := p.panel(first)
	change := kernel.Dense(p.change, x.Rows, x.Lanes)
	wide := kernel.Dense(p.wide, p.config.Intermediate, x.Lanes)
	p.apply(&l.merge, change, p.window(p.attended, first, x.Rows, x.Lanes))
	kernel.AddNorm(x, change, l.attentionNorm)
	p.apply(&l.widen, wide, x)
	kernel.GELU(wide)
	p.apply(&l.narrow, change, wide)
	kernel.AddNorm(x, change, l.outputNorm)
}

func (p *pass) giveWay() {
	if p.yield {
		runtime.Gosched()
	}
}
