package wire

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"github.com/memrt/memrt/internal/days"
	"github.com/memrt/memrt/internal/rules"
	"github.com/memrt/memrt/runtime/internal/fault"
	"github.com/memrt/memrt/runtime/internal/timeline"
)

const wantBound = "a date such as 2024-05-08, or an RFC 3339 time such as 2024-05-08T13:56:00Z"

// Bound is a parameter that takes a time, or a date in a zone which is read before it.
type Bound struct {
	at   *time.Time
	zone *string
	last bool
}

func (b *Bound) parse(text string) (err error) {
	zone, err := timeline.Zone(*b.zone)
	if err != nil {
		zone = time.UTC // The operation refuses it, by its name.
	}
	*b.at, err = days.Bound(text, zone, b.last)
	return err
}

// resolveDays turns the dates of a body that takes a time_zone into times, and those of its recall.
// It leaves a malformed body for decoding to refuse.
func resolveDays(body []byte) ([]byte, error) {
	names := []string{"since", "until", "as_of"}
	var members map[string]json.RawMessage
	if !slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(body, []byte(`"`+name+`"`)) }) ||
		json.Unmarshal(body, &members) != nil {
		return body, nil
	}
	zone, err := timeline.Zone(rules.Text(members["time_zone"]))
	if err == nil && members["recall"] != nil {
		members["recall"], err = resolveDays(members["recall"])
	}
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		given := members[name]
		if t, err := days.Bound(rules.Text(given), zone, name != "since"); err == nil {
			members[name] = []byte(t.UTC().Format(`"` + time.RFC3339Nano + `"`))
		} else if given != nil && string(given) != "null" && name != "as_of" {
			return nil, fault.Invalid("%s is %.80s; give %s", name, given, wantBound)
		}
	}
	return json.Marshal(members)
}
