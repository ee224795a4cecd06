package kafka

import (
	"context"
	"time"

	"github.com/memrt/memrt/runtime/internal/broker"
)

const defaultPatience = 50 * time.Millisecond

// An offer is a batch on its way to the broker, which its writer also hands to the
// follower. If it lands just where the mirror ends, then nobody wrote in between, and a
// fetch could only return the same records. The follower judges them meanwhile.
type offer struct {
	batchID string
	records []broker.Record
	// landed gets the answer, whose Offset is negative after a failure.
	landed chan broker.Produced
}

func (p *partition) offer(batchID string, records []broker.Record) *offer {
	o := &offer{batchID, records, make(chan broker.Produced, 1)}
	select {
	case p.offers <- o:
	default: // It will be fetched.
	}
	return o
}

// foldOffers folds this daemon's batches for as long as they follow one another in the partition.
func (p *partition) foldOffers(ctx context.Context) error {
	for o := p.nextOffer(ctx); o != nil; o = p.nextOffer(ctx) {
		if folded, err := p.foldOffer(ctx, o); err != nil || !folded {
			return err
		}
		if err := p.report(p.next); err != nil {
			return err
		}
	}
	return nil
}

// nextOffer returns nil once it is time to fetch.
func (p *partition) nextOffer(ctx context.Context) *offer {
	for timeout := time.After(p.log.options.patience); ; {
		now, changed := p.observe()
		if now.end > p.next || now.trouble != nil {
			return nil
		}
		select {
		case o := <-p.offers:
			if p.awaits(o.batchID) {
				return o
			}
		case <-changed:
		case <-timeout:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *partition) foldOffer(ctx context.Context, o *offer) (folded bool, err error) {
	for i := range o.records {
		o.records[i].Offset = p.next + int64(i)
	}
	first, err := readLabel(&o.records[0])
	if err != nil {
		return false, err
	}
	b, err := readBatch(first, o.records)
	if err != nil {
		return false, err
	}
	j, err := p.judge(b)
	if err != nil {
		return false, err
	}
	select {
	case landed := <-o.landed:
		if landed.Offset != b.start || landed.Start > 0 {
			return false, nil
		}
	case <-time.After(p.log.options.patience):
		return false, nil
	case <-ctx.Done():
		return false, nil
	}
	if err = p.enact(j); err == nil {
		p.next = b.end
	}
	return true, err
}

// dropOffers lets go of batches that will be fetched.
func (p *partition) dropOffers() {
	for len(p.offers) > 0 {
		<-p.offers
	}
}
