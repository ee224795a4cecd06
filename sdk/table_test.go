package sdk_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
	"github.com/memrt/memrt/sdk/sdktest"
)

// scripted runs any function as a handler or as a query of a plugin with one table.
type scripted[T any] struct {
	*sdktest.Projection
	table *sdk.Table[T]
	step  func() error
}

func script[T any](t *testing.T, options ...sdk.Option) *scripted[T] {
	p, s := sdk.New("scripted", "1", options...), new(scripted[T])
	s.table = sdk.NewTable[T](p, "rows")
	sdk.On(p, "step", func(sdk.Event, struct{}) error { return s.step() })
	sdk.Query(p, "step", func(struct{}) (bool, error) { return true, s.step() })
	s.Projection = sdktest.New(t, p)
	return s
}

func (s *scripted[T]) handle(entity string, step func() error) error {
	s.step = step
	return s.TryApply(map[string]string{"event_type": "step", "entity_id": entity})
}

func (s *scripted[T]) write(entity string, step func()) error {
	return s.handle(entity, func() error { step(); return nil })
}

func (s *scripted[T]) ask(step func()) error {
	s.step = func() error { step(); return nil }
	return s.TryQuery("step", nil, nil, new(bool))
}

func wantFault(t *testing.T, err error, text string) {
	t.Helper()
	if text == "" && err != nil || !strings.Contains(fmt.Sprint(err), text) {
		t.Errorf("got the error %v, want %q", err, text)
	}
}

type embeddedRow struct {
	Depth int8 `json:"depth"`
}

type richRow struct {
	embeddedRow
	Flag    bool                 `json:"flag"`
	Big     uint64               `json:"big"`
	Ratio   float32              `json:"ratio"`
	Text    string               `json:"text"`
	Blob    []byte               `json:"blob"`
	At      time.Time            `json:"at"`
	Raw     json.RawMessage      `json:"raw,omitempty"`
	Number  json.Number          `json:"number"`
	Any     any                  `json:"any"`
	Address netip.Addr           `json:"address"`
	Pair    [2]*int              `json:"pair"`
	Groups  map[string][]string  `json:"groups,omitempty"`
	Either  sdk.Optional[string] `json:"either"`
	Skipped int                  `json:"-"`
}

