package recall

import (
	"math"

	"github.com/memrt/memrt/runtime/internal/plainjson"
	"github.com/memrt/memrt/runtime/internal/rank"
)

// Every recall reads thousands of numbers from these two results, so each is a [reads.PlainResult].

// armResult is an arm's answer.
type armResult rank.Ranking

func (a *armResult) ReadPlain(r *plainjson.Reader) bool {
	read := armResult{Hits: make([]rank.Scored, 0, armDepth)}
	r.Expect(`{"hits":`)
	r.List(func() {
		var hit rank.Scored
		r.Expect(`{"offset":`)
		hit.Offset = r.Uint(math.MaxUint64)
		r.Expect(`,"score":`)
		hit.Score = r.Float()
		if r.Accept(`,"start":`) {
			hit.Start = new(int(r.Uint(math.MaxInt32)))
		}
		r.Expect(`}`)
		read.Hits = append(read.Hits, hit)
	})
	if r.Accept(`,"ideal":`) {
		read.Ideal = r.Float()
	}
	r.Expect(`}`)
	if r.Done() {
		*a = read
	}
	return r.Done()
}

// neighborsResult is the answer of the query neighbors, of the role scope.
type neighborsResult struct {
	Timestamps                  []int64
	Threads, Speakers, Sessions []uint32
	Before, After               [][]uint64
}

func (n *neighborsResult) ReadPlain(r *plainjson.Reader) bool {
	var read neighborsResult
	r.Expect(`{"timestamps":`)
	r.List(func() { read.Timestamps = append(read.Timestamps, int64(r.Uint(math.MaxInt64))) })
	count := len(read.Timestamps)
	numbers := func(name string) []uint32 {
		list := make([]uint32, 0, count)
		r.Expect(name)
		r.List(func() { list = append(list, uint32(r.Uint(math.MaxUint32))) })
		return list
	}
	read.Threads, read.Speakers, read.Sessions = numbers(`,"threads":`), numbers(`,"speakers":`), numbers(`,"sessions":`)
	sides := func(name string) [][]uint64 {
		lists, all := make([][]uint64, 0, count), make([]uint64, 0, count*rank.Reach)
		r.Expect(name)
		r.List(func() {
			start := len(all)
			r.List(func() { all = append(all, r.Uint(math.MaxUint64)) })
			lists = append(lists, all[start:len(all):len(all)])
		})
		return lists
	}
	read.Before, read.After = sides(`,"before":`), sides(`,"after":`)
	r.Expect(`}`)
	if r.Done() {
		*n = read
	}
	return r.Done()
}
