package kafka

import (
	"context"
	"fmt"

	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/log"
)

// A discard calls for a ruling on a tenant, as a receipt does.
type discard struct {
	Tenant string `json:"tenant_id"`
}

// Discard has the broker erase a tenant's duplicate and refused records. They may be all that it has of an entity.
func (l *Log) Discard(ctx context.Context, tenant string) error {
	p, err := l.upToDate(ctx, tenant)
	if err != nil {
		return err
	}
	if rulings, err := p.voidsSinceRuling(tenant); err != nil || len(rulings[0].Void) == 0 {
		return err
	}
	err = retry(ctx, l.options.Timeout, func(ctx context.Context) error {
		if err := p.write(ctx, kindDiscard, discard{tenant}); err != nil {
			return err
		}
		return p.catchUp(ctx)
	})
	if err != nil {
		return fmt.Errorf("the log is %w: %w", log.ErrUnavailable, err)
	}
	nudge(p.due)
	return nil
}

func (p *partition) foldDiscard(r *broker.Record) error {
	var d discard
	if err := unmarshal(r, &d); err != nil || p.pins.through[d.Tenant] > r.Offset {
		return err
	}
	return p.rule(&batch{tenant: d.Tenant, end: r.Offset + 1}, nil)
}
