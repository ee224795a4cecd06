package sinks

import (
	"context"
	"hash/maphash"
	"maps"
	"math"

	"github.com/memrt/memrt/runtime/internal/broker"
)

// keyHash stands for a key in one partition.
type keyHash struct{ high, low uint64 }

// hasher has seeds of its own, so its hashes mean nothing outside one session.
type hasher struct{ high, low maphash.Seed }

func newHasher() hasher { return hasher{maphash.MakeSeed(), maphash.MakeSeed()} }

func (h hasher) key(partition int, key []byte) keyHash {
	return keyHash{maphash.Bytes(h.high, key), maphash.Bytes(h.low, key) + uint64(partition)}
}

func (h hasher) content(r *broker.Record) uint64 {
	sum := maphash.Bytes(h.high, r.Value)
	for _, header := range r.Headers {
		sum = maphash.Comparable(h.low, [2]uint64{sum, maphash.Bytes(h.high, header.Value)})
	}
	return sum
}

// entry tells of a key's last record.
type entry struct {
	// content is 0 if consumers may disagree on it.
	content uint64
	// offset is that of its event, or 0 if that is in another log.
	offset uint64
	// stranger means that it is not of this table.
	stranger bool
}

// index has the last record of each of a topic's keys whose hashes are in a range, less the deleted ones.
type index struct {
	first, last uint64
	entries     map[keyHash]entry
}

func (x *index) covers(key keyHash) bool { return x.first <= key.high && key.high <= x.last }

func (x *index) halve() {
	x.last = x.first + (x.last-x.first)/2
	maps.DeleteFunc(x.entries, func(key keyHash, _ entry) bool { return !x.covers(key) })
}

// eachIndex calls use with indexes that cover all keys between them, and reads the topic for each.
func (s *session) eachIndex(ctx context.Context, use func(*index) error) error {
	for x := (index{last: math.MaxUint64, entries: map[keyHash]entry{}}); ; {
		err := s.readTopic(ctx, func(partition int, r *broker.Record) error {
			s.enter(&x, partition, r)
			return nil
		})
		if err == nil {
			err = use(&x)
		}
		if err != nil || x.last == math.MaxUint64 {
			return err
		}
		// Halving keeps every range a whole part of the hashes, so the last ends with them.
		x.first, x.last = x.last+1, x.last+1+(x.last-x.first)
		clear(x.entries)
	}
}

func (s *session) enter(x *index, partition int, r *broker.Record) {
	key := s.hasher.key(partition, r.Key)
	if !x.covers(key) {
		return
	}
	ofTable, ofLog := s.origin.wrote(r)
	e := entry{stranger: !ofTable}
	if ofLog {
		e.offset = offsetOf(r)
	}
	switch {
	case r.Aborted && !ofTable:
		return
	case r.Aborted: // Many consumers are shown these too, so the key is written again whatever it holds.
	case r.Value == nil && r.Header(errorHeader) == nil:
		delete(x.entries, key)
		return
	default:
		e.content = s.hasher.content(r)
	}
	x.entries[key] = e
	if len(x.entries) > s.KeysAtOnce {
		x.halve()
	}
}

func (s *session) readTopic(ctx context.Context, visit func(partition int, r *broker.Record) error) error {
	return s.topic.read(ctx, func(partition int, records []broker.Record) error {
		for i := range records {
			if err := visit(partition, &records[i]); err != nil {
				return err
			}
		}
		s.moved()
		return nil
	})
}

// removeAll writes a tombstone for each key that is left in an index. Only the topic has the keys themselves.
func (s *session) removeAll(ctx context.Context, x *index, offset uint64) error {
	if len(x.entries) == 0 {
		return nil
	}
	var tombstones []record
	bytes := 0
	err := s.readTopic(ctx, func(partition int, r *broker.Record) error {
		key := s.hasher.key(partition, r.Key)
		if _, left := x.entries[key]; !left {
			return nil
		}
		delete(x.entries, key)
		tombstone := s.origin.record(partition, append([]byte{}, r.Key...), nil, offset)
		tombstones, bytes = append(tombstones, tombstone), bytes+tombstone.Size()
		if bytes < transactionSize.Bytes {
			return nil
		}
		full := tombstones
		tombstones, bytes = nil, 0
		return s.write(ctx, full)
	})
	if err != nil {
		return err
	}
	return s.write(ctx, tombstones)
}
