package projection

import (
	"iter"
	"sync"
)

// ahead makes each value on a goroutine of its own while the one before is in use.
func ahead[T any](values iter.Seq2[T, error]) iter.Seq2[T, error] {
	type result struct {
		value T
		err   error
	}
	return func(yield func(T, error) bool) {
		results, stop := make(chan result), make(chan struct{})
		var maker sync.WaitGroup
		defer maker.Wait()
		defer close(stop)
		maker.Go(func() {
			defer close(results)
			for value, err := range values {
				select {
				case results <- result{value, err}:
				case <-stop:
					return
				}
			}
		})
		for r := range results {
			if !yield(r.value, r.err) {
				return
			}
		}
	}
}
