package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/memrt/memrt/runtime"
)

// Work that ends before the first delay shows no progress at all.
const (
	barAfter, barEvery   = 500 * time.Millisecond, 100 * time.Millisecond
	lineAfter, lineEvery = 3 * time.Second, 5 * time.Second
	barCells             = 20
)

// showProgress polls for work and reports it on stderr: as a bar on a terminal,
// and otherwise as an occasional line. The function that it returns ends that.
func (a *app) showProgress(ctx context.Context, poll func(context.Context) ([]runtime.Work, error)) (stop func()) {
	delay, every, show := lineAfter, lineEvery, a.notes.progressLine
	if a.notes.terminal {
		delay, every, show = barAfter, barEvery, a.notes.progressBar
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for shown := []runtime.Work(nil); ; {
			select {
			case <-ctx.Done():
				if len(shown) > 0 {
					show(nil)
				}
				return
			case <-time.After(delay):
				delay = every
				// A failed poll shows nothing. The call itself reports the cause.
				polled, _ := poll(ctx)
				if work := append(a.downloadWork(), polled...); !slices.Equal(work, shown) {
					shown = work
					show(work)
				}
			}
		}
	}()
	return func() { cancel(); <-done }
}

func (p *printer) progressLine(work []runtime.Work) {
	for _, w := range work {
		p.linef("%s", describeWork(w))
	}
}

// progressBar draws the first piece of work over the current line, and leaves
// the cursor at its start.
func (p *printer) progressBar(work []runtime.Work) {
	line := ""
	if len(work) > 0 {
		w := work[0]
		line = describeWork(w)
		if w.Total > 0 {
			full := int(min(w.Done, w.Total) * barCells / w.Total)
			line = strings.Repeat("█", full) + strings.Repeat("░", barCells-full) + " " + line
		}
		if len(work) > 1 {
			line += fmt.Sprintf(" (and %d more)", len(work)-1)
		}
	}
	fmt.Fprintf(p.writer, "\r\x1b[K%s\r", clip(escape(line), p.columns()-1))
}

func describeWork(w runtime.Work) string {
	switch {
	case w.Total > 0:
		return fmt.Sprintf("%s: %d%%", w.Label, min(w.Done, w.Total)*100/w.Total)
	case w.Done > 0:
		return fmt.Sprintf("%s: %d", w.Label, w.Done)
	default:
		return w.Label + "…"
	}
}

// columns is the width of the terminal, or a usual one.
func (p *printer) columns() int {
	if file, ok := p.writer.(interface{ Fd() uintptr }); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 80
}
