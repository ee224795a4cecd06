// Package days reads dates in the user's time zone, and names that zone to a daemon that may be in another.
//
// It imports only package instant from memrt.
package days

import (
	"fmt"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // A daemon in a bare container must know its callers' zones.

	"github.com/memrt/memrt/internal/instant"
)

// Zone reads an IANA name, or an offset such as +05:30. An empty name is UTC.
func Zone(name string) (*time.Location, error) {
	for _, layout := range [...]string{"Z07:00", "-0700", "-07"} {
		if t, err := time.Parse(layout, name); err == nil {
			_, seconds := t.Zone()
			return time.FixedZone(name, seconds), nil
		}
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		return nil, fmt.Errorf("time_zone is %.80q: give an IANA name such as Asia/Kolkata, or an offset such as +05:30", name)
	}
	return zone, nil
}

// Local returns this process's zone as [Zone] reads it: its name, or failing that its present offset.
func Local() string {
	name := time.Local.String()
	if name == "Local" {
		name, _ = os.Readlink("/etc/localtime") // A copy has no name.
	}
	if _, inDatabase, found := strings.Cut(name, "zoneinfo/"); found {
		name = inDatabase
	}
	if _, err := Zone(name); err != nil || name == "" {
		name = time.Now().Format("Z07:00")
	}
	if name == "Z" || strings.HasSuffix(name, "UTC") {
		return ""
	}
	return name
}

// Bound reads an RFC 3339 time, or a date, which stands for its first moment in a zone, or for its last.
func Bound(text string, zone *time.Location, last bool) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	switch {
	case err != nil:
		return instant.Parse(text)
	case last:
		return start(day.AddDate(0, 0, 1), zone).Add(-time.Nanosecond), nil
	default:
		return start(day, zone), nil
	}
}

func start(day time.Time, zone *time.Location) time.Time {
	t := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if t.Day() != day.Day() {
		_, t = t.ZoneBounds() // The clocks went forward at midnight.
	}
	return t
}
