// Package instant reads a time with a zone, the same way wherever a user gives one.
//
// It imports nothing from memrt.
package instant

import (
	"math"
	"strings"
	"time"
)

// Earliest stands for the first moment of the year 1. That moment is Go's zero time,
// which everywhere means that no time was given, so it is read as one nanosecond later.
var Earliest = time.Time{}.Add(time.Nanosecond)

// Parse reads RFC 3339, which allows a space for the T and either case. The zone may also
// be +0200 or +02, as strftime and PostgreSQL write it, and may follow a space, as in git.
func Parse(text string) (t time.Time, err error) {
	text = strings.ToUpper(text)
	if day := len(time.DateOnly); len(text) > day && text[day] == ' ' {
		text = text[:day] + "T" + text[day+1:]
	}
	const clock = "2006-01-02T15:04:05"
	for _, layout := range [...]string{time.RFC3339, clock + "-0700", clock + "-07", clock + " -0700", clock + " -07:00"} {
		t, err = time.Parse(layout, text)
		if err == nil && t.IsZero() {
			return Earliest, nil
		} else if err == nil {
			break
		}
	}
	return t, err
}

// OfEpoch reads seconds since 1970, or milliseconds if as seconds they would be past the year 5000.
// It is for files that have no word of the unit, and whose times cannot be before 1974.
func OfEpoch(number float64) time.Time {
	if number >= 1e11 {
		number /= 1000
	}
	return time.UnixMicro(int64(math.Round(number * 1e6))).UTC()
}
