package wire

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

// Param is a field that travels in the URL.
type Param struct {
	Name string
	// Value points to a string, []string, Prefixes, bool, Order, int, uint64,
	// Bound, time.Duration or timeline.AsOf.
	Value any
	Doc   string
}

// Prefixes is a list of event type patterns, filled from bare prefixes. A
// client never writes it, since a pattern says the same.
type Prefixes []string

// Order is a bool that means newest first, filled from "asc" or "desc". A client never
// writes it, since another parameter says the same.
type Order bool

// Format returns the parameter's values in a query, which are none for a zero value.
func (p Param) Format() []string {
	switch v := p.Value.(type) {
	case *[]string:
		return *v
	case *Prefixes, *Order:
		return nil
	case *string:
		return unless(*v == "", *v)
	case *bool:
		return unless(!*v, "true")
	case *int:
		return unless(*v == 0, strconv.Itoa(*v))
	case *uint64:
		return unless(*v == 0, strconv.FormatUint(*v, 10))
	case *Bound:
		return unless(v.at.IsZero(), v.at.UTC().Format(time.RFC3339Nano))
	case *time.Duration:
		return unless(*v == 0, v.String())
	case *timeline.AsOf:
		return unless(v.IsZero(), v.String())
	default:
		panic(fmt.Sprintf("wire: parameter %s has type %T", p.Name, v))
	}
}

func unless(zero bool, text string) []string {
	if zero {
		return nil
	}
	return []string{text}
}

// Parse sets the field from its values in a query. Outside a list, an empty
// value is an absent one, unless it would widen the scope or make a dry run real.
func (p Param) Parse(values []string) error {
	switch list := p.Value.(type) {
	case *[]string:
		*list = append(*list, values...)
		return nil
	case *Prefixes:
		for _, prefix := range values {
			*list = append(*list, unless(prefix == "", prefix+"*")...)
		}
		return nil
	}
	if len(values) > 1 {
		return fault.Invalid("the parameter %s is given %d times; give it once", p.Name, len(values))
	}
	if len(values) == 1 && values[0] == "" && slices.Contains(scopeNames, p.Name) {
		return RefuseEmpty("the parameter " + p.Name)
	}
	if len(values) == 1 && values[0] == "" && p.Name == dryRunParam {
		return fault.Invalid("the parameter %s has no value; give true or false", p.Name)
	}
	if len(values) == 0 || values[0] == "" {
		return nil
	}
	if want, err := p.parse(values[0]); err != nil {
		return fault.Invalid("the parameter %s is %.80q; give %s", p.Name, values[0], want)
	}
	return nil
}

// parse also returns what the text should have been.
func (p Param) parse(text string) (want string, err error) {
	// The + of a time zone arrives as a space unless it was escaped.
	timeText := strings.ReplaceAll(text, " ", "+")
	switch v := p.Value.(type) {
	case *string:
		if *v = text; p.Name == "time_zone" {
			*v = timeText
		}
		return "", nil
	case *bool:
		*v, err = strconv.ParseBool(text)
		return "true or false", err
	case *Order:
		descending := strings.EqualFold(text, "desc")
		if !descending && (bool(*v) || !strings.EqualFold(text, "asc")) {
			return "asc or desc, and not asc with reverse", errors.ErrUnsupported
		}
		*v = Order(descending)
		return "", nil
	case *int:
		*v, err = strconv.Atoi(text)
		return "a whole number", err
	case *uint64:
		*v, err = strconv.ParseUint(text, 10, 64)
		return "a whole number, 0 or more", err
	case *Bound:
		return wantBound, v.parse(timeText)
	case *time.Duration:
		if strings.Trim(text, "0123456789.") == "" {
			text += "s"
		}
		*v, err = time.ParseDuration(text)
		return "seconds, or a duration such as 500ms", err
	case *timeline.AsOf:
		*v, err = timeline.ParseAsOf(timeText)
		return "an offset such as 41, or a time such as 2024-05-08T13:56:00Z", err
	default:
		return "nothing", errors.ErrUnsupported
	}
}

// literal begins a path segment that would otherwise be cleaned away, or be
// taken for a route.
const literal = "="

// EscapeSegment writes any name as one segment of a path.
func EscapeSegment(name string) string {
	if strings.HasPrefix(name, literal) || slices.Contains([]string{"", ".", "..", "/", "query"}, name) {
		name = literal + name
	}
	return url.PathEscape(name)
}

// SegmentName returns the name in a segment that has been percent-decoded.
func SegmentName(segment string) string { return strings.TrimPrefix(segment, literal) }

func asOf(value *timeline.AsOf) Param {
	return Param{"as_of", value, "An offset or an RFC 3339 time: only what had been recorded by then."}
}

func catchUp(value *time.Duration) Param {
	return Param{"wait", value, "How long to wait for projections to catch up: seconds, or a duration such as 500ms."}
}

const dryRunParam = "dry_run"

func dryRun(value *bool) Param { return Param{dryRunParam, value, "Only say what would go."} }

func tenantAlone(tenant *string) Layout { return Layout{Tenant: tenant} }
