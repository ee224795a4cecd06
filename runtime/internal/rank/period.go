package rank

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const day = 24 * time.Hour

// Period is a time that a question names, widened to when it may have been
// written down: From up to, and not including, To.
type Period struct {
	From, To time.Time
	// Yearly means that the question gave no year, so that any will do.
	Yearly bool
}

// Holds reports whether t lies in the period.
func (p Period) Holds(t time.Time) bool {
	if !p.Yearly {
		return !t.Before(p.From) && t.Before(p.To)
	}
	for _, year := range []int{t.Year() - 1, t.Year(), t.Year() + 1} {
		shift := year - anyYear
		if (Period{From: p.From.AddDate(shift, 0, 0), To: p.To.AddDate(shift, 0, 0)}).Holds(t) {
			return true
		}
	}
	return false
}

// anyYear is a leap year that stands for a year not given.
const anyYear = 2000

// dated widens a date by half a day for time zones, and by a week after it,
// since people tell of things afterwards.
func dated(from, to time.Time, yearly bool) Period {
	return Period{from.Add(-day / 2), to.Add(7 * day), yearly}
}

const months = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"

// phrases finds, in order of preference: an ISO date, a date with its month in
// words, a time relative to now, and a year. Dates such as 01/02/2024 are left
// alone, since they read two ways.
var phrases = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:` +
		`(?P<isoYear>\d{4})-(?P<isoMonth>\d\d)(?:-(?P<isoDay>\d\d)t?)?` +
		`|(?P<lead>(?:in|during|of|since|early|late|mid|last|this)[ -])?(?:(?P<dayBefore>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>` + months + `)\b\.?` +
		`(?: (?P<dayAfter>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>\d{4}))?` +
		`|(?P<near>today|tonight|this morning|yesterday|last night)` +
		`|(?P<which>this|last|past) (?P<unit>week|month|year)\b(?P<partOf> of)?` +
		`|(?P<count>\d{1,3}|an?|one|two|three|four|five|six) (?P<agoUnit>day|week|month|year)s? ago` +
		`|(?:in|during|of|from|since|summer|winter|spring|fall|autumn) (?P<bareYear>(?:19|20)\d\d)(?P<more>-\d\d)?` +
		`)\b`)
})

// Periods returns the times that an English question names.
func Periods(question string, now time.Time) []Period {
	const maxPeriods = 4
	var periods []Period
	pattern, text := phrases(), strings.ToLower(question)
	for len(periods) < maxPeriods {
		at := pattern.FindStringSubmatchIndex(text)
		if at == nil {
			break
		}
		group := func(name string) string {
			if i := 2 * pattern.SubexpIndex(name); at[i] >= 0 {
				return text[at[i]:at[i+1]]
			}
			return ""
		}
		if group("more") != "" { // An ISO date, which the next round reads whole.
			text = text[at[2*pattern.SubexpIndex("bareYear")]:]
			continue
		}
		if p, ok := periodOf(group, now.UTC()); ok {
			periods = append(periods, p)
		}
		text = text[at[1]:]
	}
	return periods
}

func periodOf(group func(string) string, now time.Time) (Period, bool) {
	number := func(names ...string) (n int) {
		for _, name := range names {
			parsed, _ := strconv.Atoi(group(name)) // A group that is absent is zero.
			n = max(n, parsed)
		}
		return n
	}
	switch month := group("month"); {
	case group("isoYear") != "":
		return calendar(number("isoYear"), number("isoMonth"), number("isoDay"))
	case month != "":
		// By itself, a month may be a name, a verb or part of an identifier.
		if group("lead") == "" && number("dayBefore", "dayAfter", "year") == 0 || group("lead") == "this " && month == "may" {
			return Period{}, false
		}
		return calendar(number("year"), strings.Index("janfebmaraprmayjunjulaugsepoctnovdec", month[:3])/3+1, number("dayBefore", "dayAfter"))
	case group("bareYear") != "":
		from := time.Date(number("bareYear"), 1, 1, 0, 0, 0, 0, time.UTC)
		return dated(from, from.AddDate(1, 0, 0), false), true
	case group("near") == "yesterday" || group("near") == "last night":
		return Period{From: now.Add(-2 * day), To: now}, true
	case group("near") != "":
		return relative(now, "day", 1, 0), true
	case group("partOf") != "": // "The last week of May" is not last week.
		return Period{}, false
	case group("which") == "last":
		return relative(now, group("unit"), 2, 0), true
	case group("which") != "":
		return relative(now, group("unit"), 1, 0), true
	default:
		count := max(1, number("count"), slices.Index([]string{"", "one", "two", "three", "four", "five", "six"}, group("count")))
		return relative(now, group("agoUnit"), count+1, count-1), true
	}
}

// calendar returns a day, or a month if dayOfMonth is 0. The year may be 0 too.
func calendar(year, month, dayOfMonth int) (Period, bool) {
	yearly := year == 0
	if yearly {
		year = anyYear
	}
	from := time.Date(year, time.Month(month), max(dayOfMonth, 1), 0, 0, 0, 0, time.UTC)
	if int(from.Month()) != month || year < 1900 || year > 2199 {
		return Period{}, false
	}
	if dayOfMonth == 0 {
		return dated(from, from.AddDate(0, 1, 0), yearly), true
	}
	return dated(from, from.Add(day), yearly), true
}

// relative returns the time between two distances back from now. It knows no
// time zone and no first day of the week, so it is generous.
func relative(now time.Time, unit string, farthest, nearest int) Period {
	days := map[string]int{"day": 1, "week": 7, "month": 31, "year": 366}[unit]
	return Period{From: now.AddDate(0, 0, -farthest*days), To: now.AddDate(0, 0, -nearest*days).Add(time.Minute)}
}
