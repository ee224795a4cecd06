package log

import (
	"errors"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime/event"
)

type emptyHistory struct{ err error }

func (h emptyHistory) Find(string) (*event.Event, error) { return nil, h.err }
func (h emptyHistory) EntityHead(string) (uint64, error) { return 0, h.err }
func (h emptyHistory) Version(string) (uint64, error)    { return 0, h.err }
func (h emptyHistory) Forgotten(string) (uint64, error)  { return 0, h.err }
func (h emptyHistory) Last() (uint64, time.Time)         { return 0, time.Time{} }

func TestRefusalsSayWhatToDo(t *testing.T) {
	history := NewPending(emptyHistory{}, 1)
	history.Add([]event.Event{{ID: "a", EntityID: "e", Offset: 7}})
	for want, batch := range map[string][]event.Event{
		`id "a" belongs to the event at offset 7, which has other content; give this event a new id`: {
			{ID: "a"},
		},
		`id "b" belongs to an earlier event of this batch, which has other content; give this event a new id`: {
			{ID: "b"}, {ID: "b", Type: "other"},
		},
		`expected_offset is 6, but entity "e" has an event at offset 7; read the entity again and retry with that offset`: {
			{ID: "b", EntityID: "e", ExpectedOffset: new(uint64(6))},
		},
		`expected_offset is 7, but entity "e" has an earlier event in this batch; set it only on the entity's first event in a batch`: {
			{ID: "b", EntityID: "e"}, {ID: "c", EntityID: "e", ExpectedOffset: new(uint64(7))},
		},
	} {
		if _, err := Judge(history, batch, ClockAt(time.Now())); err == nil || err.Error() != want {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestJudgeDoesNotGuessWhenTheHistoryFails(t *testing.T) {
	broken := errors.New("broken")
	if _, err := Judge(emptyHistory{broken}, []event.Event{{ID: "a"}}, ClockAt(time.Now())); !errors.Is(err, broken) {
		t.Fatalf("got %v", err)
	}
}
