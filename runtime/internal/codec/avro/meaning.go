package avro

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

type logicalType uint8

const (
	plain logicalType = iota
	date
	timeOfDay
	timestamp
	localTimestamp
	decimal
	// bigDecimal is Avro's decimal with a scale in each value, and variableDecimal is Debezium's.
	bigDecimal
	variableDecimal
	uuid
	duration
)

// meaning is what a number or some bytes stand for.
type meaning struct {
	logical logicalType
	unit    time.Duration
	scale   int64
	// bits is the width of an int that Kafka Connect knows to be narrower.
	bits int
}

// annotations give a type its meaning. They are of any JSON type, since Avro has a
// reader pass over a logical type that is not valid.
type annotations struct {
	LogicalType       any `json:"logicalType"`
	Scale             any `json:"scale"`
	ConnectName       any `json:"connect.name"`
	ConnectType       any `json:"connect.type"`
	ConnectParameters any `json:"connect.parameters"`
}

// meanings has Avro's logical types, and the names that Kafka Connect and Debezium give theirs.
var meanings = map[string]meaning{
	"date":                   {logical: date},
	"time-millis":            {logical: timeOfDay, unit: time.Millisecond},
	"time-micros":            {logical: timeOfDay, unit: time.Microsecond},
	"timestamp-millis":       {logical: timestamp, unit: time.Millisecond},
	"timestamp-micros":       {logical: timestamp, unit: time.Microsecond},
	"timestamp-nanos":        {logical: timestamp, unit: time.Nanosecond},
	"local-timestamp-millis": {logical: localTimestamp, unit: time.Millisecond},
	"local-timestamp-micros": {logical: localTimestamp, unit: time.Microsecond},
	"local-timestamp-nanos":  {logical: localTimestamp, unit: time.Nanosecond},
	"decimal":                {logical: decimal},
	"big-decimal":            {logical: bigDecimal},
	"uuid":                   {logical: uuid},
	"duration":               {logical: duration},

	"org.apache.kafka.connect.data.Date":      {logical: date},
	"org.apache.kafka.connect.data.Time":      {logical: timeOfDay, unit: time.Millisecond},
	"org.apache.kafka.connect.data.Timestamp": {logical: timestamp, unit: time.Millisecond},
	"org.apache.kafka.connect.data.Decimal":   {logical: decimal},

	"io.debezium.time.Date":                 {logical: date},
	"io.debezium.time.Time":                 {logical: timeOfDay, unit: time.Millisecond},
	"io.debezium.time.MicroTime":            {logical: timeOfDay, unit: time.Microsecond},
	"io.debezium.time.NanoTime":             {logical: timeOfDay, unit: time.Nanosecond},
	"io.debezium.time.Timestamp":            {logical: timestamp, unit: time.Millisecond},
	"io.debezium.time.MicroTimestamp":       {logical: timestamp, unit: time.Microsecond},
	"io.debezium.time.NanoTimestamp":        {logical: timestamp, unit: time.Nanosecond},
	"io.debezium.data.VariableScaleDecimal": {logical: variableDecimal},
}

func (s *Schema) annotate(a *annotations) {
	parameters, _ := a.ConnectParameters.(map[string]any)
	for _, name := range []any{a.LogicalType, a.ConnectName} {
		if m := meanings[fmt.Sprint(name)]; s.logical == plain && s.canMean(m.logical) {
			s.meaning = m
		}
	}
	if s.logical == decimal {
		s.scale = 0
		for _, scale := range []any{parameters["scale"], a.Scale} {
			if n, err := strconv.ParseInt(fmt.Sprint(scale), 10, 64); err == nil {
				s.scale = n
			}
		}
	}
	switch a.ConnectType {
	case "int8":
		s.bits = 8
	case "int16":
		s.bits = 16
	}
	if allowed, ok := parameters["allowed"].(string); ok && s.kind == kindString && a.ConnectName == "io.debezium.data.Enum" {
		s.symbols = strings.Split(allowed, ",")
	}
}

func (s *Schema) canMean(t logicalType) bool {
	switch t {
	case date:
		return s.kind == kindInt
	case timeOfDay:
		return s.kind == kindInt || s.kind == kindLong
	case timestamp, localTimestamp:
		return s.kind == kindLong
	case decimal:
		return s.kind == kindBytes || s.kind == kindFixed
	case bigDecimal:
		return s.kind == kindBytes
	case variableDecimal:
		return len(s.fields) == 2 && s.fields[0].schema.kind == kindInt && s.fields[1].schema.kind == kindBytes
	case uuid:
		return s.kind == kindFixed && s.sizeBytes == 16
	case duration:
		return s.kind == kindFixed && s.sizeBytes == 12
	default:
		return false
	}
}
