package rank

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/memrt/memrt/internal/language"
)

const day = 24 * time.Hour

// Period is a time that a question names: From up to, and not including, To.
type Period struct {
	From, To time.Time
	// Yearly means that the question gave no year, so that any will do.
	Yearly bool
	// Relative means that it was counted back from now, as "yesterday" is.
	Relative bool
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

// Widened adds half a day for other time zones, and the week after, since people tell of things afterwards.
func (p Period) Widened() Period {
	p.From, p.To = p.From.Add(-day/2), p.To.Add(7*day)
	return p
}

const months = "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"

// phrases finds, in order of preference: an ISO date, a date with its month in
// words, a time relative to now, and a year. Dates such as 01/02/2024 are left
// alone, since they read two ways.
var phrases = newPattern("0 1 2 3 4 5 6 7 8 9 jan feb mar apr may jun jul aug sep oct nov dec day night this last past ago",
	`(?P<isoYear>\d{4})-(?P<isoMonth>\d\d)(?:-(?P<isoDay>\d\d)t?)?`+
		`|(?P<lead>(?:in|during|of|since|early|late|mid|last|this)[ -])?(?:(?P<dayBefore>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>`+months+`)\b\.?`+
		`(?: (?P<dayAfter>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>\d{4}))?`+
		`|(?P<near>today|tonight|this (?:morning|afternoon|evening)|(?:the )?day before yesterday|yesterday|last night)`+
		`|last (?P<weekday>sun|mon|tues|wednes|thurs|fri|satur)day`+
		`|(?P<which>this|the last|last|past) (?:(?P<span>\d{1,3}|two|three|few) )?(?P<unit>day|week|month|year)s?\b(?P<partOf> of)?`+
		`|(?P<count>\d{1,3}|an?|one|two|three|four|five|six) (?P<agoUnit>day|week|month|year)s? ago`+
		`|(?:in|during|of|from|since|summer|winter|spring|fall|autumn) (?P<bareYear>(?:19|20)\d\d)(?P<more>-\d\d)?`)

// nearDays puts other languages' words for the last two days into English.
var nearDays = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for english, words := range map[string]string{
		" yesterday ": "gestern ayer ontem gisteren igår wczoraj вчера 昨天 昨日 어제",
		" today ":     "heute aujourd'hui hoje vandaag dzisiaj сегодня 今天 今日 오늘",
	} {
		for word := range strings.FieldsSeq(words) {
			pairs = append(pairs, word, english)
		}
	}
	return strings.NewReplacer(pairs...)
})

// Periods returns the times that a question names, in now's zone, and the rest of it in lower case.
func Periods(question string, now time.Time) (periods []Period, rest string) {
	const maxPeriods = 4
	text := strings.ToLower(question)
	if language.Of(question) != language.English {
		text = nearDays().Replace(text)
	}
	for len(periods) < maxPeriods && phrases.mayBeIn(text) {
		pattern := phrases.expression()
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
		kept, next := at[1], at[1]
		if group("more") != "" { // An ISO date, which the next round reads whole.
			kept, next = at[0], at[2*pattern.SubexpIndex("bareYear")]
		} else if p, ok := periodOf(group, now); ok {
			periods, kept = append(periods, p), at[0]
		}
		rest, text = rest+text[:kept], text[next:]
	}
	return periods, rest + text
}

// numberOf reads digits or a word. A group that is absent is zero.
func numberOf(text string) int {
	parsed, _ := strconv.Atoi(text)
	return max(parsed, slices.Index([]string{"", "one", "two", "three", "four", "five", "six"}, text), map[string]int{"a": 1, "an": 1, "few": 4}[text])
}

func periodOf(group func(string) string, now time.Time) (Period, bool) {
	number := func(name string) int { return numberOf(group(name)) }
	switch month, dayOfMonth := group("month"), max(number("dayBefore"), number("dayAfter")); {
	case group("isoYear") != "":
		return calendar(number("isoYear"), number("isoMonth"), number("isoDay"), now.Location())
	case month != "":
		// By itself, a month may be a name, a verb or part of an identifier.
		if group("lead") == "" && dayOfMonth+number("year") == 0 || group("lead") == "this " && month == "may" {
			return Period{}, false
		}
		return calendar(number("year"), strings.Index("janfebmaraprmayjunjulaugsepoctnovdec", month[:3])/3+1, dayOfMonth, now.Location())
	case group("bareYear") != "":
		from := time.Date(number("bareYear"), 1, 1, 0, 0, 0, 0, now.Location())
		return Period{From: from, To: from.AddDate(1, 0, 0)}, true
	case group("partOf") != "": // "The last week of May" is not last week.
		return Period{}, false
	}
	from, to := relative(group, now)
	return Period{From: from, To: to, Relative: true}, true
}

// calendar returns a day, or a month if dayOfMonth is 0. The year may be 0 too.
func calendar(year, month, dayOfMonth int, zone *time.Location) (Period, bool) {
	from := time.Date(cmp.Or(year, anyYear), time.Month(month), max(dayOfMonth, 1), 0, 0, 0, 0, zone)
	p := Period{From: from, To: from.AddDate(0, 0, 1), Yearly: year == 0}
	if dayOfMonth == 0 {
		p.To = from.AddDate(0, 1, 0)
	}
	return p, int(from.Month()) == month && from.Year() >= 1900 && from.Year() <= 2199
}

// relative returns a time that is counted back from now. Weeks begin on Monday.
func relative(group func(string) string, now time.Time) (from, to time.Time) {
	whole := func(unit string, back int) (from, to time.Time) {
		from = add(startOf(unit, now), unit, -back)
		return from, add(from, unit, 1)
	}
	switch near, unit := group("near"), group("unit"); {
	case near == "yesterday":
		return whole("day", 1)
	case near == "last night":
		return startOf("day", now).Add(-day / 2), startOf("day", now).Add(day / 4)
	case strings.HasSuffix(near, "before yesterday"):
		return whole("day", 2)
	case near != "":
		return whole("day", 0)
	case group("weekday") != "":
		weekday := slices.Index([]string{"sun", "mon", "tues", "wednes", "thurs", "fri", "satur"}, group("weekday"))
		return whole("day", (int(now.Weekday())-weekday+6)%7+1)
	case group("agoUnit") == "day":
		return whole("day", numberOf(group("count")))
	case group("agoUnit") != "":
		then := add(now, group("agoUnit"), -numberOf(group("count")))
		half := add(then, group("agoUnit"), 1).Sub(then) / 2
		return then.Add(-half), then.Add(half)
	case group("which") == "this":
		return whole(unit, 0)
	case group("which") == "last" && group("span") == "":
		return whole(unit, 1)
	default:
		return startOf("day", add(now, unit, -max(1, numberOf(group("span"))))), now.Add(time.Minute)
	}
}

func startOf(unit string, t time.Time) time.Time {
	year, month, dayOfMonth := t.Date()
	switch unit {
	case "week":
		dayOfMonth -= (int(t.Weekday()) + 6) % 7
	case "month":
		dayOfMonth = 1
	case "year":
		month, dayOfMonth = 1, 1
	}
	return time.Date(year, month, dayOfMonth, 0, 0, 0, 0, t.Location())
}

func add(t time.Time, unit string, n int) time.Time {
	switch unit {
	case "week":
		return t.AddDate(0, 0, 7*n)
	case "month":
		return t.AddDate(0, n, 0)
	case "year":
		return t.AddDate(n, 0, 0)
	}
	return t.AddDate(0, 0, n)
}