func TestARowComesBackAsItWasPut(t *testing.T) {
	full := richRow{
		embeddedRow{-8}, true, math.MaxUint64, 0.5, "é\"\n", []byte{0xff}, time.Unix(1715176561, 5e8).UTC(), json.RawMessage(`{"a":"<1.50>"}`),
		"1e400", []any{json.Number("1")}, netip.MustParseAddr("::1"), [2]*int{nil, new(0)}, map[string][]string{"b": {}, "a": {"x"}},
		sdk.Optional[string]{Present: true, Null: true}, 0,
	}
	for want, row := range map[string]richRow{
		`{"address":"::1","any":[1],"at":"2024-05-08T13:56:01.5Z","big":18446744073709551615,"blob":"/w==","depth":-8,"either":null,"flag":true,` +
			`"groups":{"a":["x"],"b":[]},"number":1e400,"pair":[null,0],"ratio":0.5,"raw":{"a":"<1.50>"},"text":"é\"\n"}`: full,
		`{"address":"","any":null,"at":"0001-01-01T00:00:00Z","big":0,"blob":"","depth":0,"flag":false,` +
			`"number":0,"pair":[null,null],"ratio":0,"text":""}`: {Blob: []byte{}, Number: "0"},
	} {
		s := script[richRow](t)
		wantFault(t, s.write("a", func() { s.table.Put("other", full); s.table.Put("", row) }), "")
		wantFault(t, s.ask(func() {
			s.table.Get("other")
			if got, found := s.table.Get(""); !found || !reflect.DeepEqual(got, row) {
				t.Errorf("got %+v\nwant %+v", got, row)
			}
		}), "")
		if got := s.Rows("rows")[0].Value; string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

type readOnlyText struct{}

func (*readOnlyText) UnmarshalText([]byte) error { return nil }

func declareTable[T any]() string {
	p := sdk.New("p", "1")
	sdk.NewTable[T](p, "rows")
	return string(p.Call(abi.ExportDescribe, nil))
}

func TestARowThatWouldLoseDataIsRefused(t *testing.T) {
	type hidden struct{ count int }
	_ = hidden{}.count
	for reply, want := range map[string]string{
		declareTable[hidden]():                       `sdk.NewTable("rows"): count: a row would lose this unexported field`,
		declareTable[struct{ Inner []*hidden }]():    "Inner: count: a row would lose",
		declareTable[struct{ Name readOnlyText }]():  "needs its MarshalText too",
		declareTable[struct{ Set map[int]string }](): "cannot be read from JSON",
	} {
		wantFault(t, errors.New(reply), want)
	}
}

func TestScansFollowAModel(t *testing.T) {
	r, s, model := rand.New(rand.NewPCG(1, 2)), script[int](t), map[string]int{}
	key := func() string {
		text := make([]byte, r.IntN(5))
		for i := range text {
			text[i] = "\x00ab\xff"[r.IntN(4)]
		}
		return string(text)
	}
	agree := func(name string, scan, backward iter.Seq2[string, int], keep func(string) bool) {
		var got, reversed, want []string
		for _, k := range slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(k string) bool { return !keep(k) }) {
			want = append(want, fmt.Sprintf("%q %d", k, model[k]))
		}
		for k, row := range scan {
			s.table.Get(key()) // A loop may use the table.
			got = append(got, fmt.Sprintf("%q %d", k, row))
		}
		for k, row := range backward {
			reversed = slices.Insert(reversed, 0, fmt.Sprintf("%q %d", k, row))
		}
		if !slices.Equal(got, want) || !slices.Equal(reversed, want) {
			t.Fatalf("%s: got %s\nand, descending, %s\nwant %s", name, got, reversed, want)
		}
	}
	for n := range 200 {
		before, rejected := maps.Clone(model), r.IntN(4) == 0
		err := s.handle("a", func() error {
			for range 4 {
				put, deleted := key(), key()
				s.table.Put(put, n)
				s.table.Delete(deleted)
				model[put] = n
				delete(model, deleted)
			}
			from, to := key(), key()
			agree("all", s.table.All(), s.table.PrefixDescending(""), func(string) bool { return true })
			agree("prefix", s.table.Prefix(from), s.table.PrefixDescending(from), func(k string) bool { return strings.HasPrefix(k, from) })
			agree("range", s.table.Range(from, to), s.table.RangeDescending(from, to), func(k string) bool { return k >= from && (to == "" || k < to) })
			if rejected {
				model = before
				return errors.New("no")
			}
			return nil
		})
		if (err != nil) != rejected {
			t.Fatal(err)
		}
	}
}

func TestAHandlerSeesOnlyItsEntity(t *testing.T) {
	s := script[int](t, sdk.PerEntity())
	for n := range 20 {
		wantFault(t, s.write(fmt.Sprint("entity", n%10), func() {
			count, _ := s.table.Get("shared")
			s.table.Put("shared", count+1)
			s.table.Put(fmt.Sprint("own", n%10), n)
			s.table.Delete("own0")
			if rows := maps.Collect(s.table.All()); len(rows) > 2 {
				t.Errorf("a handler saw %v", rows)
			}
		}), "")
	}
	wantFault(t, s.ask(func() {
		var counts []int
		for _, count := range s.table.Prefix("shared") {
			counts = append(counts, count)
		}
		if own, _ := s.table.Get("own3"); own != 13 || !slices.Equal(counts, slices.Repeat([]int{2}, 10)) {
			t.Errorf("a query saw %d and %v", own, counts)
		}
	}), "")
	wantFault(t, s.ask(func() { s.table.Get("shared") }), "several entities have a row under the key")
}

func TestAFaultIsNamedAndDropsTheEventsWrites(t *testing.T) {
	type row struct {
		Text  string  `json:"text"`
		Level string  `json:"level,omitempty" enum:"low"`
		Ratio float64 `json:"ratio,omitempty"`
	}
	s, text := script[row](t), strings.Repeat("x", abi.MaxRowBytes)
	const rowOverheadBytes = 12
	for want, step := range map[string]func(){
		"a key of the table rows is 4097 bytes":    func() { s.table.Get(text[:abi.MaxKeyBytes+1]) },
		"a row of the table rows is 1048577 bytes": func() { s.table.Put("k", row{Text: text[rowOverheadBytes-1:]}) },
		"row.level is not one of low":              func() { s.table.Put("k", row{Level: "high"}) },
		"more than 16 MiB": func() {
			for range 16 {
				s.table.Put("k", row{Text: text[rowOverheadBytes:]})
			}
		},
	} {
		wantFault(t, s.write("a", func() { s.table.Put("first", row{}); step() }), want)
	}
	wantFault(t, s.ask(func() { s.table.Put("k", row{}) }), "a query cannot write")
	wantFault(t, s.ask(func() { s.table.Delete("k") }), "a query cannot write")
	func() {
		defer func() { wantFault(t, fmt.Errorf("%v", recover()), "the table rows: ratio: a number must be finite") }()
		_ = s.write("a", func() { s.table.Put("first", row{}); s.table.Put("k", row{Ratio: math.NaN()}) })
	}()
	if rows := s.Rows("rows"); len(rows) > 0 {
		t.Errorf("%d rows are left", len(rows))
	}
	wantFault(t, s.write("a", func() { s.table.Put(text[:abi.MaxKeyBytes], row{Text: text[rowOverheadBytes:]}) }), "")
}

// oneRow is a host that allocates nothing.
type oneRow struct {
	sdk.TableHost
	row []byte
}

func (h *oneRow) Get(uint32, string) ([]byte, bool)  { return h.row, h.row != nil }
func (h *oneRow) Put(_ uint32, _ string, row []byte) { h.row = append(h.row[:0], row...) }

func TestAGetAndAPutOfNumbersAllocateNothing(t *testing.T) {
	type sum struct{ Count, Cents int64 }
	p := sdk.New("p", "1")
	sums := sdk.NewTable[sum](p, "sums")
	p.SetTableHost(new(oneRow))
	if allocations := testing.AllocsPerRun(10, func() {
		s, _ := sums.Get("k")
		sums.Put("k", sum{s.Count + 1, s.Cents + 1000})
	}); allocations > 0 {
		t.Errorf("they allocate %v times", allocations)
	}
}
