package importer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/owner"
)

// mem0File has mem0's memories, in batches of one user's each.
type mem0File struct {
	batches  []userBatch
	warnings []string
}

// userBatch has no user if it goes to the tenant itself.
type userBatch struct {
	batch
	user string
}

func readMem0(ctx context.Context, in io.Reader, tenant string) (Import, error) {
	converted, err := foreign.Convert(foreign.Mem0, in)
	if err != nil {
		return nil, err
	}
	if err := redactRecords(ctx, &converted); err != nil {
		return nil, err
	}
	byUser, named := map[string][]foreign.Record{}, runtime.UserOf(ctx)
	for _, r := range converted.Records {
		if named != "" && cmp.Or(r.User, named) != named {
			return nil, fmt.Errorf("line %d has a memory of the user %.80q, and --user names %.80q: leave the flag out, and each goes to its own user", r.Line, r.User, named)
		}
		byUser[cmp.Or(r.User, named)] = append(byUser[cmp.Or(r.User, named)], r)
	}
	f := &mem0File{warnings: converted.Warnings}
	if nobodys := byUser[""]; nobodys != nil {
		f.warnings = append(f.warnings, fmt.Sprintf(
			"memories with no user_id: %d, such as on line %d. They go to the tenant itself, where no user's search finds them", len(nobodys), nobodys[0].Line))
	}
	for _, user := range slices.Sorted(maps.Keys(byUser)) {
		for _, b := range cutBatches(tenant, byUser[user]) {
			f.batches = append(f.batches, userBatch{b, user})
		}
	}
	return f, nil
}

func (f *mem0File) Check(ctx context.Context, memory owner.Memory) (Total, error) {
	return f.each(ctx, memory, func(ctx context.Context, tenant string, news []foreign.Record) (runtime.Appended, error) {
		return memory.CheckAppend(ctx, runtime.CheckAppendRequest{Tenant: tenant, Events: eventsOf(news)})
	})
}

func (f *mem0File) Store(ctx context.Context, memory owner.Memory) (Total, error) {
	return f.each(ctx, memory, func(ctx context.Context, tenant string, news []foreign.Record) (runtime.Appended, error) {
		return memory.Append(ctx, tenant, eventsOf(news)...)
	})
}

// each sends what the store lacks of each batch.
func (f *mem0File) each(ctx context.Context, memory owner.Memory, send func(context.Context, string, []foreign.Record) (runtime.Appended, error)) (Total, error) {
	total, users := Total{Warnings: f.warnings}, map[string]bool{}
	for _, b := range f.batches {
		within := ctx
		if b.user != "" {
			within, users[b.user] = runtime.WithUser(ctx, b.user), true
		}
		news, err := b.news(within, memory)
		if err != nil {
			return total, fmt.Errorf("line %d: %w", b.records[0].Line, err)
		}
		total.Users, total.Duplicates = len(users), total.Duplicates+len(b.records)-len(news)
		if len(news) == 0 {
			continue
		}
		sent, err := send(within, b.tenant, news)
		if err != nil {
			return total, atRecord(err, news)
		}
		total.add(sent)
	}
	return total, nil
}

// news returns the memories that the store has never had, and a correction for each that
// mem0 has changed since. One that was corrected, retracted or forgotten here stays so.
func (b *userBatch) news(ctx context.Context, memory owner.Memory) (news []foreign.Record, _ error) {
	states, err := b.states(ctx, memory)
	if err != nil {
		return nil, err
	}
	for i, r := range b.records {
		if states[i] == runtime.HistoryNew {
			news = append(news, r)
		}
		if states[i] == runtime.HistoryNew || !r.Changed {
			continue
		}
		last, err := memory.Events(ctx, runtime.EventsRequest{Tenant: b.tenant, EntityID: r.EntityID, Reverse: true, Limit: 1})
		if err != nil {
			return nil, err
		}
		if last.Count == 0 || !foreign.IsMem0Version(r.ID, &last.Events[0]) || !r.Timestamp.After(last.Events[0].Timestamp) {
			continue
		}
		if r.Event, err = foreign.Mem0Revision(&r, &last.Events[0]); err != nil {
			return nil, err
		}
		news = append(news, r)
	}
	return news, nil
}
