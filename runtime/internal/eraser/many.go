package eraser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
)

// batchRequests is how many erasures are recorded before the first is carried out.
const batchRequests = 64

// EraseAll makes erasures in different tenants, and sums them up. A log that rewrites a
// file for one carries out all that are recorded, so this is far cheaper than one at a time.
// One that fails does not keep the others from being made.
func (s *Service) EraseAll(ctx context.Context, requests []Request) (total Forgotten, err error) {
	total.Types = map[string]int{}
	for batch := range slices.Chunk(requests, batchRequests) {
		if ctx.Err() != nil {
			return total, errors.Join(err, ctx.Err())
		}
		results, errs := s.eraseBatch(ctx, batch)
		for i := range results {
			total.add(batch[i].Tenant, &results[i].Forgotten)
		}
		err = cmp.Or(err, cmp.Or(errs...))
	}
	return total, err
}

func (s *Service) eraseBatch(ctx context.Context, batch []Request) ([]recorded, []error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	results, errs := make([]recorded, len(batch)), make([]error, len(batch))
	// Side by side, since a log in Kafka rewrites its mirror for whatever receipts arrive together.
	var recording sync.WaitGroup
	for i := range batch {
		recording.Go(func() { results[i], errs[i] = s.recordFirst(ctx, batch[i]) })
	}
	recording.Wait()
	for i := range batch {
		if errs[i] == nil {
			errs[i] = s.complete(ctx, batch[i], &results[i])
		}
	}
	return results, errs
}
