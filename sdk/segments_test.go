package sdk_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/sdk"
	"github.com/memrt/memrt/sdk/abi"
	"github.com/memrt/memrt/sdk/sdktest"
)

type moment struct {
	AsOf sdk.AsOf `json:"-"`
}

// offsetLister keeps each event's offset as a byte.
func offsetLister(t *testing.T) *sdktest.Projection {
	var offsets []byte
	p := sdk.New("lister", "1.0.0")
	sdk.On(p, "*", func(e sdk.Event, _ struct{}) error {
		offsets = append(offsets, byte(e.Offset))
		return nil
	})
	sdk.Segments(p, func() []byte { return offsets }, func(segment []byte) error {
		if !slices.IsSorted(segment) {
			return errors.New("out of order")
		}
		offsets = append(offsets, segment...)
		return nil
	})
	sdk.Query(p, "list", func(m moment) (listed []int, _ error) {
		for _, offset := range offsets {
			if uint64(offset) <= m.AsOf.Offset() {
				listed = append(listed, int(offset))
			}
		}
		return listed, nil
	}, sdk.Example(moment{}))
	sdk.Query(p, "count", func(struct{}) (int, error) { return len(offsets), nil })
	return sdktest.New(t, p)
}

func TestSegmentsAndThePast(t *testing.T) {
	part, live := offsetLister(t), offsetLister(t)
	if m := live.Manifest(); !m.Segments || !m.Query("list").AsOf || m.Query("count").AsOf || string(m.Query("list").Examples[0]) != "{}" {
		t.Fatalf("the manifest is %+v", m)
	}
	empty := offsetLister(t).Seal()
	part.Apply(`{"event_type":"a","offset":2}`, `{"event_type":"a","offset":5}`)
	if err := errors.Join(live.Load(empty), live.Load(part.Seal())); empty == nil || err != nil {
		t.Fatalf("the empty segment is %v, and loading gives %v", empty, err)
	}
	if err := live.Load([]byte{7, 6}); err == nil || err.Error() != "out of order" {
		t.Errorf("a bad segment gives %v", err)
	}
	live.Apply(`{"event_type":"a","offset":9}`)

	for asked, want := range map[*sdktest.Projection][]int{live: {2, 5, 9}, live.AsOf(5): {2, 5}, live.AsOf(0): nil} {
		var got []int
		asked.Query("list", nil, &got)
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if err := live.AsOf(5).TryQuery("count", nil, nil, new(int)); err == nil || !strings.Contains(err.Error(), "takes no sdk.AsOf") {
		t.Errorf("a query that knows only the present gives %v", err)
	}
}

func TestMistakesWithSegmentsAreNamed(t *testing.T) {
	plain, half := sdk.New("plain", "1.0.0"), sdk.New("half", "1.0.0")
	sdk.Segments(half, nil, nil)
	for want, reply := range map[string][]byte{
		"does not declare segments": plain.Call(abi.ExportApply, abi.AppendSection(nil, abi.TagSeal, nil)),
		"needs both seal and load":  half.Call(abi.ExportDescribe, nil),
	} {
		if !strings.Contains(string(reply), want) {
			t.Errorf("got %q, want %q", reply, want)
		}
	}
}
