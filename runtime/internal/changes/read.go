// Package changes reads a table as a stream: its rows as they are now, and then each change to them.
// It serves followers over HTTP, and package sinks.
//
// It may import the engine, and the packages reads, setup and storage.
package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/background"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/projection"
	"github.com/memrt/memrt/runtime/internal/reads"
	"github.com/memrt/memrt/runtime/internal/setup"
	"github.com/memrt/memrt/runtime/internal/tables"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// Service reads the tables of the plugins in force.
type Service struct {
	Reads *reads.Service
}

// Table names one tenant's rows of a plugin's table.
type Table struct {
	Tenant, Plugin, Name string
}

// Page is a stretch of a table's stream.
type Page struct {
	Changes []tables.Change
	// Next is where the stream goes on. If the stream has not begun, it is still zero but for the offset to wait for.
	Next Cursor
	// More means that the next page can be read at once.
	More bool
	// CatchingUp means that the projection is behind, and on its way.
	CatchingUp bool
	projection.Coverage

	// at is the head of the log when the page was asked for.
	at     projection.Point
	plugin *projection.Plugin
	table  int
}

// Read returns the page at a cursor, once the projection has caught up or some time has passed.
// At the zero cursor it returns no rows, but the cursor at which they begin. That waits for the
// projection to catch up or halt, so no stream shows the values that a replay passes through.
// It fails with [fault.ErrExpired] if the rows before the cursor may have become others.
func (s *Service) Read(ctx context.Context, table Table, cursor Cursor, size tables.PageSize, wait time.Duration) (page Page, _ error) {
	at, err := s.Reads.Point(ctx, table.Tenant, timeline.AsOf{}, wait)
	if err != nil {
		return page, err
	}
	err = s.Reads.Setup.Use(table.Plugin, at.Tenant, func(p *setup.Installed) error {
		index, err := indexOf(p.Plugin, table.Name)
		if err != nil {
			return err
		}
		return s.Reads.Engine.ReadTables(ctx, p.Plugin, at, func(rows *projection.Tables) error {
			page = Page{Next: cursor, CatchingUp: rows.CatchingUp, Coverage: rows.Coverage, at: at, plugin: p.Plugin, table: index}
			if cursor.IsZero() {
				return page.begin(ctx, rows, table.Name)
			}
			return page.fill(ctx, rows, table.Name, size)
		})
	})
	return page, err
}

func indexOf(plugin *projection.Plugin, table string) (int, error) {
	var names []string
	for _, declared := range plugin.Manifest.Tables {
		names = append(names, declared.Name)
	}
	switch index := slices.Index(names, table); {
	case index >= 0:
		return index, nil
	case len(names) == 0:
		return 0, fault.NotFound("the plugin %s has no table %.80q: it keeps no tables", plugin.Name(), table)
	}
	return 0, fault.NotFound("the plugin %s has no table %.80q: it has %s", plugin.Name(), table, strings.Join(names, ", "))
}

func (p *Page) begin(ctx context.Context, rows *projection.Tables, table string) error {
	// The head that the first call saw stays the goal, or a projection that is always a little behind would never reach it.
	p.Next.Offset = cmp.Or(p.Next.Offset, p.at.Offset)
	if !rows.Reached && (!rows.Open || rows.Offset < p.Next.Offset) {
		return nil
	}
	history, err := rows.History(ctx, rows.Offset)
	p.Next, p.More = Cursor{Table: table, History: history, Offset: rows.Offset, Listing: true}, true
	return err
}

// fill reads from p.Next, and moves that on.
func (p *Page) fill(ctx context.Context, rows *projection.Tables, table string, size tables.PageSize) error {
	if !rows.Open {
		return nil
	}
	next := &p.Next
	history, err := rows.History(ctx, next.Offset)
	if err == nil {
		err = next.check(table, history)
	}
	if err != nil || rows.Offset < next.Offset {
		return err
	}
	if next.Listing {
		p.Changes, next.From, err = rows.Rows(p.table, next.Offset, next.From, size)
		next.Listing = next.From != nil
		p.More = next.Listing || next.Offset < rows.Offset
		return err
	}
	p.Changes, next.Offset, err = rows.Changes(p.table, next.Offset, size)
	if errors.Is(err, tables.ErrRedone) {
		return expired(becauseErased)
	} else if err != nil {
		return err
	}
	p.More = next.Offset != 0
	if !p.More {
		next.Offset = rows.Offset
	}
	next.History, err = rows.History(ctx, next.Offset)
	return err
}

// JSON returns one of the page's rows. It fails for a row that breaks its table's schema.
func (p *Page) JSON(change tables.Change) ([]byte, error) {
	value, mismatch := p.plugin.RowJSON(p.table, change.Row)
	if mismatch != nil {
		// The mismatch may quote the row.
		return nil, fmt.Errorf("the row of offset %d breaks its table's schema: `memrt contract test` says how", change.Offset)
	}
	return value, nil
}

// Await returns when a page may have a successor, or ctx ends. That is within a second,
// since an upgrade or the end of a halt comes with no event.
func (s *Service) Await(ctx context.Context, page *Page) {
	if page.More || page.CatchingUp {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, background.RetryAfter)
	defer cancel()
	if s.Reads.Log.Wait(ctx, page.at.Tenant, page.at.Offset) != nil {
		<-ctx.Done() // The next read reports a failure.
	}
}
