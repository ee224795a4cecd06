package forget

import (
	"context"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/erasure"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/storage"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// Receipt is the lasting record of one erasure.
type Receipt struct {
	ID         string    `json:"id"`
	RecordedAt time.Time `json:"recorded_at"`
	// Cause is event, entity, session, project, user, tenant or retention.
	Cause  string `json:"cause"`
	Writer string `json:"writer,omitempty"`
	// Events counts all that was erased, the derived included.
	Events int `json:"events"`
	// Broker is absent for a local log.
	Broker *storage.BrokerCopy `json:"broker,omitempty"`
}

// Receipts lists a tenant's erasures, oldest first.
type Receipts struct {
	Receipts []Receipt `json:"receipts"`
}

// Receipts returns the record of a tenant's erasures.
func (s *Service) Receipts(ctx context.Context, tenant string) (Receipts, error) {
	at, err := s.Reads.Point(ctx, tenant, timeline.AsOf{}, 0)
	if err != nil {
		return Receipts{}, err
	}
	receipts, places, parts := []Receipt{}, map[string]int{}, map[string][]uint64{}
	for e, err := range s.Log.Read(ctx, at.Tenant, log.Filter{Types: []string{log.TypeReceipt}}) {
		if err != nil {
			return Receipts{}, err
		}
		part, err := log.ReadReceipt(&e)
		if err != nil {
			return Receipts{}, err
		}
		id := strings.TrimPrefix(e.EntityID, erasure.Entity(""))
		parts[id] = append(parts[id], e.Offset)
		if len(parts[id]) == 1 {
			places[id] = len(receipts)
			receipts = append(receipts, Receipt{ID: id, RecordedAt: e.RecordedAt, Cause: part.Cause, Writer: e.Stamp.Writer})
		}
		receipts[places[id]].Events += len(part.Erased)
	}
	for i := range receipts {
		receipts[i].Broker = s.Log.BrokerCopy(at.Tenant, parts[receipts[i].ID])
	}
	return Receipts{receipts}, nil
}
