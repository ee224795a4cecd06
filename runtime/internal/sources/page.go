package sources

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/source"
)

const (
	// maxPageBytes bounds a page's memory, unless its one record is larger.
	maxPageBytes = 8 << 20
	// A record and a header take about this much beside their bytes.
	recordOverheadBytes, headerOverheadBytes = 128, 48
	// pageGrowth is about how much larger records are in memory than at the broker.
	pageGrowth = 4
)

// sourcePage is the committed records from an offset up to next.
type sourcePage struct {
	records []source.Record
	// end is where the partition ended.
	next, end int64
	// lost means that the broker has deleted the whole stretch.
	lost bool
	// compacted counts the offsets that compaction has removed from the stretch, or just after it.
	compacted int64
}

// fetch reads a partition of one life of the topic.
func (t *sourceTopic) fetch(ctx context.Context, topic source.Topic, partition int, from int64) (sourcePage, error) {
	page, err := t.fetchPage(ctx, partition, from, maxPageBytes)
	if err == nil {
		err = t.checkIdentity(ctx, topic)
	}
	return page, err
}

// checkIdentity says whose records were fetched before it, since a fetch goes by name.
func (t *sourceTopic) checkIdentity(ctx context.Context, topic source.Topic) error {
	now, _, err := t.identify(ctx)
	if err == nil && now != topic {
		return fmt.Errorf("the topic %s has been deleted and created again", topic.Name)
	}
	return err
}

func (t *sourceTopic) fetchPage(ctx context.Context, partition int, from int64, pageBytes int) (sourcePage, error) {
	ctx, cancel := context.WithTimeout(ctx, 3*sourceTimeout)
	defer cancel()
	pageBytes = min(pageBytes, maxPageBytes)
	fetched, err := t.client.FetchAbout(ctx, partition, from, pageBytes/pageGrowth)
	if errors.Is(err, broker.ErrOutOfRange) {
		if start, errStart := t.client.Start(ctx, partition); errStart == nil && start > from {
			return sourcePage{next: start, end: start, lost: true}, nil
		}
	}
	if err != nil {
		return sourcePage{}, err
	}
	trim(&fetched, pageBytes)
	page := sourcePage{records: make([]source.Record, len(fetched.Records)), next: fetched.Next, end: fetched.End, compacted: fetched.Missing}
	for i, r := range fetched.Records {
		page.records[i] = source.Record{Partition: partition, Offset: r.Offset, Key: r.Key, Value: r.Value}
		if r.Time.UnixMilli() > 0 {
			page.records[i].Time = r.Time.UTC()
		}
		for _, h := range r.Headers {
			page.records[i].Headers = append(page.records[i].Headers, source.Header{Name: h.Key, Value: h.Value})
		}
	}
	return page, nil
}

// trim keeps copies of the first records that fit, if all do not. A broker sends
// a producer's batch whole, however little is asked for and however it unpacks.
func trim(fetched *broker.Fetched, pageBytes int) {
	overhead := func(r *broker.Record) int { return recordOverheadBytes + headerOverheadBytes*len(r.Headers) }
	held := fetched.Bytes
	for i := range fetched.Records {
		held += overhead(&fetched.Records[i])
	}
	if held <= pageBytes {
		return
	}
	for i := range fetched.Records {
		r := &fetched.Records[i]
		pageBytes -= overhead(r) + r.Size()
		if i > 0 && pageBytes < 0 {
			fetched.Records, fetched.Next = fetched.Records[:i], r.Offset
			return
		}
		r.Key, r.Value, r.Headers = bytes.Clone(r.Key), bytes.Clone(r.Value), slices.Clone(r.Headers)
		for h := range r.Headers {
			r.Headers[h].Value = bytes.Clone(r.Headers[h].Value)
		}
	}
}
