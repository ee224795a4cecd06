package rank

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/memrt/memrt/sdk/abi"
)

func TestPeriods(t *testing.T) {
	now := time.Date(2024, 6, 20, 12, 0, 0, 0, time.UTC)
	for question, c := range map[string]struct{ in, out string }{
		"on 8 May, 2023":                {"2023-05-08", "2023-05-05"},
		"on May 8th 2023":               {"2023-05-12", "2023-05-20"},
		"the 8th of May":                {"2019-05-08", "2019-04-08"},
		"in December":                   {"2022-01-03", "2022-02-01"},
		"Sept. 2021":                    {"2021-09-30", "2022-09-15"},
		"logs from 2023-05-08":          {"2023-05-08", "2023-11-01"},
		"since 2023-05":                 {"2023-05-30", "2023-11-01"},
		"during 2022":                   {"2022-11-01", "2023-03-01"},
		"the last week of August 2023":  {"2023-08-28", "2024-06-15"},
		"yesterday":                     {"2024-06-19", "2024-06-20"},
		"Was habe ich gestern gemacht?": {"2024-06-19", "2024-06-18"},
		"last Monday":                   {"2024-06-17", "2024-06-10"},
		"the past two weeks":            {"2024-06-07", "2024-06-04"},
		"last week":                     {"2024-06-11", "2024-05-30"},
		"three days ago":                {"2024-06-17", "2024-06-20"},
	} {
		holds := func(date string) bool {
			periods, _ := Periods(question, now)
			at, _ := time.Parse(time.DateOnly, date)
			if len(periods) == 1 && !periods[0].Relative {
				periods[0] = periods[0].Widened()
			}
			return len(periods) == 1 && periods[0].Holds(at.Add(9*time.Hour))
		}
		if !holds(c.in) || holds(c.out) {
			t.Errorf("%q should hold %s and not %s", question, c.in, c.out)
		}
	}
	for _, question := range []string{"what may April do", "this may fail", "port 2024", "01/02/2024", "31 February 2023", "the decoder", "2023-19-01", "in marching order"} {
		if periods, _ := Periods(question, now); len(periods) != 0 {
			t.Errorf("%q gives %v", question, periods)
		}
	}
}

func ranking(ideal float64, scores map[uint64]float64) Ranking {
	r := Ranking{Ideal: ideal}
	for offset, score := range scores {
		r.Hits = append(r.Hits, Scored{Offset: offset, Score: score})
	}
	return r
}

func order(p *Pool) string {
	var offsets []uint64
	for _, c := range p.ByScore() {
		offsets = append(offsets, c.Offset)
	}
	return fmt.Sprint(offsets)
}

func TestAWeakKeywordMatchYieldsToMeaning(t *testing.T) {
	for ideal, want := range map[float64]string{10: "[1 2]", 40: "[2 1]"} {
		p := NewPool(new(Question), []Arm{
			{Name: "bm25", Role: abi.RoleKeywords, Ranking: ranking(ideal, map[uint64]float64{1: 10})},
			{Name: "vector", Role: abi.RoleMeaning, Ranking: ranking(0, map[uint64]float64{1: 0.3, 2: 0.5})},
			{Name: "empty"},
		})
		p.Score()
		if got := order(p); got != want {
			t.Errorf("with an ideal of %v: %s, want %s", ideal, got, want)
		}
	}
}

func TestSpeakersAndTimesOnlyLowerWhatTheyRuleOut(t *testing.T) {
	day := time.Date(2023, 5, 8, 0, 0, 0, 0, time.UTC)
	p := NewPool(NewQuestion("the deploy on 8 May 2023", []uint32{7}, day), []Arm{{Name: "arm", Ranking: ranking(0, map[uint64]float64{1: 1, 2: 1, 3: 1, 4: 1})}})
	for offset, place := range map[uint64]Place{
		1: {Timestamp: day, Speaker: 7},
		2: {Timestamp: day},
		3: {Timestamp: day, Speaker: 8},
		4: {Timestamp: day.AddDate(-1, 0, 0), Speaker: 7},
	} {
		p.Candidates[offset].Place = place
	}
	p.Score()
	if p.Candidates[1].Score != p.Candidates[2].Score || order(p) != "[2 1 3 4]" {
		t.Errorf("got %s", order(p))
	}
}

func TestSharesSumToAScoreOfAtMostOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.MapOf(rapid.Uint64Range(3, 12), rapid.Float64Range(0.001, 50))
		p := NewPool(new(Question), []Arm{
			{Name: "a", Role: abi.RoleKeywords, Ranking: ranking(20, scores.Draw(t, "a"))},
			{Name: "b", Role: abi.RoleMeaning, Ranking: ranking(0, scores.Draw(t, "b"))},
		})
		for offset, c := range p.Candidates {
			c.Place = Place{Thread: 1, Speaker: 1 + uint32(offset%2), Before: []uint64{offset - 1, offset - 2}, After: []uint64{offset + 1, offset + 2}}
		}
		p.Score()
		for _, c := range p.Candidates {
			shares, logit := p.Shares(c), 0.0
			for _, feature := range p.Features(c) {
				logit += feature.Part
			}
			sum := shares["a"] + shares["b"] + shares[ContextSignal]
			if math.Abs(sum-c.Score) > 1e-9 || math.Abs(scoreOf(logit)-c.Score) > 1e-9 || !(c.Score > 0 && c.Score < 1 && c.Relevance > 0 && c.Relevance <= 1) {
				t.Fatalf("got %+v", c)
			}
		}
	})
}

func TestAnExcerptHasEachPlaceThatIsAskedAbout(t *testing.T) {
	filler := strings.Repeat("The committee met again and the minutes were approved. ", 400)
	text := filler + "The boiler was replaced in March. " + filler + "The roof warranty runs for twelve years. " + filler
	excerpt := NewQuestion("When was the boiler replaced, and how long is the roof's warranty?", nil, time.Now()).Excerpt(text, nil)
	if !strings.Contains(excerpt, "replaced in March") || !strings.Contains(excerpt, "twelve years") || len(excerpt) > excerptBytes+3*wordReachBytes {
		t.Errorf("got %q", excerpt)
	}
}

func TestAnExcerptIsShortValidAndHoldsTheMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		filler := rapid.SampledFrom([]string{"the word ", "語", "é\n", "x"}).Draw(t, "filler")
		side := rapid.IntRange(0, 3000)
		text := strings.Repeat(filler, side.Draw(t, "before")) + " limits " + strings.Repeat(filler, side.Draw(t, "after"))
		excerpt := NewQuestion("the limiting", nil, time.Now()).Excerpt(text, nil)
		if !strings.Contains(excerpt, "limits") || !utf8.ValidString(excerpt) || len(excerpt) > excerptBytes+3*wordReachBytes {
			t.Fatalf("got %d bytes: %q", len(excerpt), excerpt)
		}
	})
}
