package measure

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		row  Row
		want string
	}{
		{Row{Figure: 8, PeerFigure: 10, Target: AtLeast(0.8)}, "| 0.80× | ≥ 0.8× | met |"},
		{Row{Figure: 7, PeerFigure: 10, Target: AtLeast(0.8)}, "| 0.70× | ≥ 0.8× | **MISSED** |"},
		{Row{Figure: 0.0012345, PeerFigure: 1.2345, Target: AtMost(0.2)}, "| 1.23ms |  | 1.23s | 0.00× | ≤ 0.2× | met |"},
		{Row{Figure: 3, PeerFigure: 10, Target: AtMost(0.2)}, "**MISSED** |"},
		{Row{Figure: 1, PeerFigure: 4, Target: Faster(3)}, "| 4.00× as fast | ≥ 3× | met |"},
		{Row{Figure: 2, PeerFigure: 4, Target: Faster(3)}, "**MISSED** |"},
		{Row{Figure: 1, PeerFigure: 4, Target: Faster(3), Worse: true}, "**MISSED** |"},
		{Row{Figure: 2, Target: Within(2)}, "| met |"},
		{Row{Figure: 2.1, Target: Within(2)}, "**MISSED** |"},
		{Row{Figure: math.NaN(), PeerFigure: 4, Target: AtMost(3)}, "**MISSED** |"},
	} {
		c.row.Unit = Seconds
		if got := c.row.String(); !strings.HasSuffix(got, c.want) {
			t.Errorf("got %q, want it to end in %q", got, c.want)
		}
	}
}

func TestTurnsRotate(t *testing.T) {
	var clock float64
	turn := func(_ int, s *Samples) {
		clock++
		*s = append(*s, clock)
	}
	got := Interleave(3, turn, turn)
	if want := []Samples{{1, 4, 5}, {2, 3, 6}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
