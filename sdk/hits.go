package sdk

import (
	"math"
	"strconv"
)

// Hits is the answer of an arm: events by offset, the best first.
type Hits struct {
	Hits []Hit `json:"hits"`
	// Ideal, if the arm can tell, is the score of an event that matches the whole
	// question. Recall trusts an arm less when its best hit falls short of it.
	Ideal float64 `json:"ideal,omitempty"`
}

// Hit is one ranked event. A score is positive, and higher is better.
type Hit struct {
	Offset uint64  `json:"offset"`
	Score  float64 `json:"score"`
}

// encode gives the bytes that encoding/json would, several times sooner in the
// sandbox. It leaves to that package the answers with unusual numbers.
func (h *Hits) encode() (data []byte, ok bool) {
	data, ok = append(make([]byte, 0, 48*(len(h.Hits)+1)), `{"hits":[`...), h.Hits != nil
	number := func(n float64) {
		ok = ok && math.Abs(n) >= 1e-6 && math.Abs(n) < 1e21
		data = strconv.AppendFloat(data, n, 'f', -1, 64)
	}
	for i, hit := range h.Hits {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(strconv.AppendUint(append(data, `{"offset":`...), hit.Offset, 10), `,"score":`...)
		number(hit.Score)
		data = append(data, '}')
	}
	data = append(data, ']')
	if h.Ideal != 0 {
		data = append(data, `,"ideal":`...)
		number(h.Ideal)
	}
	return append(data, '}'), ok
}
