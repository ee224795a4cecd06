package days

import (
	"testing"
	"time"
)

func TestADayIsItsZones(t *testing.T) {
	for _, c := range [][4]string{
		{"", "2024-05-17", "2024-05-17T00:00:00Z", "2024-05-17T23:59:59Z"},
		{"Asia/Kolkata", "2024-05-17", "2024-05-16T18:30:00Z", "2024-05-17T18:29:59Z"},
		{"-0800", "2024-05-17", "2024-05-17T08:00:00Z", "2024-05-18T07:59:59Z"},
		{"Europe/Berlin", "2024-10-27", "2024-10-26T22:00:00Z", "2024-10-27T22:59:59Z"},
		{"America/Santiago", "2024-09-08", "2024-09-08T04:00:00Z", "2024-09-09T02:59:59Z"},
	} {
		zone, err := Zone(c[0])
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range c[2:] {
			if got, err := Bound(c[1], zone, i == 1); err != nil || got.UTC().Format(time.RFC3339) != want {
				t.Errorf("%q: got %v, %v; want %s", c[:2], got.UTC(), err, want)
			}
		}
	}
	for _, name := range []string{"Local", "Mars/Olympus", "+25:00", "../UTC", "5"} {
		if _, err := Zone(name); err == nil {
			t.Errorf("%q is taken", name)
		}
	}
}
