package recording_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/mail"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/contracts/recording"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func storeOf(t *testing.T, events ...event.Event) *runtime.Store {
	store := must(runtime.Open(t.Context(), runtime.Options{InMemory: true, Lazy: true, CacheDir: t.TempDir()}))
	t.Cleanup(func() { store.Close() })
	must(store.Append(t.Context(), "", events...))
	return store
}

func record(t *testing.T, options recording.Options, events ...event.Event) *recording.Recording {
	return must(recording.FromLog(t.Context(), storeOf(t, events...), options))
}

func text(r *recording.Recording) string {
	var out bytes.Buffer
	must(0, r.Write(&out))
	return out.String()
}

func order(entity, payload string, args ...any) event.Event {
	return event.Event{Type: "order.placed", EntityID: entity, Payload: fmt.Appendf(nil, payload, args...)}
}

func TestBuiltinIsTheSameEveryTimeAndReadsBack(t *testing.T) {
	first := text(must(recording.Builtin(t.Context())))
	if first != text(must(recording.Builtin(t.Context()))) {
		t.Error("two runs differ")
	}
	var pretty bytes.Buffer
	must(0, json.Indent(&pretty, []byte("["+strings.ReplaceAll(strings.TrimSpace(first), "\n", ",")+"]"), "", " "))
	for _, form := range []string{first, "\ufeff" + pretty.String()} {
		if again := text(must(recording.Read("file", strings.NewReader(form)))); again != first {
			t.Errorf("it reads back as:\n%s", again)
		}
	}
}

func TestASampleIsSmallAndCoversEachShape(t *testing.T) {
	var events []event.Event
	for i := range 5000 {
		events = append(events, order(fmt.Sprint("order:", i), `{"total":%d,"status":"paid","by_user":{"user-%d":1}}`, i, i))
	}
	odd := []string{`{"total":"12"}`, `{"total":null}`, `{"total":1,"lines":[{"sku":"a"}]}`, `{"total":1,"status":"refunded","by_user":{"user-1":1}}`}
	for i, payload := range odd {
		events[2500+i*500].Payload = []byte(payload)
	}
	r := record(t, recording.Options{}, events...)
	for _, payload := range odd {
		if !strings.Contains(text(r), payload) {
			t.Errorf("the sample lacks %s", payload)
		}
	}
	if len(r.Entries) != 3+len(odd) {
		t.Errorf("the sample has %d events", len(r.Entries))
	}
}

func TestASampleOfEndlessShapesIsBoundedAndSaysSo(t *testing.T) {
	var events []event.Event
	for i := range 5000 {
		events = append(events, order(fmt.Sprint("order:", i), `{"f%c%c%c":1}`, 'a'+i%26, 'a'+i/26%26, 'a'+i/676))
	}
	if r := record(t, recording.Options{}, events...); len(r.Entries) > 4000 || len(r.Notes) == 0 {
		t.Errorf("%d events, with the notes %q", len(r.Entries), r.Notes)
	}
}

func TestASampleBringsWhatItRefersTo(t *testing.T) {
	story := must(recording.Builtin(t.Context())).Events()
	for eventType, want := range map[string][]string{
		event.TypeEdgeDeleted:     {"create-gateway", "create-ledger", "link-gateway-ledger", "unlink-gateway-ledger"},
		event.TypeNodeDeleted:     {"create-fax", "retire-fax"},
		event.TypeMemoryRetracted: {"contact", "retract-contact", "trial", "retract-trial"},
	} {
		got := record(t, recording.Options{Types: []string{eventType}}, story...).Events()
		for _, id := range want {
			if !slices.ContainsFunc(got, func(e event.Event) bool { return e.ID == id }) || len(got) > len(story)/4 {
				t.Errorf("%s: %d events, which should be few and include %s", eventType, len(got), id)
			}
		}
	}
}

func TestAMaskedStoryIsAdmittedAndKeepsItsShapesAndLinks(t *testing.T) {
	story := must(recording.Builtin(t.Context()))
	masked := record(t, recording.Options{Mask: true, PerShape: 100}, story.Events()...)
	storeOf(t, masked.Events()...)
	if changes := recording.Compare(story, masked); len(changes) > 0 {
		t.Errorf("masking changed shapes: %v", changes)
	}
	if leak := regexp.MustCompile(`(?i)gateway|refund|invoice|concise|März|user:42`).FindString(text(masked)); leak != "" {
		t.Errorf("%q is not masked", leak)
	}
	known := map[string]bool{"": true}
	for _, e := range masked.Events() { // A session's edges come before its node.
		known[e.ID], known[e.EntityID] = true, true
	}
	for _, e := range masked.Events() {
		var p struct {
			ID, Source, Target, Supersedes string
			NodeType                       string `json:"node_type"`
		}
		must(0, json.Unmarshal(e.Payload, &p))
		if e.Type == event.TypeNodeCreated && e.EntityID != event.NodeEntity(p.NodeType, p.ID) || !known[p.Source] || !known[p.Target] || !known[p.Supersedes] {
			t.Errorf("%s %s has lost a link: %s", e.Type, e.EntityID, e.Payload)
		}
	}
}

