package avro

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/memrt/memrt/runtime/internal/codec/logical"
)

// meaning is what a number or some bytes stand for.
type meaning struct {
	logical.Type
	scale int64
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

func (s *Schema) annotate(a *annotations) {
	parameters, _ := a.ConnectParameters.(map[string]any)
	for _, name := range []any{a.LogicalType, a.ConnectName} {
		if t := logical.Named(fmt.Sprint(name)); s.Form == logical.Plain && s.canMean(t.Form) {
			s.Type = t
		}
	}
	if s.Form == logical.Decimal {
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

func (s *Schema) canMean(t logical.Form) bool {
	switch t {
	case logical.Date:
		return s.kind == kindInt
	case logical.TimeOfDay:
		return s.kind == kindInt || s.kind == kindLong
	case logical.Timestamp, logical.LocalTimestamp:
		return s.kind == kindLong
	case logical.Decimal:
		return s.kind == kindBytes || s.kind == kindFixed
	case logical.BigDecimal:
		return s.kind == kindBytes
	case logical.VariableDecimal:
		return len(s.fields) == 2 && s.fields[0].schema.kind == kindInt && s.fields[1].schema.kind == kindBytes
	case logical.UUID:
		return s.kind == kindFixed && s.sizeBytes == 16
	case logical.Duration:
		return s.kind == kindFixed && s.sizeBytes == 12
	default:
		return false
	}
}
