package protobuf

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/memrt/memrt/runtime/internal/codec/logical"
)

const nullValue = "google.protobuf.NullValue"

// known is a message that people read as one value, and not as its fields.
type known struct {
	write func(*writer, protoreflect.Message) error
	// description is nil for a wrapper, which is described as its only field.
	description logical.Description
}

// knownAs goes by a message's fields as well as its name, since any schema can take the name.
func knownAs(m protoreflect.MessageDescriptor) (k known, ok bool) {
	const int32s, int64s = protoreflect.Int32Kind, protoreflect.Int64Kind
	switch name := string(m.FullName()); {
	case name == "google.protobuf.Timestamp":
		return known{writeTimestamp, logical.Formatted(logical.FormatTimestamp)}, hasFields(m, int64s, int32s)
	case name == "google.protobuf.Duration":
		return known{writeDuration, logical.Typed("string")}, hasFields(m, int64s, int32s)
	case name == "google.type.Date":
		return known{writeDate, logical.Formatted(logical.FormatDate)}, hasFields(m, int32s, int32s, int32s)
	case name == "google.type.TimeOfDay":
		return known{writeTimeOfDay, logical.Formatted(logical.FormatTimeOfDay)}, hasFields(m, int32s, int32s, int32s, int32s)
	case name == "confluent.type.Decimal":
		return known{writeDecimal, logical.Typed("number")}, hasFields(m, protoreflect.BytesKind, protoreflect.Uint32Kind, int32s)
	case name == "google.protobuf.Value":
		return known{writeChosen, logical.Description{}}, m.Oneofs().Len() == 1
	case name == "google.protobuf.Struct", strings.HasPrefix(name, "google.protobuf.") && strings.HasSuffix(name, "Value"):
		return known{write: writeWrapped}, m.Fields().Len() == 1
	}
	return known{}, false
}

func hasFields(m protoreflect.MessageDescriptor, want ...protoreflect.Kind) bool {
	var kinds []protoreflect.Kind
	for i := range m.Fields().Len() {
		if m.Fields().Get(i).IsList() {
			return false
		}
		kinds = append(kinds, m.Fields().Get(i).Kind())
	}
	return slices.Equal(kinds, want)
}

func part(m protoreflect.Message, i int) protoreflect.Value {
	return m.Get(m.Descriptor().Fields().Get(i))
}

func writeTimestamp(w *writer, m protoreflect.Message) error {
	w.out = logical.AppendTimestamp(w.out, time.Unix(part(m, 0).Int(), part(m, 1).Int()).UTC())
	return nil
}

func writeDuration(w *writer, m protoreflect.Message) error {
	seconds := big.NewRat(part(m, 0).Int(), 1)
	digits := seconds.Add(seconds, big.NewRat(part(m, 1).Int(), int64(time.Second))).FloatString(9)
	w.out = fmt.Appendf(w.out, `"%ss"`, strings.TrimSuffix(strings.TrimRight(digits, "0"), "."))
	return nil
}

func writeDate(w *writer, m protoreflect.Message) error {
	w.out = fmt.Appendf(w.out, `"%04d-%02d-%02d"`, part(m, 0).Int(), part(m, 1).Int(), part(m, 2).Int())
	return nil
}

func writeTimeOfDay(w *writer, m protoreflect.Message) error {
	seconds := (part(m, 0).Int()*60+part(m, 1).Int())*60 + part(m, 2).Int()
	w.out = logical.AppendTimeOfDay(w.out, seconds*int64(time.Second)+part(m, 3).Int(), time.Nanosecond)
	return nil
}

func writeDecimal(w *writer, m protoreflect.Message) (err error) {
	w.out, err = logical.AppendDecimal(w.out, part(m, 0).Bytes(), part(m, 2).Int())
	return err
}

func writeWrapped(w *writer, m protoreflect.Message) error {
	if f := m.Descriptor().Fields().Get(0); !f.HasPresence() || m.Has(f) {
		return w.field(f, m.Get(f))
	}
	w.out = append(w.out, "null"...)
	return nil
}

func writeChosen(w *writer, m protoreflect.Message) error {
	if f := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); f != nil {
		return w.field(f, m.Get(f))
	}
	w.out = append(w.out, "null"...)
	return nil
}
