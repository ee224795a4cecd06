package source

import (
	"strings"
	"testing"
)

func TestDebeziumsJSONIsSpeltByItsSchema(t *testing.T) {
	const (
		price  = `"type":"bytes","optional":true,"name":"org.apache.kafka.connect.data.Decimal","version":1,"parameters":{"scale":"2","connect.decimal.precision":"10"}`
		day    = `{"type":"int32","optional":false,"name":"io.debezium.time.Date","version":1,"field":"day"}`
		fields = `[{"type":"int32","field":"id"},{` + price + `,"field":"price"},` + day + `,
			{"type":"int64","name":"io.debezium.time.MicroTimestamp","field":"at"},
			{"type":"string","name":"io.debezium.time.ZonedTimestamp","field":"zoned"},
			{"type":"struct","fields":[{"type":"int32","field":"scale"},{"type":"bytes","field":"value"}],"name":"io.debezium.data.VariableScaleDecimal","field":"any"},
			{"type":"array","items":{` + price + `},"field":"fees"},{"type":"map","keys":{"type":"string"},"values":{` + price + `},"field":"taxes"}]`
		schema = `{"type":"struct","fields":[{"type":"struct","fields":` + fields + `,"field":"before"},{"type":"struct","fields":` + fields + `,"field":"after"}]}`
		key    = `{"schema":{"type":"struct","fields":[` + day + `]},"payload":{"day":19851}}`
	)
	for row, want := range map[string]string{
		`{"id":7,"price":"BOI=","day":19851,"at":1715176560123456,"zoned":"2024-05-08T13:56:00Z","any":{"scale":3,"value":"MDk="},"fees":["/w==",null,"AA=="],"taxes":{"vat":"ZA=="}}`: `{"id":7,"price":12.50,"day":"2024-05-08","at":"2024-05-08T13:56:00.123456Z","zoned":"2024-05-08T13:56:00Z","any":12.345,"fees":[-0.01,null,0.00],"taxes":{"vat":1.00}}`,

		`{"price":12.5,"any":null,"fees":[1,2],"taxes":{}}`: `{"price":12.5,"any":null,"fees":[1,2],"taxes":{}}`,
		`{"price":"SECRET!"}`:                               "",
		`{"any":{"scale":99999999,"value":"AQ=="}}`:         "",
		`{"any":[7]}`: "",
	} {
		for _, value := range []string{change("c", "null", row), change("d", row, "null")} {
			mapped, refusal := mapping(t, "format=debezium").Map(orders, record(key, `{"schema":`+schema+`,"payload":`+value+`}`))
			if refusal != nil {
				if want != "" || !strings.Contains(refusal.Reason, "does not fit the schema") || strings.Contains(refusal.Detail, "SECRET") {
					t.Errorf("%s: %+v", row, refusal)
				}
			} else if string(mapped.Payload) != want || mapped.EntityID != "2024-05-08" {
				t.Errorf("%s became %s, of %s", row, mapped.Payload, mapped.EntityID)
			}
		}
	}
}
