package logical

import (
	"strconv"
	"time"
)

// Form is what a number or some bytes stand for.
type Form uint8

// The forms. BigDecimal is Avro's decimal with a scale in each value, and VariableDecimal is Debezium's.
const (
	Plain Form = iota
	Date
	TimeOfDay
	Timestamp
	LocalTimestamp
	Decimal
	BigDecimal
	VariableDecimal
	UUID
	Duration
)

// Type is a form, and the unit of one that counts time.
type Type struct {
	Form Form
	Unit time.Duration
}

// Named returns the type of a name. One that is unknown is Plain.
func Named(name string) Type { return types[name] }

// types has Avro's logical types, and the names that Kafka Connect and Debezium give theirs.
var types = map[string]Type{
	"date":                   {Form: Date},
	"time-millis":            {Form: TimeOfDay, Unit: time.Millisecond},
	"time-micros":            {Form: TimeOfDay, Unit: time.Microsecond},
	"timestamp-millis":       {Form: Timestamp, Unit: time.Millisecond},
	"timestamp-micros":       {Form: Timestamp, Unit: time.Microsecond},
	"timestamp-nanos":        {Form: Timestamp, Unit: time.Nanosecond},
	"local-timestamp-millis": {Form: LocalTimestamp, Unit: time.Millisecond},
	"local-timestamp-micros": {Form: LocalTimestamp, Unit: time.Microsecond},
	"local-timestamp-nanos":  {Form: LocalTimestamp, Unit: time.Nanosecond},
	"decimal":                {Form: Decimal},
	"big-decimal":            {Form: BigDecimal},
	"uuid":                   {Form: UUID},
	"duration":               {Form: Duration},

	"org.apache.kafka.connect.data.Date":      {Form: Date},
	"org.apache.kafka.connect.data.Time":      {Form: TimeOfDay, Unit: time.Millisecond},
	"org.apache.kafka.connect.data.Timestamp": {Form: Timestamp, Unit: time.Millisecond},
	"org.apache.kafka.connect.data.Decimal":   {Form: Decimal},

	"io.debezium.time.Date":                 {Form: Date},
	"io.debezium.time.Time":                 {Form: TimeOfDay, Unit: time.Millisecond},
	"io.debezium.time.MicroTime":            {Form: TimeOfDay, Unit: time.Microsecond},
	"io.debezium.time.NanoTime":             {Form: TimeOfDay, Unit: time.Nanosecond},
	"io.debezium.time.Timestamp":            {Form: Timestamp, Unit: time.Millisecond},
	"io.debezium.time.MicroTimestamp":       {Form: Timestamp, Unit: time.Microsecond},
	"io.debezium.time.NanoTimestamp":        {Form: Timestamp, Unit: time.Nanosecond},
	"io.debezium.data.VariableScaleDecimal": {Form: VariableDecimal},
}

// AppendCount writes an integer as the date or the time that it stands for, or else as it is.
func (t Type) AppendCount(out []byte, n int64) []byte {
	switch t.Form {
	case Date:
		return AppendDate(out, int32(n))
	case TimeOfDay:
		return AppendTimeOfDay(out, n, t.Unit)
	case Timestamp:
		return AppendTimestamp(out, Instant(n, t.Unit))
	case LocalTimestamp:
		return AppendLocalTimestamp(out, Instant(n, t.Unit))
	default:
		return strconv.AppendInt(out, n, 10)
	}
}
