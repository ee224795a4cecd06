package segment

import (
	"maps"

	"github.com/memrt/memrt/runtime/internal/log"
)

// leastRecordBytes is the least that a record takes, so it bounds the events in a stretch.
const leastRecordBytes = 20

// Losses is what a [Salvage] has learnt of the events that it could not save.
type Losses struct {
	// LogID is that of the log, or empty if its manifest cannot be read.
	LogID string
	// Damage describes each stretch that could not be read.
	Damage []string
	// Heads has the last offset that each tenant is known to have had, even one
	// with no event left.
	Heads map[string]uint64
	// UnknownBytes counts what is lost and that neither the heads file nor an
	// index describes. It may have held tenants that Heads lacks.
	UnknownBytes int64

	// describedBytes is how much of a segment, by its stem, Heads accounts for.
	describedBytes map[string]int64
	// ruledOutBytes is how much of UnknownBytes lies before a tenant's last saved
	// event, and ownBytes what is lost of its own batches after that event.
	ruledOutBytes, ownBytes map[string]int64
}

// MostBeyondHead bounds the events that a tenant may have had after its head.
func (x *Losses) MostBeyondHead(tenant string) uint64 {
	return uint64(x.UnknownBytes-x.ruledOutBytes[tenant]+x.ownBytes[tenant]) / leastRecordBytes
}

// consult learns what the files beside the segments say of them. One that is
// missing or damaged just says nothing.
func (x *Losses) consult(l *Log, segments []*segment) {
	x.Heads, x.describedBytes = map[string]uint64{log.SystemTenant: 0}, map[string]int64{}
	x.ruledOutBytes, x.ownBytes = map[string]int64{}, map[string]int64{}
	noted, _ := l.readHeads()
	for i, sealed := range noted.seals {
		x.describedBytes[l.newSegment(uint32(i)+1, sealed.salt).stem] = sealed.sizeBytes
	}
	maps.Copy(x.Heads, noted.heads)
	for _, s := range segments {
		indexed, _ := l.decodeIndex(s)
		x.describedBytes[s.stem] = max(x.describedBytes[s.stem], indexed.coveredBytes)
		for tenant, sec := range indexed.sections {
			x.Heads[tenant] = max(x.Heads[tenant], sec.row(sec.end()-1).offset())
		}
	}
}

func (x *Losses) saved(tenant string, offset uint64) {
	x.Heads[tenant], x.ruledOutBytes[tenant], x.ownBytes[tenant] = max(x.Heads[tenant], offset), x.UnknownBytes, 0
}

// lose notes a lost stretch that may have been any tenant's.
func (x *Losses) lose(s *segment, at, end int64) { x.UnknownBytes += x.undescribed(s, at, end) }

// loseOwn notes the lost end of a tenant's batch.
func (x *Losses) loseOwn(tenant string, s *segment, at, end int64) {
	x.ownBytes[tenant] += x.undescribed(s, at, end)
}

func (x *Losses) undescribed(s *segment, at, end int64) int64 {
	return max(0, end-max(at, segmentHeaderBytes, x.describedBytes[s.stem]))
}
