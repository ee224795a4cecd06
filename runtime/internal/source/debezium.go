package source

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/memrt/memrt/internal/bind"
	"github.com/memrt/memrt/runtime/event"
)

// changeMember is the member of an event's metadata that has Debezium's op and table.
const changeMember = "debezium"

const opDelete = "d"

// endings gives the end of the event's type for each op. "r" is a row that a snapshot read.
var endings = map[string]string{"c": ".created", "r": ".created", "u": ".updated", opDelete: ".deleted"}

// columnInKey keeps ":" for the joint between the columns of a key.
var columnInKey = strings.NewReplacer("%", "%25", ":", "%3A")

// changeKey returns a record's key as JSON, or nil if it is not JSON.
func changeKey(r *Record) ([]byte, *Refusal) {
	key := r.Key
	if !r.KeyDecoded && len(key) > 0 {
		key, _ = parseJSON(key)
	}
	return unwrapSchema("key", key)
}

// spellKey joins the values of a key's columns.
func spellKey(key []byte) (text, cause string) {
	if !isObject(key) {
		return scalar(key)
	}
	var columns []string
	for _, value := range inOrder(key) {
		// MongoDB's keys may be documents, and a column that is not the primary key may be null.
		column := string(value)
		if value[0] == '"' {
			column, _ = scalar(value)
		}
		columns = append(columns, column)
	}
	if len(columns) == 1 {
		return columns[0], ""
	}
	for i, column := range columns {
		columns[i] = columnInKey.Replace(column)
	}
	return strings.Join(columns, ":"), ""
}

// isWrappedNull reports whether a value is a tombstone as older converters wrote one.
func isWrappedNull(value []byte) bool {
	if len(value) > 64 {
		return false
	}
	document, _ := parseJSON(value)
	_, payload := cutSchema(document)
	return string(payload) == "null"
}

// decodeChange reads one of Debezium's envelopes.
func decodeChange(in *scope) (e event.Event, refusal *Refusal) {
	if in.document, refusal = unwrapSchema("value", in.document); refusal != nil {
		return e, refusal
	}
	op, origin := bind.StringMember(in.document, "op"), bind.Member(in.document, "source")
	table := cmp.Or(bind.StringMember(origin, "table"), bind.StringMember(origin, "collection"), in.topic.table())
	switch {
	case op == "":
		return e, refuse("the value is not one of Debezium's envelopes, as it has no op: if a transform has flattened it, use format=json")
	case op == "t":
		return e, refuse("the table was truncated, which deletes its rows with no record for each: forget their entities, and dismiss this")
	case endings[op] == "":
		return e, refuse("the envelope's op is not c, r, u or d").because(op)
	case op == opDelete:
		in.deletes = true
		e.Payload = rowOf(bind.Member(in.document, "before"))
		if e.Payload == nil {
			e.Payload = rowOf(in.key)
		}
	default:
		e.Payload = rowOf(bind.Member(in.document, "after"))
		if e.Payload == nil {
			return e, refuse("the envelope has no row in after: have the connector capture whole rows")
		}
	}
	if ms, err := strconv.ParseInt(string(bind.Member(origin, "ts_ms")), 10, 64); err == nil && ms > 0 {
		e.Timestamp = time.UnixMilli(ms).UTC()
	}
	e.Type, e.Metadata = table+endings[op], withChange(nil, op, table)
	return e, nil
}

// rowOf returns an object, or nil. MongoDB's connector writes its documents as strings.
func rowOf(value []byte) []byte {
	if len(value) > 0 && value[0] == '"' {
		text, _ := scalar(value)
		value, _ = parseJSON([]byte(text))
	}
	if !isObject(value) {
		return nil
	}
	return value
}

// table is the end of a name such as shop.public.orders.
func (t Topic) table() string { return t.Name[strings.LastIndex(t.Name, ".")+1:] }

func withChange(metadata []byte, op, table string) []byte {
	out := quote(append(openMember(metadata, changeMember, 24+len(table)), `{"op":`...), op)
	return append(quote(append(out, `,"table":`...), table), "}}"...)
}

// changeOf returns the op and the table of an event that a change made.
func changeOf(e *event.Event) (op, table string) {
	change := bind.Member(e.Metadata, changeMember)
	return bind.StringMember(change, "op"), bind.StringMember(change, "table")
}
