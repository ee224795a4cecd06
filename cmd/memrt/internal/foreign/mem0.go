package foreign

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/memrt/memrt/runtime/event"
)

// TypeMem0Memory is that of a memory which mem0's model wrote. Its payload has the text.
const TypeMem0Memory = "mem0.memory.imported"

// members are those of a JSON object, less the null ones.
type members map[string]jsontext.Value

func readMembers(object []byte) (m members, err error) {
	err = unmarshal(object, &m)
	maps.DeleteFunc(m, func(_ string, value jsontext.Value) bool { return value.Kind() == 'n' })
	return m, err
}

// text returns a member that is a string, or the digits of a number, which mem0 takes for an id.
func (m members) text(name string) (text string, _ error) {
	switch value := m[name]; {
	case value == nil:
		return "", nil
	case value.Kind() == '0':
		return string(value), nil
	case json.Unmarshal(value, &text, halfPairs) != nil:
		return "", fmt.Errorf("%s must be a string", name)
	}
	return text, nil
}

// mem0Spellings gives the Python library's name for a member of the TypeScript library's, or of OpenMemory's.
var mem0Spellings = map[string]string{
	"userId": "user_id", "agentId": "agent_id", "runId": "run_id", "appId": "app_id", "actorId": "actor_id", "attributedTo": "attributed_to",
	"createdAt": "created_at", "updatedAt": "updated_at", "expirationDate": "expiration_date", "content": "memory",
}

// mem0File gathers the memories of a file.
type mem0File struct {
	records []Record
	// These count what is warned of.
	ended, expiring, empty, relations, fullPages int
	hasNext                                      bool
}

func convertMem0(text []byte) (Converted, error) {
	var f mem0File
	if err := EachObject(text, 1, f.add); err != nil {
		return Converted{}, err
	}
	// Of several readings of one memory, the latest stands.
	slices.SortStableFunc(f.records, func(a, b Record) int { return a.Timestamp.Compare(b.Timestamp) })
	latest := map[[2]string]time.Time{}
	for _, r := range f.records {
		latest[[2]string{r.User, r.ID}] = r.Timestamp
	}
	converted := Converted{Warnings: f.warnings()}
	for _, r := range f.records {
		if latest[[2]string{r.User, r.ID}].Equal(r.Timestamp) {
			converted.Records = append(converted.Records, r)
		}
	}
	if len(converted.Records) == 0 && len(converted.Warnings) > 0 {
		return Converted{}, fmt.Errorf("it holds nothing to import (%s)", strings.Join(converted.Warnings, "; "))
	}
	return converted, nil
}

func (f *mem0File) warnings() (warnings []string) {
	for _, w := range []struct {
		count int
		what  string
	}{
		{f.ended, "memories that have expired, or are paused, archived or deleted: %d. They are left out"},
		{f.empty, "memories with no text: %d. They are left out"},
		{f.expiring, "memories that have yet to expire: %d. They keep their expiration_date, which memrt does not act on"},
		{f.relations, "relations of mem0's graph: %d. They are left out"},
		{f.fullPages, "answers with exactly 20 or 100 memories: %d. Those are get_all's default limits, so raise its top_k or limit, and import again"},
	} {
		if w.count > 0 {
			warnings = append(warnings, fmt.Sprintf(w.what, w.count))
		}
	}
	if f.hasNext {
		warnings = append(warnings, "the file's last page has a next one, so mem0 has memories that it lacks: import the later pages too")
	}
	return warnings
}

// add takes a memory, an answer of get_all's, or OpenMemory's export of a user.
func (f *mem0File) add(object []byte, line int) error {
	m, err := readMembers(object)
	list := cmp.Or(string(m["results"]), string(m["memories"]))
	if err != nil || list == "" {
		return cmp.Or(err, f.addMemory(m, "", line))
	}
	var page struct {
		Count     *int             `json:"count"`
		Relations []jsontext.Value `json:"relations"`
		// OpenMemory's memories name their user by a key of its database.
		User struct {
			ID string `json:"user_id"`
		} `json:"user"`
	}
	if err := unmarshal(object, &page); err != nil {
		return err
	}
	before, _, _ := strings.Cut(string(object), list)
	count := 0
	err = EachObject([]byte(list), line+strings.Count(before, "\n"), func(object []byte, line int) error {
		count++
		m, err := readMembers(object)
		return cmp.Or(err, f.addMemory(m, page.User.ID, line))
	})
	if m["results"] != nil && page.Count == nil && (count == 20 || count == 100) {
		f.fullPages++
	}
	f.relations, f.hasNext = f.relations+len(page.Relations), m["next"] != nil
	return err
}

