// The nearest plugin takes over search by meaning, with an exact scan of every
// embedding. It leaves out the vectors that callers bring.
//
// It imports only the SDK.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
)

func newPlugin() *sdk.Plugin {
	x := &index{spaces: map[space]map[uint64]*source{}}
	p := sdk.New("nearest", "1.0.0", sdk.Role(abi.RoleMeaning))
	sdk.On(p, "*", x.addText)
	sdk.On(p, "memrt.embedding.derived", x.addEmbedding)
	sdk.Query(p, "search", x.search, sdk.Example(searchArguments{Vector: []float64{1, 2, 1, 3, 1}, Limit: 10}))
	sdk.Query(p, "missing", x.missing, sdk.Example(missingArguments{Model: "any", Limit: 10}))
	return p
}

func init() { sdk.Export(newPlugin()) }

func main() {}

type index struct {
	// texts holds the offsets of the events that have recall text.
	texts []uint64
	// spaces holds what has been embedded, by offset.
	spaces map[space]map[uint64]*source
}

// space holds the vectors that can be compared with one another.
type space struct {
	model     string
	dimension int
}

// source is an event's vectors, one for each chunk of its text that has been embedded.
type source struct {
	vectors [][]float64
	chunks  int
}

type text struct {
	Text string `memrt:"text"`
}

func (x *index) addText(e sdk.Event, _ text) error {
	x.texts = append(x.texts, e.Offset)
	return nil
}

// embedding has ten bits for each dimension: the upper eight in Vector, and the rest in Fine.
type embedding struct {
	SourceOffset uint64 `json:"source_offset"`
	Model        string `json:"model"`
	Chunks       int    `json:"chunks"`
	Vector       []byte `json:"vector"`
	Fine         []byte `json:"fine"`
}

func (x *index) addEmbedding(_ sdk.Event, e embedding) error {
	if 4*len(e.Fine) < len(e.Vector) {
		return errors.New("fine is too short for vector")
	}
	vector := make([]float64, len(e.Vector))
	for i, upper := range e.Vector {
		lower := e.Fine[i/4] >> (i % 4 * 2) & 3
		vector[i] = 4*float64(int8(upper)) + float64(lower)
	}
	in := space{e.Model, len(vector)}
	if x.spaces[in] == nil {
		x.spaces[in] = map[uint64]*source{}
	}
	s := cmp.Or(x.spaces[in][e.SourceOffset], &source{chunks: e.Chunks})
	s.vectors = append(s.vectors, vector)
	x.spaces[in][e.SourceOffset] = s
	return nil
}

type searchArguments struct {
	Vector []float64 `json:"vector"`
	Model  string    `json:"model,omitempty"`
	Limit  uint      `json:"limit"`
	// KnownBy matters only to brought vectors. Allow keeps embeddings to the past.
	KnownBy uint64 `json:"known_by,omitempty"`
	Allow   sdk.Allow
}

func (x *index) search(a searchArguments) (sdk.Hits, error) {
	var fitting []space
	for in := range x.spaces {
		if in.dimension == len(a.Vector) && (in.model == a.Model || a.Model == "") {
			fitting = append(fitting, in)
		}
	}
	if len(fitting) != 1 && len(x.texts) > 0 {
		return sdk.Hits{}, fmt.Errorf("%d sets of embeddings fit the model %q and %d dimensions", len(fitting), a.Model, len(a.Vector))
	}
	hits := []sdk.Hit{}
	for _, in := range fitting {
		for offset, s := range x.spaces[in] {
			if score := s.nearness(a.Vector); score > 0 && a.Allow.Contains(offset) {
				hits = append(hits, sdk.Hit{Offset: offset, Score: score})
			}
		}
	}
	slices.SortFunc(hits, func(a, b sdk.Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Offset, a.Offset)) })
	return sdk.Hits{Hits: hits[:min(uint(len(hits)), a.Limit)]}, nil
}

// nearness is the cosine of the chunk that is closest to a question.
func (s *source) nearness(question []float64) (best float64) {
	for _, vector := range s.vectors {
		best = max(best, dot(vector, question)/math.Sqrt(dot(vector, vector)*dot(question, question)))
	}
	return best
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

type missingArguments struct {
	Model     string `json:"model"`
	Dimension int    `json:"dimension,omitempty"`
	Limit     int    `json:"limit"`
	Allow     sdk.Allow
}

type backlog struct {
	Offsets []uint64 `json:"offsets"`
	Count   int      `json:"count"`
}

// missing tells memrt what to embed next, and how much a search would leave out.
func (x *index) missing(a missingArguments) (b backlog, _ error) {
	for _, offset := range x.texts {
		if !a.Allow.Contains(offset) || x.embedded(offset, a.Model, a.Dimension) {
			continue
		}
		b.Count++
		if len(b.Offsets) < a.Limit {
			b.Offsets = append(b.Offsets, offset)
		}
	}
	return b, nil
}

// embedded takes a dimension of 0 for any.
func (x *index) embedded(offset uint64, model string, dimension int) bool {
	for in, sources := range x.spaces {
		s := sources[offset]
		if s != nil && len(s.vectors) >= s.chunks && in.model == model && (dimension == 0 || in.dimension == dimension) {
			return true
		}
	}
	return false
}
