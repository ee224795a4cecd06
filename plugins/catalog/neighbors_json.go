package main

import "strconv"

// AppendJSON gives the bytes that encoding/json would, several times sooner. Every recall asks for thousands of these numbers.
func (n neighborsResult) AppendJSON(data []byte) []byte {
	const usualBytes = 64
	data = append(make([]byte, 0, len(data)+usualBytes*(len(n.Threads)+2)), data...)
	data = appendNumbers(append(data, `{"timestamps":`...), n.Timestamps)
	data = appendNumbers(append(data, `,"threads":`...), n.Threads)
	data = appendNumbers(append(data, `,"speakers":`...), n.Speakers)
	data = appendNumbers(append(data, `,"sessions":`...), n.Sessions)
	data = appendLists(append(data, `,"before":`...), n.Before)
	return append(appendLists(append(data, `,"after":`...), n.After), '}')
}

func appendLists(data []byte, lists [][]uint64) []byte {
	data = append(data, '[')
	for i, list := range lists {
		if i > 0 {
			data = append(data, ',')
		}
		data = appendNumbers(data, list)
	}
	return append(data, ']')
}

// appendNumbers copies the digits of a number that repeats, as those of one thread do.
func appendNumbers[N int64 | uint32 | uint64](data []byte, numbers []N) []byte {
	data = append(data, '[')
	var digits []byte
	for i, number := range numbers {
		if i > 0 {
			data = append(data, ',')
		}
		start := len(data)
		switch {
		case i > 0 && number == numbers[i-1]:
			data = append(data, digits...)
		case number < 0:
			data = strconv.AppendInt(data, int64(number), 10)
		default:
			data = strconv.AppendUint(data, uint64(number), 10)
		}
		digits = data[start:]
	}
	return append(data, ']')
}
