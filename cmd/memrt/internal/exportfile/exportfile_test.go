package exportfile_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/cmd/memrt/internal/exportfile"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func exported(t *testing.T, events int) (lines []string) {
	t.Helper()
	store, err := runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	_, err = store.Append(t.Context(), "", slices.Repeat([]event.Event{{Type: "noted", EntityID: "e"}}, events)...)
	if err == nil {
		err = exportfile.Write(func(line any) error {
			text, err := json.Marshal(line)
			lines = append(lines, string(text))
			return err
		}, runtime.Exported(t.Context(), store.Export, runtime.ExportRequest{}))
	}
	if err != nil || len(lines) != events {
		t.Fatalf("got %d lines, and %v", len(lines), err)
	}
	return lines
}

func TestAnExportThatHasLostLinesIsRefused(t *testing.T) {
	one, four := exported(t, 1), exported(t, 4)
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"whole":          {four, ""},
		"one event":      {one, ""},
		"two in a row":   {slices.Concat(four, one), ""},
		"with no marks":  {four[1:3], ""},
		"no end":         {four[:3], "cut short"},
		"only the first": {four[:1], "cut short"},
		"cut, and more":  {slices.Concat(four[:2], one), "cut short"},
		"no start":       {four[1:], "has lost 1"},
		"no middle":      {[]string{four[0], four[3]}, "has lost 2"},
	} {
		got := ""
		for e, err := range exportfile.Read(strings.NewReader(strings.Join(c.lines, "\n"))) {
			if err != nil {
				got = err.Error()
			} else if e.Metadata != nil {
				t.Errorf("%s: an event gained the metadata %s", name, e.Metadata)
			}
		}
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got the error %q, want %q", name, got, c.want)
		}
	}
}