func (f *mem0File) addMemory(m members, owner string, line int) (err error) {
	for other, name := range mem0Spellings {
		if m[name] == nil && m[other] != nil {
			m[name] = m[other]
			delete(m, other)
		}
	}
	texts := map[string]string{}
	for _, name := range []string{"id", "memory", "user_id", "run_id", "role", "state", "expiration_date"} {
		if texts[name], err = m.text(name); err != nil {
			return err
		}
	}
	expiry := texts["expiration_date"]
	_, misdated := time.Parse(time.DateOnly, expiry[:min(len(expiry), len(time.DateOnly))])
	switch {
	case m["memory"] == nil || texts["id"] == "":
		return errors.New("id or memory is missing, and each of mem0's memories has both: save what its get_all returns")
	case m["event"] != nil:
		return errors.New("this is an answer of mem0's add, which does not say whose memory it is: save that of get_all")
	case m["user_id"] != nil && strings.TrimSpace(texts["user_id"]) == "":
		return errors.New("user_id is empty: give the user's id, or remove the member")
	case expiry != "" && misdated != nil:
		return fmt.Errorf("expiration_date is %.40q, which is not a date such as 2024-05-08", expiry)
	case strings.TrimSpace(texts["memory"]) == "":
		f.empty++
		return nil
	case cmp.Or(texts["state"], "active") != "active", expiry != "" && expiry < time.Now().UTC().Format(time.DateOnly):
		f.ended++
		return nil
	case expiry != "":
		f.expiring++
	}
	r := Record{Event: event.Event{ID: texts["id"], Type: TypeMem0Memory, EntityID: "mem0:" + texts["id"]}, User: cmp.Or(owner, texts["user_id"]), Line: line}
	payload := map[string]string{"text": texts["memory"]}
	if texts["role"] != "" { // mem0 stored the message as it was.
		r.Type, payload["speaker"] = event.TypeMessageRecorded, texts["role"]
	}
	if r.Timestamp, err = m.lastChange(); err != nil {
		return err
	}
	r.Changed = m["updated_at"] != nil && string(m["updated_at"]) != string(m["created_at"])
	if r.Payload, err = json.Marshal(payload, json.Deterministic(true)); err != nil {
		return err
	}
	r.Metadata, err = m.metadata(texts["run_id"])
	f.records = append(f.records, r)
	return err
}

// lastChange returns when a memory got its text, or zero if it has no date.
func (m members) lastChange() (last time.Time, _ error) {
	for _, name := range []string{"created_at", "updated_at"} {
		at, err := memoryDates{Timestamp: m[name]}.time()
		if err != nil {
			return last, fmt.Errorf("%s is %w, which is not a time such as 2024-05-08T13:56:00Z", name, err)
		}
		if at.After(last) {
			last = at
		}
	}
	return last.Truncate(time.Microsecond), nil
}

// metadata has the application's, and mem0's other members beside it. A key of the
// application's that memrt would act on, or that one of those takes, gets the prefix "mem0_".
func (m members) metadata(runID string) ([]byte, error) {
	kept := maps.Clone(m)
	for _, name := range []string{"id", "memory", "metadata", "user_id", "role", "hash", "score"} {
		delete(kept, name)
	}
	if runID != "" {
		kept["session_id"], _ = json.Marshal(runID) // It was read from JSON.
	}
	var own members
	if m["metadata"] != nil && unmarshal(m["metadata"], &own) != nil {
		return nil, errors.New("metadata must be a JSON object")
	}
	for key, value := range own {
		if kept[key] != nil || slices.Contains([]string{"origin", "memrt", "redacted", event.DerivedFrom}, key) {
			key = "mem0_" + key
		}
		kept[key] = value
	}
	return json.Marshal(kept, json.Deterministic(true), halfPairs)
}

// Mem0Revision returns the correction that gives a stored version of a memory the text that mem0 has since given it.
func Mem0Revision(r *Record, stored *event.Event) (event.Event, error) {
	var payload struct {
		Text string `json:"text"`
	}
	if err := unmarshal(r.Payload, &payload); err != nil {
		return event.Event{}, err
	}
	e, err := event.New(stored.EntityID, event.MemoryCorrected{Key: event.TextKey, Value: payload.Text, Supersedes: stored.ID})
	e.ID, e.Timestamp, e.Metadata = mem0RevisionID(r.ID, r.Timestamp), r.Timestamp, r.Metadata
	return e, err
}

// IsMem0Version reports whether a stored event is a version of a memory that an import wrote.
func IsMem0Version(memoryID string, stored *event.Event) bool {
	return stored.ID == memoryID || stored.ID == mem0RevisionID(memoryID, stored.Timestamp)
}

func mem0RevisionID(memoryID string, at time.Time) string {
	return "mem0-" + digest(memoryID, at.UTC().Format(time.RFC3339Nano))
}
