package logical

import "fmt"

// Bounds on the JSON that one record becomes. A few bytes can stand for any amount of it.
const (
	// MaxBytes leaves room for a change's row before and after, each as large as an event.
	MaxBytes = 16 << 20
	MaxDepth = 200
	// A record may grow to smallBytes, and past that to maxGrowth times its size.
	smallBytes, maxGrowth = 64 << 10, 1000
)

// Limit is how many bytes of JSON a record may become.
type Limit int

// LimitFor returns the limit of a record.
func LimitFor(record []byte) Limit {
	return Limit(min(max(smallBytes, maxGrowth*len(record)), MaxBytes))
}

// Check refuses JSON that has grown too long or too deep.
func (l Limit) Check(out []byte, depth int) error {
	switch {
	case depth > MaxDepth:
		return fmt.Errorf("it is nested more than %d deep", MaxDepth)
	case len(out) > int(l):
		return fmt.Errorf("as JSON it takes more than %d MiB, or %d times its size", MaxBytes>>20, maxGrowth)
	}
	return nil
}
