package runtime_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

// rowChange is a record of Debezium's for the table users. With no op, it is a tombstone.
func rowChange(op string, id int, plan string) broker.Record {
	before, after := "null", fmt.Sprintf(`{"id":%d,"plan":%q}`, id, plan)
	if op == "d" {
		before, after = after, before
	}
	r := broker.Record{Key: fmt.Appendf(nil, `{"schema":{"type":"struct"},"payload":{"id":%d}}`, id)}
	if op != "" {
		r.Value = fmt.Appendf(nil, `{"schema":{"type":"struct"},"payload":{"before":%s,"after":%s,"source":{"table":"users"},"op":%q}}`, before, after, op)
	}
	return r
}

func TestSourceTakesDebeziumsDeletesOnce(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	records := []broker.Record{rowChange("r", 0, "free")}
	for id := range 12_000 {
		records = append(records, rowChange("d", id, "free"), rowChange("", id, ""))
	}
	f.write(0, records...)
	s := open(t, f.follow("format=debezium&entity={payload.plan}:{key}"))
	events := s.everything()
	if s.wantSourceOK(); len(events) != 12_001 || slices.ContainsFunc(events[1:], func(e event.Event) bool { return e.Type != "users.deleted" }) {
		t.Errorf("got %d events, ending in %+v", len(events), events[len(events)-1])
	}
}

func TestSourceTakesALoneTombstoneOfDebeziumsForADelete(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	f.write(0, rowChange("r", 1, "free"), rowChange("c", 2, "free"), rowChange("u", 1, "pro"), rowChange("d", 2, "free"))
	s := open(t, f.follow("format=debezium"))
	s.syncSource()
	s.restart()
	// Compaction leaves only the tombstone of a delete. Row 2 is deleted already, and row 3 was never seen.
	f.write(0, rowChange("", 2, ""), rowChange("", 1, ""), rowChange("", 3, ""), rowChange("c", 2, "new"))
	want := []string{
		`users.created 1 {"id":1,"plan":"free"}`, `users.created 2 {"id":2,"plan":"free"}`, `users.updated 1 {"id":1,"plan":"pro"}`,
		`users.deleted 2 {"id":2,"plan":"free"}`, `users.deleted 1 {"id":1}`, `users.created 2 {"id":2,"plan":"new"}`,
	}
	s.wantStory(want...)
	// Read again, the first tombstone must not delete the row that came back.
	s.options.Sources[0].Name = "again"
	s.restart()
	s.wantStory(want...)
	s.wantSourceOK()
}

func TestSourceFiltersRecordsAndNamesTheirText(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	f.put(0, `{"subject":"printer jam","spam":false}`, `{"subject":"cheap printer","spam":true}`)
	s := open(t, f.follow("type=ticket.opened&filter={value.spam}!=true&text=Ticket: {value.subject}"))
	s.wantSourceOK()
	if hits := must(s.Recall(t.Context(), runtime.RecallRequest{Query: "printer"}))(t).Hits; len(hits) != 1 || hits[0].Text != "Ticket: printer jam" {
		t.Errorf("got %+v", hits)
	}
}

func TestSourceKeepsAllOfAnOutboxRow(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	f.put(0, `{"event_type":"order.placed","entity_id":"o1","payload":{"cents":5},"shop":"north","trace":{"id":7},"offset":41}`)
	s := open(t, f.follow(""))
	s.wantStory(`order.placed o1 {"cents":5}`)
	for _, field := range []string{`"shop":"north"`, `"trace":{"id":7}`, `"offset":41`} {
		if metadata := string(s.admitted("")[0].Metadata); !strings.Contains(metadata, field) {
			t.Errorf("%s lacks %s", metadata, field)
		}
	}
}

func TestSourceRetryHoldsBackWhatIsOvertaken(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 2)
	f.write(0, keyed("a", `{"plan":"free"}`, 1), keyed("a", `{"plan":"trial"}`, 2), keyed("b", `{"plan":"trial"}`, 3), keyed("c", `{"plan":"trial"}`, 4), keyed("a", `{"plan":"pro"}`, 5))
	f.write(1, keyed("c", `{"plan":"pro"}`, 6))
	s := open(t, f.follow("type=set"))
	must(s.SetSchema(t.Context(), runtime.SchemaRequest{EventType: "set", Schema: []byte(`{"properties":{"plan":{"enum":["free","pro"]}}}`)}))(t)
	s.syncSource()
	must(s.RemoveSchema(t.Context(), "set"))(t)
	if r := must(s.RetrySource(t.Context(), allLetters))(t); r.Admitted != 1 || r.HeldBack != 2 || r.Refused != 0 || !strings.Contains(r.Refusals[0].Reason, "later event") {
		t.Errorf("got %+v", r)
	}
	s.wantStory(`set a {"plan":"free"}`, `set a {"plan":"pro"}`, `set c {"plan":"pro"}`, `set b {"plan":"trial"}`)
	s.wantSourceLetters("refused 0:1-1", "refused 0:3-3")

	must(s.RereadSource(t.Context(), runtime.RereadRequest{Source: "in"}))(t)
	s.wantStory(`set a {"plan":"free"}`, `set b {"plan":"trial"}`, `set a {"plan":"trial"}`, `set c {"plan":"trial"}`, `set a {"plan":"pro"}`, `set c {"plan":"pro"}`)
	s.wantSourceOK()
}

