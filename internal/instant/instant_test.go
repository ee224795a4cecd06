package instant

import (
	"testing"
	"time"
)

func TestAZoneIsReadHoweverItIsSpelt(t *testing.T) {
	want := time.Date(2024, 5, 8, 11, 56, 0, 0, time.UTC)
	for _, text := range []string{
		"2024-05-08T11:56:00Z", "2024-05-08t11:56:00z", "2024-05-08T13:56:00+02:00", "2024-05-08T13:56:00+0200",
		"2024-05-08T06:26:00.000-0530", "2024-05-08 13:56:00+02", "2024-05-08 13:56:00 +0200",
	} {
		if got, err := Parse(text); err != nil || !got.Equal(want) {
			t.Errorf("%s gave %v and %v", text, got, err)
		}
	}
	for _, text := range []string{"", "2024-05-08", "2024-05-08T13:56:00", "2024-05-08T13:56:00+020", "2024-05-08T13:56:00 CET"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestTheYearOneIsATime(t *testing.T) {
	for _, text := range []string{"0001-01-01T00:00:00Z", "0001-01-01T02:00:00+0200"} {
		if got, err := Parse(text); err != nil || got.IsZero() || got.Year() != 1 {
			t.Errorf("%s gave %v and %v", text, got, err)
		}
	}
}
