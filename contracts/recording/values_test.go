package recording_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/memrt/memrt/contracts/recording"
	"github.com/memrt/memrt/runtime/event"
)

// writer gives the value of one field in each of its events.
type writer func(i int) string

func number(format string, base, step int) writer {
	return func(i int) string { return fmt.Sprintf(format, base+step*i) }
}

func oneOf(words ...string) writer {
	return func(i int) string { return `"` + words[i%len(words)] + `"` }
}

// lately is a writer that has changed for its last two events.
func lately(was, now writer) writer {
	return func(i int) string {
		if i < 58 {
			return was(i)
		}
		return now(i)
	}
}

func recordField(t *testing.T, options recording.Options, name string, w writer) *recording.Recording {
	var events []event.Event
	for i := range 60 {
		events = append(events, order(fmt.Sprint("order:", i), `{%q:%s}`, name, w(i)))
	}
	return record(t, options, events...)
}

func TestChangesOfValuesFailAndHarmlessOnesDoNot(t *testing.T) {
	cents, seconds := number("%d", 1999, 37), number("%d", 1_700_000_000, 60)
	for _, c := range []struct {
		name     string
		was, now writer
		want     string
	}{
		{"cents", cents, number("%d.99", 19, 1), "held whole numbers, and now holds fractions"},
		{"cents", cents, lately(cents, number("%d.0", 19, 1)), "now holds fractions"},
		{"price", number("%d.25", 19, 1), number("%d25", 19, 1), "only whole numbers"},
		{"at", seconds, number("%d123", 1_700_000_000, 60), "in seconds, and now holds milliseconds"},
		{"at", seconds, lately(seconds, number("%d123456", 1_700_000_000, 60)), "now holds microseconds"},
		{"at", number(`"%d123"`, 1_700_000_000, 1), number(`"%d"`, 1_700_000_000, 1), "now holds seconds"},
		{"timeout", number("%d", 30, 1), number("%d000", 30, 1), "about 1000 times larger"},
		{"at", oneOf("2024-05-08T10:00:00Z"), oneOf("2024-05-08 10:00:00"), "held RFC 3339 times, and now holds times with no zone"},
		{"status", oneOf("paid", "open"), lately(oneOf("paid", "open"), oneOf("held")), `has the new value "held"`},
		{"status", oneOf("paid", "open"), lately(oneOf("paid", "open"), oneOf("3ds.needed")), `has a new value`},
		{"status", oneOf("paid", "open"), oneOf("PAID", "OPEN"), `"paid" is now "PAID"`},
		{"size", oneOf("small", "large"), lately(oneOf("small", "large"), oneOf("Huge")), `has the new value "Huge"`},
		{"tags", func(int) string { return `["gift","rush"]` }, func(int) string { return `["Gift","rush"]` }, `"gift" is now "Gift"`},

		{"cents", cents, number("%d", 7, 911), ""},
		{"price", lately(number("%d", 1, 1), number("%d.5", 1, 1)), number("%d.5", 1, 1), ""},
		{"at", seconds, number("%d", 1_800_000_000, 7), ""},
		{"order_number", number("%d", 1, 1), number("%d", 250_000, 1), ""},
		{"status", oneOf("paid", "open", "held", "lost"), oneOf("lost", "paid"), ""},
		{"customer", oneOf("ana", "bo"), oneOf("cy", "Ana"), ""},
		{"sku", number(`"A-%d"`, 1, 1), number(`"B-%d"`, 1, 1), ""},
		{"note", lately(oneOf("hi"), func(int) string { return "null" }), oneOf("hello"), ""},
		{"cents", cents, number(`%d,"gift":true`, 1999, 37), ""},
	} {
		fresh := recordField(t, recording.Options{}, c.name, c.now)
		for _, masked := range []bool{false, true} {
			file := text(recordField(t, recording.Options{Mask: masked}, c.name, c.was))
			changes := recording.Compare(must(recording.Read("file", strings.NewReader(file))), fresh)
			if len(changes) != min(len(c.want), 1) || !strings.Contains(fmt.Sprint(changes), c.want) {
				t.Errorf("%s from %s to %s, masked %v: got %v, want %q", c.name, c.was(59), c.now(59), masked, changes, c.want)
			}
		}
	}
}

func TestAHiddenEnumIsNotCompared(t *testing.T) {
	status := oneOf("paid", "open")
	hidden := recordField(t, recording.Options{Mask: true, Hide: []string{"status"}}, "status", status)
	if changes := recording.Compare(hidden, recordField(t, recording.Options{}, "status", status)); len(changes) > 0 {
		t.Error(changes)
	}
}

// An earlier memrt kept the first three events of a shape, and did not say what its sample covers.
func TestARecordingThatCoversLessIsHeldToWhatItHas(t *testing.T) {
	earlier := func(name string, w writer) *recording.Recording {
		lines := strings.SplitAfter(text(recordField(t, recording.Options{}, name, w)), "\n")
		file := regexp.MustCompile(`,"sampled":\{[^}]*\}`).ReplaceAllString(strings.Join(lines[:3], ""), "")
		return must(recording.Read("file", strings.NewReader(file)))
	}
	price := lately(number("%d", 10, 1), number("%d.5", 1, 1))
	for _, c := range []struct {
		name     string
		was, now writer
		changes  int
	}{
		{"price", price, price, 0},
		{"size", oneOf("a", "b", "c", "d"), oneOf("a", "b", "c", "d"), 0},
		{"price", price, number("%d.5", 1, 1), 1},
		{"status", oneOf("paid", "open"), oneOf("paid", "open", "paid", "held"), 1},
	} {
		if changes := recording.Compare(earlier(c.name, c.was), recordField(t, recording.Options{}, c.name, c.now)); len(changes) != c.changes {
			t.Errorf("%s: got %v, want %d", c.name, changes, c.changes)
		}
	}
}

func TestANewTypeFailsOnlyIfItIsLikeAnOldOne(t *testing.T) {
	placed := order("order:1", `{}`)
	for name, want := range map[string]int{"order.paid": 0, "order.place": 1} {
		fresh := record(t, recording.Options{}, placed, event.Event{Type: name, EntityID: "order:1"})
		if changes := recording.Compare(record(t, recording.Options{}, placed), fresh); len(changes) != want {
			t.Errorf("%s: got %v", name, changes)
		}
	}
}
