package importer

import (
	"context"
	"hash/maphash"
	"io"

	"github.com/memrt/memrt/cmd/memrt/internal/transcript"
	"github.com/memrt/memrt/runtime"
)

// idSet keeps 8 bytes of each id, so that millions fit in memory.
type idSet map[uint64]struct{}

var idSeed = maphash.MakeSeed()

func (s idSet) add(id string) { s[maphash.String(idSeed, id)] = struct{}{} }

func (s idSet) has(id string) bool {
	_, found := s[maphash.String(idSeed, id)]
	return found
}

// findSkipped notes the turns of each session that is captured or forgotten. A resumed session or a
// branched chat has copies of them with the same ids, of which the store may know nothing. No file
// shows which is the copy, so all are read before anything is stored.
func (h *history) findSkipped(ctx context.Context, files []file) error {
	var items []runtime.HistoryItem
	check := func() error {
		checked, err := h.memory.CheckHistory(ctx, runtime.CheckHistoryRequest{Tenant: h.Tenant, Prefix: transcript.IDPrefix, Items: items})
		for i, state := range checked.States {
			if state == runtime.HistoryCaptured || state == runtime.HistoryForgotten {
				h.skipped.add(items[i].ID)
			}
		}
		items = nil
		return err
	}
	note := func(text io.Reader) error {
		for turn, err := range h.reader(text) {
			// Faults are reported when the file is read again.
			if err == nil && checkTurn(&turn) == nil {
				items = append(items, runtime.HistoryItem{ID: turn.ID, Session: turn.Session})
			}
			if len(items) == batchTurns {
				if err := check(); err != nil {
					return err
				}
			}
		}
		return ctx.Err()
	}
	for _, f := range files {
		if err := f.peek(note); err != nil {
			return err
		}
	}
	return check()
}