func TestSourceIsReadAgainWithoutWhatWasForgotten(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	reread := func(s *store, query string) {
		t.Helper()
		f.follow(query)(&s.options)
		s.restart()
		s.syncSource()
		s.restart() // No round is running, and none will until the next sync.
		must(s.RereadSource(t.Context(), runtime.RereadRequest{Source: "in"}))(t)
		if _, err := s.RereadSource(t.Context(), runtime.RereadRequest{Source: "in"}); !errors.Is(err, runtime.ErrConflict) {
			t.Errorf("a second reread at once gave %v", err)
		}
		if status := must(s.Sources(t.Context()))(t)[0]; !status.Behind || !strings.Contains(status.Reason, "being read again") {
			t.Errorf("got %+v", status)
		}
		s.restart()
	}
	f.write(0, keyed("expired", `{"n":0}`, 0), keyed("a", `{"n":1}`, 1), keyed("b", `{"n":"SECRET"}`, 2), keyed("c", `{"n":3}`, 3))
	s := open(t, f.follow("type=plced"))
	s.syncSource()
	must(s.Forget(t.Context(), runtime.ForgetRequest{EntityID: "b"}))(t)
	s.close()
	deleteRecords(t, f, 1)
	f.write(0, keyed("a", `{"n":4}`, 4)) // The right mapping admits this before the reread.
	reread(s, "type=placed")
	s.wantStory(`plced expired {"n":0}`, `placed a {"n":1}`, `placed c {"n":3}`, `placed a {"n":4}`)
	s.wantSourceOK()

	before := s.everything()
	reread(s, "type=placed")
	if after := s.everything(); !slices.EqualFunc(before, after, func(a, b event.Event) bool { return a.Offset == b.Offset }) {
		t.Errorf("a reread under the same mapping changed %+v to %+v", before, after)
	}
	must(s.Forget(t.Context(), runtime.ForgetRequest{IDs: []string{before[2].ID}}))(t)
	reread(s, "type=ordered&entity=order:{key}")
	s.wantStory(`plced expired {"n":0}`, `ordered order:a {"n":1}`, `ordered order:a {"n":4}`)
	reread(s, "type=ordered&tenant=other")
	if s.wantSourceOK(); len(s.admitted("other")) != 2 || s.holdsOnDisk("SECRET") {
		t.Errorf("another tenant got %+v", s.admitted("other"))
	}
}

func TestDeadLettersOfAForgottenEntityStayOut(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	f.write(0, keyed("a", `{"n":1}`, 1), keyed("a", `{"n":"SECRET"}`, 2), keyed("b", `{"n":"two"}`, 3))
	s := open(t, f.follow("type=set"))
	must(s.SetSchema(t.Context(), runtime.SchemaRequest{EventType: "set", Schema: []byte(`{"properties":{"n":{"type":"integer"}}}`)}))(t)
	s.syncSource()
	must(s.Forget(t.Context(), runtime.ForgetRequest{EntityID: "a"}))(t)
	f.write(0, broker.Record{Key: []byte("a"), Value: []byte(`{"n":"anew"}`), Time: time.Now().Add(time.Second)})
	s.syncSource()
	must(s.RemoveSchema(t.Context(), "set"))(t)
	must(s.RetrySource(t.Context(), allLetters))(t)
	s.wantAdmitted(`{"n":"two"}`, `{"n":"anew"}`)
	must(s.RereadSource(t.Context(), runtime.RereadRequest{Source: "in"}))(t)
	s.wantAdmitted(`{"n":"two"}`, `{"n":"anew"}`)
	s.wantSourceOK()
}

func TestReadingASourceAgainUndoesNoCorrection(t *testing.T) {
	t.Parallel()
	claim := func(id, ending, payload string) string {
		return fmt.Sprintf(`{"id":%q,"event_type":"agent.memory.%s","entity_id":"ana","payload":{%s}}`, id, ending, payload)
	}
	f := newFeed(t, 1)
	f.put(0, claim("city", "observed", `"key":"city","value":"Oslo"`), claim("pet", "observed", `"key":"pet","value":"cat"`),
		claim("job", "observed", `"key":"job","value":"cook"`), claim("dog", "corrected", `"key":"pet","value":"dog","supersedes":"pet"`))
	s := open(t, f.follow(""))
	s.syncSource()
	must(s.Append(t.Context(), "", must(event.Parse([]byte(claim("moved", "corrected", `"key":"city","value":"Bergen","supersedes":"city"`))))(t)))(t)
	f.follow("metadata.team=sales")(&s.options)
	s.restart()
	must(s.RereadSource(t.Context(), runtime.RereadRequest{Source: "in"}))(t)
	s.syncSource()
	f.put(0, claim("quit", "retracted", `"key":"job","supersedes":"job"`))
	s.wantSourceOK()
	answer := must(s.Query(t.Context(), runtime.QueryRequest{Plugin: "facts", Query: "current", Arguments: []byte(`{"entity_id":"ana"}`)}))(t)
	for value, want := range map[string]bool{"Bergen": true, "dog": true, "Oslo": false, "cat": false, "cook": false} {
		if strings.Contains(string(answer.Result), `"value":"`+value+`"`) != want {
			t.Errorf("%s is wrong in %s", value, answer.Result)
		}
	}
}

