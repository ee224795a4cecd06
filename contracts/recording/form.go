package recording

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/contracts/internal/mask"
)

// The form of a value is what a reader relies on beyond its JSON type. Masking keeps it.

// textForms are the formats that a reader may parse.
var textForms = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"RFC 3339 times", regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$`)},
	{"times with no zone", regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?$`)},
	{"dates", regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)},
	{"UUIDs", regexp.MustCompile(`^(?i:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})$`)},
}

const otherText = "other text"

func textForm(text string) string {
	for _, form := range textForms {
		if form.pattern.MatchString(text) {
			return form.name
		}
	}
	return otherText
}

func hasFraction(number string) bool { return strings.ContainsAny(number, ".eE") }

// timeUnit returns the unit in which a number would be a time of these years, or "".
func timeUnit(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	if !strings.HasPrefix(whole, "1") || strings.Trim(whole, "0123456789") != "" {
		return ""
	}
	switch len(whole) {
	case 10:
		return "seconds"
	case 13:
		return "milliseconds"
	case 16:
		return "microseconds"
	case 19:
		return "nanoseconds"
	}
	return ""
}

// formOf tells apart the values of which a sample needs one each.
func formOf(t jsontree.Token) string {
	switch {
	case t.Type == "number":
		return strconv.FormatBool(hasFraction(t.Text)) + timeUnit(t.Text)
	case t.Type == "string" && t.Text != "":
		return textForm(t.Text) + timeUnit(t.Text)
	}
	return ""
}

// changeOfUnit says how times since 1970 have changed, as numbers or as text, or is empty.
func changeOfUnit(before, after []string) string {
	before = slices.DeleteFunc(slices.Clone(before), func(n string) bool { return n == "0" })
	if len(before) == 0 || slices.ContainsFunc(before, func(n string) bool { return timeUnit(n) != timeUnit(before[0]) }) {
		return ""
	}
	for _, n := range after {
		if was, now := timeUnit(before[0]), timeUnit(n); was != "" && now != "" && now != was {
			return fmt.Sprintf("held times in %s, and now holds %s.", was, now)
		}
	}
	return ""
}

// changeOfFormat says how strings that all had one format have left it, or is empty.
func changeOfFormat(before, after []string) string {
	if len(before) == 0 {
		return ""
	}
	was := textForm(before[0])
	differs := func(text string) bool { return textForm(text) != was }
	if i := slices.IndexFunc(after, differs); i >= 0 && was != otherText && !slices.ContainsFunc(before, differs) {
		return fmt.Sprintf("held %s, and now holds %s.", was, textForm(after[i]))
	}
	return ""
}

// leastValues is how many values it takes to say what a field is usually like.
const leastValues = 3

// changeOfPrecision says how numbers have gained or lost their fractions, or is empty.
func changeOfPrecision(before, after []string) string {
	isWhole := func(number string) bool { return !hasFraction(number) }
	switch {
	case len(before) > 0 && !slices.ContainsFunc(before, hasFraction) && slices.ContainsFunc(after, hasFraction):
		return "held whole numbers, and now holds fractions."
	case min(len(before), len(after)) >= leastValues && !slices.ContainsFunc(before, isWhole) && !slices.ContainsFunc(after, hasFraction):
		return "held fractions, and now holds only whole numbers. Has its unit changed?"
	}
	return ""
}

// counters end the names of the fields that grow by themselves.
var counters = strings.Fields(`id ids key number no num seq sequence serial offset position pos index version revision count lsn txid port pid`)

// changeOfScale says how numbers have grown or shrunk as only a new unit would make them, or is empty.
func changeOfScale(path string, before, after []string) string {
	was, now := magnitudes(before), magnitudes(after)
	if name := mask.LastName(path); len(was) == 0 || len(now) == 0 || len(name) > 0 && slices.Contains(counters, name[len(name)-1]) {
		return ""
	}
	// A writer that is run again on the same input shows the very factor.
	shift, exact := math.Round(now[0]-was[0]), true
	for i := range min(len(was), len(now), leastValues) {
		exact = exact && math.Abs(now[i]-was[i]-shift) < 1e-9
	}
	if !exact || math.Abs(shift) < 2 {
		// Or else only the count of digits tells, which is all that a mask keeps.
		slices.Sort(was)
		slices.Sort(now)
		shift = math.Floor(now[len(now)/2]) - math.Floor(was[len(was)/2])
		apart := now[0] > was[len(was)-1] || was[0] > now[len(now)-1]
		if math.Abs(shift) < 3 || !apart || min(len(was), len(now)) < leastValues {
			return ""
		}
	}
	direction := "larger"
	if shift < 0 {
		direction = "smaller"
	}
	return fmt.Sprintf("is now about %.0f times %s. Has its unit changed?", math.Pow(10, math.Abs(shift)), direction)
}

// magnitudes returns the logarithms of the numbers that are not zero.
func magnitudes(numbers []string) (logs []float64) {
	for _, text := range numbers {
		if n, err := strconv.ParseFloat(text, 64); err == nil && n != 0 {
			logs = append(logs, math.Log10(math.Abs(n)))
		}
	}
	return logs
}