func customers(name string, card int) (events []event.Event) {
	for i := range 8 {
		events = append(events, order(fmt.Sprint("order:", card+i), `{"number":%d,"customer":%q,"email":"%s@example.com",
			"at":"2024-05-0%dT10:00:00+02:00","ref":"3f2b8c1e-9d4a-4e7b-a1c2-5d6e7f8a9b0c","ip":"192.0.2.17","status":"paid",
			"size":%q,"votes":{"%s@example.com":1}}`, card+i, []string{name, "other"}[i%2], name, 9-i, []string{"small", "large"}[i%2], name))
		events[i].ID, events[i].Timestamp = fmt.Sprint("e", i), time.Unix(int64(card), 0)
	}
	return events
}

func TestMaskingKeepsEqualityFormatsAndEnums(t *testing.T) {
	masked := record(t, recording.Options{Mask: true}, customers("wilma", 411111)...)
	var previous time.Time
	for i, e := range masked.Events() {
		var p struct {
			Number                             int
			Customer, Email, Ref, Status, Size string
			At                                 time.Time
			IP                                 netip.Addr
			Votes                              map[string]int
		}
		must(0, json.Unmarshal(e.Payload, &p))
		must(mail.ParseAddress(p.Email))
		if e.EntityID != fmt.Sprint("order:", p.Number) || p.Votes[p.Email] != 1 || strings.HasPrefix(p.Email, p.Customer) != (i%2 == 0) {
			t.Errorf("equal values have parted: %s %s", e.EntityID, e.Payload)
		}
		if p.Status != "paid" || p.Size != []string{"small", "large"}[i%2] || i > 0 && !p.At.Before(previous) ||
			!regexp.MustCompile(`^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-8[\da-f]{3}-[\da-f]{12}$`).MatchString(p.Ref) {
			t.Errorf("a format, an enum or an order is lost: %s", e.Payload)
		}
		previous = p.At
	}
	if leak := regexp.MustCompile(`wilma|41111|2024|3f2b8c1e|192\.0`).FindString(text(masked)); leak != "" {
		t.Errorf("%q is not masked", leak)
	}
}

// If other secrets give the same file, no guess at them can be confirmed from it.
func TestAMaskDoesNotDependOnTheValues(t *testing.T) {
	options := recording.Options{Mask: true}
	if a, b := text(record(t, options, customers("wilma", 411111)...)), text(record(t, options, customers("betty", 550000)...)); a != b {
		t.Errorf("they differ:\n%s\n%s", a, b)
	}
}

func TestKeepAndHide(t *testing.T) {
	got := text(record(t, recording.Options{Mask: true, Keep: []string{"ip"}, Hide: []string{"payload.status"}}, customers("wilma", 411111)...))
	if !strings.Contains(got, "192.0.2.17") || strings.Contains(got, "paid") {
		t.Error(got)
	}
}

func TestCompare(t *testing.T) {
	const usual = `{"customer":"customer:1","total":1,"address":{"city":"a"}}`
	of := func(payloads ...string) *recording.Recording {
		events := []event.Event{{Type: "customer.joined", EntityID: "customer:1"}}
		for _, payload := range payloads {
			events = append(events, order("order:1", "%s", payload))
		}
		return record(t, recording.Options{}, events...)
	}
	with := func(old, replacement string) string { return strings.Replace(usual, old, replacement, 1) }
	for want, fresh := range map[string][]string{
		``:                                     {with(`"a"`, `"b"`), usual},
		`"total" is gone. Is it now "totals"?`: {with(`total`, `totals`)},
		`"address" is gone.`:                   {with(`,"address":{"city":"a"}`, ``)},
		`"address" was object, and is now string.`:               {with(`{"city":"a"}`, `"a"`)},
		`"total" was always there, and is now sometimes absent.`: {usual, with(`"total":1,`, ``)},
		`"customer" held entity ids, and no longer does.`:        {with(`customer:1`, `1`)},
		`"gift" is new.`:                     {usual, with(`"total"`, `"gift":{"note":"b"},"total"`)},
		`order.placed is no longer written.`: {},
	} {
		var got []string
		was, now := of(usual), of(fresh...)
		for _, change := range append(recording.Compare(was, now), recording.Additions(was, now)...) {
			got = append(got, strings.TrimPrefix(change.Message, "order.placed: "))
		}
		if strings.Join(got, "\n") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