func TestSourcesAreReadAgainTogether(t *testing.T) {
	t.Parallel()
	orders, refunds := newFeed(t, 1), newFeed(t, 1)
	orders.write(0, keyed("1", `{"id":"o1"}`, 1), keyed("1", `{"id":"o1"}`, 2))
	refunds.write(0, keyed("1", `{}`, 3))
	s := open(t, orders.also("orders", "type=plced&id={value.id}"), refunds.also("refunds", "type=refunded"))
	s.syncSource()
	s.options.Sources[0].Mapping.Set("type", "placed")
	s.restart()
	must(s.RereadSource(t.Context(), runtime.RereadRequest{Source: "orders", With: []string{"refunds"}}))(t)
	s.wantStory(`placed 1 {"id":"o1"}`, `refunded 1 {}`)
	s.wantSourceOK()
}

func TestSourceFindsTheDeletesThatCompactionRemoved(t *testing.T) {
	t.Parallel()
	b := brokertest.Real(t)
	for query, c := range map[string]struct {
		record func(id int, plan string) broker.Record
		want   string
	}{
		"type=set&tombstone=gone": {func(id int, plan string) broker.Record {
			r := broker.Record{Key: fmt.Append(nil, id)}
			if plan != "" {
				r.Value = fmt.Appendf(nil, `{"plan":%q}`, plan)
			}
			return r
		}, "gone"},
		"format=debezium": {func(id int, plan string) broker.Record {
			return rowChange(map[bool]string{true: "u"}[plan != ""], id, plan)
		}, "users.deleted"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			f := &feed{b.Create(t, 1, map[string]string{
				"cleanup.policy": "compact", "delete.retention.ms": "100", "segment.ms": "100", "min.cleanable.dirty.ratio": "0.001",
			}), t, b}
			f.write(0, c.record(1, "free"), c.record(2, "free"), c.record(3, "free"))
			s := open(t, f.follow(query))
			s.wantSourceOK()
			s.close()
			f.write(0, c.record(1, ""), c.record(2, "pro"))
			brokertest.Eventually(t, func() error {
				f.write(0, c.record(9, "busy"))
				if slices.ContainsFunc(brokertest.ReadAll(t, f.Client, 0), func(r broker.Record) bool { return r.Value == nil }) {
					return errors.New("the tombstone is still there")
				}
				return nil
			})
			s.restart()
			status, letters := s.syncSource(), must(s.SourceDeadLetters(t.Context(), allLetters))(t).Letters
			if status.Status != runtime.Partial || len(letters) != 1 || !strings.Contains(letters[0].Reason, "memrt source retry in") || !strings.Contains(status.Reason, "memrt source retry in") {
				t.Fatalf("got %+v and %+v", status, letters)
			}
			retried, events := must(s.RetrySource(t.Context(), allLetters))(t), s.everything()
			if last := events[len(events)-1]; retried.Deleted != 1 || last.Type != c.want || last.EntityID != "1" {
				t.Errorf("got %+v, and the last event %+v", retried, last)
			}
			s.wantSourceOK()
		})
	}
}

func TestSourceDeadLettersConcernOnlyThePluginsThatReadIt(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	f.put(0, `{"event_type":"agent.run.started","entity_id":"r1"}`, "poison")
	for query, wantRuns := range map[string]runtime.Health{"": runtime.Partial, "type=agent.run.started": runtime.Partial, "type=order.placed": runtime.OK, "type=order.{key}": runtime.OK} {
		s := open(t, f.follow(query), func(o *runtime.Options) { o.Dir, o.InMemory = "", true })
		s.syncSource()
		for _, c := range []struct {
			plugin, query string
			want          runtime.Health
		}{{"runs", "incomplete", wantRuns}, {"graph", "stats", runtime.OK}} {
			if answer := must(s.Query(t.Context(), runtime.QueryRequest{Plugin: c.plugin, Query: c.query}))(t); answer.Status != c.want {
				t.Errorf("under %q, %s is %s: %s", query, c.plugin, answer.Status, answer.Reason)
			}
		}
	}
}

func TestSourceDeadLettersConcernAPluginWhoseTypeHasOnlyBeenRefused(t *testing.T) {
	t.Parallel()
	f := newFeed(t, 1)
	f.put(0, `{"kind":"order.placed","id":"o1"}`, `{"kind":"agent.run.started"}`)
	s := open(t, f.follow("type={value.kind}&entity={value.id}"))
	s.syncSource()
	if answer := must(s.Query(t.Context(), runtime.QueryRequest{Plugin: "runs", Query: "incomplete"}))(t); answer.Status != runtime.Partial {
		t.Errorf("got %+v", answer)
	}
}
