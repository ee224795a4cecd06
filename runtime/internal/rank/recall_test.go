package rank

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestPeriods(t *testing.T) {
	now := time.Date(2024, 6, 20, 12, 0, 0, 0, time.UTC)
	for question, c := range map[string]struct{ in, out string }{
		"on 8 May, 2023":               {"2023-05-08", "2023-05-05"},
		"on May 8th 2023":              {"2023-05-12", "2023-05-20"},
		"the 8th of May":               {"2019-05-08", "2019-04-08"},
		"in December":                  {"2022-01-03", "2022-02-01"},
		"Sept. 2021":                   {"2021-09-30", "2022-09-15"},
		"logs from 2023-05-08":         {"2023-05-08", "2023-11-01"},
		"since 2023-05":                {"2023-05-30", "2023-11-01"},
		"during 2022":                  {"2022-11-01", "2023-03-01"},
		"the last week of August 2023": {"2023-08-28", "2024-06-15"},
		"yesterday":                    {"2024-06-19", "2024-06-17"},
		"last week":                    {"2024-06-11", "2024-05-30"},
		"three days ago":               {"2024-06-17", "2024-06-20"},
	} {
		periods := Periods(question, now)
		holds := func(date string) bool {
			at, _ := time.Parse(time.DateOnly, date)
			return len(periods) == 1 && periods[0].Holds(at.Add(9*time.Hour))
		}
		if !holds(c.in) || holds(c.out) {
			t.Errorf("%q gives %v, which should hold %s and not %s", question, periods, c.in, c.out)
		}
	}
	for _, question := range []string{"what may April do", "this may fail", "port 2024", "01/02/2024", "31 February 2023", "the decoder", "2023-19-01", "in marching order"} {
		if periods := Periods(question, now); len(periods) != 0 {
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

func order(cs Candidates) string {
	var offsets []uint64
	for _, c := range cs.Best(len(cs)) {
		offsets = append(offsets, c.Offset)
	}
	return fmt.Sprint(offsets)
}

func TestAWeakKeywordMatchYieldsToMeaning(t *testing.T) {
	for ideal, want := range map[float64]string{10: "[1 2]", 40: "[2 1]"} {
		cs := Fuse(map[string]Ranking{
			"bm25":   ranking(ideal, map[uint64]float64{1: 10}),
			"vector": ranking(0, map[uint64]float64{1: 0.1, 2: 0.5}),
			"empty":  {},
		})
		if got := order(cs); got != want {
			t.Errorf("with an ideal of %v: %s, want %s", ideal, got, want)
		}
	}
}

func TestSpeakersAndTimesOnlyLowerWhatTheyRuleOut(t *testing.T) {
	day := time.Date(2023, 5, 8, 0, 0, 0, 0, time.UTC)
	cs := Fuse(map[string]Ranking{"arm": ranking(0, map[uint64]float64{1: 1, 2: 1, 3: 1, 4: 1})})
	cs.Weigh(map[uint64]Place{
		1: {Timestamp: day, Speaker: 7},
		2: {Timestamp: day},
		3: {Timestamp: day, Speaker: 8},
		4: {Timestamp: day.AddDate(-1, 0, 0), Speaker: 7},
	}, Cues{Speakers: []uint32{7}, Periods: Periods("8 May 2023", day)})
	if cs[1].Score != 1 || cs[2].Score != 1 || order(cs) != "[2 1 3 4]" || cs[4].Score >= otherTime {
		t.Errorf("got %s: %v", order(cs), cs)
	}
}

func TestSharesSumToAScoreOfAtMostOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.MapOf(rapid.Uint64Range(3, 12), rapid.Float64Range(-1, 50))
		cs := Fuse(map[string]Ranking{"a": ranking(20, scores.Draw(t, "a")), "b": ranking(0, scores.Draw(t, "b"))})
		places := map[uint64]Place{}
		for offset := range cs {
			places[offset] = Place{Thread: 1, Before: []uint64{offset - 1, offset - 2}, After: []uint64{offset + 1, offset + 2}}
		}
		cs.Spread(places)
		for _, c := range cs {
			if sum := c.Shares["a"] + c.Shares["b"] + c.Shares[ContextSignal]; math.Abs(sum-c.Score) > 1e-9 || !(c.Score >= 0 && c.Score <= 1+1e-9) {
				t.Fatalf("got %+v", c)
			}
		}
	})
}

func TestAnExcerptIsShortValidAndHoldsTheMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		filler := rapid.SampledFrom([]string{"the word ", "語", "é\n", "x"}).Draw(t, "filler")
		side := rapid.IntRange(0, 3000)
		text := strings.Repeat(filler, side.Draw(t, "before")) + " limits " + strings.Repeat(filler, side.Draw(t, "after"))
		excerpt := Excerpt(text, "the limiting")
		if !strings.Contains(excerpt, "limits") || !utf8.ValidString(excerpt) || len(excerpt) > excerptBytes+3*wordReachBytes {
			t.Fatalf("got %d bytes: %q", len(excerpt), excerpt)
		}
	})
}
