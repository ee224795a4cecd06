package recording

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/runtime/event"
)

// generatedID is the form of event.NewID.
var generatedID = regexp.MustCompile(`\b[a-z2-7]{26}\b`)

// stabilize takes out of a fresh store's events what memrt made up for them, so
// that recording a writer again changes only the lines that the writer changed.
// Random ids give way to ones that follow from the order of the events, and the
// time of the run to that of the event before.
func stabilize(events []event.Event) error {
	ids := map[string]string{}
	last := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	for i := range events {
		e := &events[i]
		if e.ID != "" && generatedID.FindString(e.ID) == e.ID {
			sum := sha256.Sum256(fmt.Appendf(nil, "%d %s %s", i, e.Type, generatedID.ReplaceAllString(e.EntityID, "")))
			ids[e.ID] = strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:len(e.ID)])
		}
		if e.Timestamp.Equal(e.RecordedAt) {
			e.Timestamp = last.Add(time.Second)
		}
		last = e.Timestamp
	}
	replace := func(t jsontree.Token) string {
		return generatedID.ReplaceAllStringFunc(t.Text, func(id string) string { return cmp.Or(ids[id], id) })
	}
	for i := range events {
		if err := jsontree.RewriteEvent(&events[i], replace); err != nil {
			return err
		}
	}
	return nil
}
