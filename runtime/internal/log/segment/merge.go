package segment

import (
	"container/heap"
	"iter"
	"slices"
)

// span yields the numbers in [from, to).
func span(from, to int, reverse bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range to - from {
			number := from + i
			if reverse {
				number = to - 1 - i
			}
			if !yield(number) {
				return
			}
		}
	}
}

// merge yields the numbers in [from, to) of rising lists, in order.
func merge(lists [][]uint32, from, to int, reverse bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		h := &listHeap{reverse: reverse}
		for _, list := range lists {
			list = clip(list, from, to)
			if len(list) > 0 {
				heap.Push(h, list)
			}
		}
		for h.Len() > 0 && yield(int(h.next(0))) {
			switch list := h.lists[0]; {
			case len(list) == 1:
				heap.Pop(h)
				continue
			case reverse:
				h.lists[0] = list[:len(list)-1]
			default:
				h.lists[0] = list[1:]
			}
			heap.Fix(h, 0)
		}
	}
}

// A listHeap orders lists, none of them empty, by the number that each gives next.
type listHeap struct {
	lists   [][]uint32
	reverse bool
}

func (h *listHeap) next(i int) uint32 {
	if h.reverse {
		return h.lists[i][len(h.lists[i])-1]
	}
	return h.lists[i][0]
}

func (h *listHeap) Len() int           { return len(h.lists) }
func (h *listHeap) Less(i, j int) bool { return h.next(i) < h.next(j) != h.reverse }
func (h *listHeap) Swap(i, j int)      { h.lists[i], h.lists[j] = h.lists[j], h.lists[i] }
func (h *listHeap) Push(list any)      { h.lists = append(h.lists, list.([]uint32)) }

func (h *listHeap) Pop() any {
	last := h.lists[len(h.lists)-1]
	h.lists = h.lists[:len(h.lists)-1]
	return last
}

// clip returns the part of a rising list that lies in [from, to).
func clip(numbers []uint32, from, to int) []uint32 {
	start, _ := slices.BinarySearch(numbers, uint32(from))
	end, _ := slices.BinarySearch(numbers, uint32(to))
	return numbers[start:end]
}
