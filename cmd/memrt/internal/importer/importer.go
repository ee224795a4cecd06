// Package importer brings files into a store: an export of memrt's, another system's
// memory, or the receipts for a restore, each of which it checks whole before it stores any of
// it; and agents' histories and Markdown, which it streams.
//
// It imports foreign, transcript, exportfile, hook, projects, repository, the runtime's public
// packages, and markdown, shell and usertext.
package importer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/memrt/memrt/cmd/memrt/internal/exportfile"
	"github.com/memrt/memrt/cmd/memrt/internal/foreign"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/owner"
)

// Import is a file that has been read whole, and has no fault of its own.
type Import interface {
	// Check asks whether the store would take all of it, and returns what Store would.
	Check(ctx context.Context, memory owner.Memory) (Total, error)
	// Store returns what it has stored, even with an error. A repeat goes on from there.
	Store(ctx context.Context, memory owner.Memory) (Total, error)
}

// Total is the result of an import.
type Total struct {
	Appended   int      `json:"appended"`
	Duplicates int      `json:"duplicates"`
	LastOffset uint64   `json:"last_offset"`
	Warnings   []string `json:"warnings,omitempty"`

	// Users counts those that the file has memories of.
	Users int `json:"users,omitempty"`
	// Removed counts the notes of sections that their Markdown file no longer has.
	Removed int `json:"removed,omitempty"`
	// Excluded counts the turns and the files that the rules of capture keep out.
	Excluded int `json:"excluded,omitempty"`
	// Paused counts the turns of the times when capture was paused.
	Paused int `json:"paused,omitempty"`
	// CapturedSessions and ForgottenSessions count those that were skipped whole.
	CapturedSessions  int `json:"captured_sessions,omitempty"`
	ForgottenSessions int `json:"forgotten_sessions,omitempty"`
	// Unreadable counts the lines, or the Markdown files, that were left out for a fault.
	Unreadable int `json:"unreadable,omitempty"`
	// Projects holds those that were imported into. An empty name stands for none.
	Projects []string `json:"projects,omitempty"`
	// StoredIn holds the projects of the turns that an earlier import stored, in the same way.
	StoredIn []string `json:"stored_in,omitempty"`

	passedOver int
}

// passOver warns of a line or a file that is not imported.
func (t *Total) passOver(cause error) {
	const shown = 20
	t.passedOver++
	if t.passedOver <= shown {
		t.Warnings = append(t.Warnings, cause.Error())
	} else {
		t.Warnings = append(t.Warnings[:shown], fmt.Sprintf("and %d more", t.passedOver-shown))
	}
}

func (t *Total) addProject(project string) {
	if !slices.Contains(t.Projects, project) {
		t.Projects = append(t.Projects, project)
	}
}

func (t *Total) add(batch runtime.Appended) {
	t.Appended, t.Duplicates, t.LastOffset = t.Appended+batch.Appended, t.Duplicates+batch.Duplicates, max(t.LastOffset, batch.LastOffset)
}

// Read needs no store. A tenant, unless empty, replaces the one that the file names.
// The file must stay open for as long as the import is used.
func Read(ctx context.Context, file io.ReaderAt, format foreign.Format, tenant string) (Import, error) {
	if err := checkFormat(fromStart(file), format); err != nil {
		return nil, fmt.Errorf("this is not in the format %s: %w", format, err)
	}
	switch format {
	case foreign.Memrt:
		return readExport(ctx, file, tenant)
	case foreign.Mem0:
		return readMem0(ctx, fromStart(file), tenant)
	default:
		return readForeign(ctx, fromStart(file), format, tenant)
	}
}

func tooManyTenants(n int) error {
	return fmt.Errorf("it has %d tenants, which --tenant cannot make one", n)
}

// checkFormat refuses a file that is plainly of another kind than the one wanted.
func checkFormat(start io.Reader, want foreign.Format) error {
	if found := foreign.Identify(start); found != want && found != foreign.Unknown {
		return fmt.Errorf("it looks like %s", found.Advice())
	}
	return nil
}

func fromStart(file io.ReaderAt) io.Reader { return io.NewSectionReader(file, 0, 1<<62) }

// Backup returns the whole of an input, unless it is plainly no backup.
func Backup(in io.Reader) (io.Reader, error) { return ofFormat(in, foreign.Backup, "a backup") }

// Receipts reads what 'memrt export --receipts' wrote.
func Receipts(in io.Reader) (receipts []event.Event, _ error) {
	text, err := ofFormat(in, foreign.Memrt, "a file of receipts")
	if err != nil {
		return nil, err
	}
	for e, err := range exportfile.Read(text) {
		if err != nil {
			return nil, err
		}
		if !runtime.IsReceipt(&e) {
			return nil, fmt.Errorf("it has an event of the type %.80q: make it with 'memrt export --all --receipts'", e.Type)
		}
		receipts = append(receipts, e)
	}
	return receipts, nil
}

// ofFormat returns the whole of an input, unless its start shows another format.
func ofFormat(in io.Reader, want foreign.Format, wanted string) (io.Reader, error) {
	whole := bufio.NewReaderSize(in, 64<<10)
	start, err := whole.Peek(whole.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := checkFormat(bytes.NewReader(start), want); err != nil {
		return nil, fmt.Errorf("this is not %s: %w", wanted, err)
	}
	return whole, nil
}
