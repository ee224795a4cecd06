package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/plugins/internal/segment/segmenttest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

var (
	english = strings.Fields("the of and cat cats went go die con rateLimit src/auth.ts 3f2a9c1 3f2a9c1de4b5 3f2a9c1ff0 deadbeef 人工智能 猫")
	// foreign has words with several spellings, whose stems differ.
	foreign = []string{
		"Tengo la habitación de los perros.", "Tengo la habitacion de los gatos.", "Tengo las habitaciones de los perros.",
		"Ich habe eine Katze und die Häuser.", "J'ai mangé à l'école.", "J'ai mange à l'ecole.", "У меня есть красный дом",
	}
	asked = slices.Concat(english, strings.Fields(strings.Join(foreign, " ")))
)

func randomText(r *rand.Rand, rare *rand.Zipf, common []string, words int) string {
	text := make([]string, words)
	for i := range text {
		text[i] = plugintest.Pick(r, plugintest.Pick(r, common...), fmt.Sprint("w", rare.Uint64()))
	}
	return strings.Join(text, " ")
}

func TestSegmentsAndThePast(t *testing.T) {
	for seed, size := range []int{1, 30, 30, 30, 300, 300, 3000} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 0))
			rare, events, allowed := rand.NewZipf(r, 1.1, 2, 3000), make([]event.Event, size), roaring64.New()
			var offset uint64
			for i := range events {
				text := randomText(r, rare, english, 1+r.IntN(plugintest.Pick(r, 3, 12, 12, 12, 300)))
				if r.IntN(size) < 12 {
					text = plugintest.Pick(r, foreign...)
				}
				offset += plugintest.Pick[uint64](r, 1, 1, 1, 9)
				if r.IntN(size) == 0 {
					offset += 1 << 33
				}
				events[i] = message(text)
				events[i].Offset = offset
				if r.IntN(3) == 0 {
					allowed.Add(offset)
				}
			}
			allow, err := allowed.ToBytes()
			if err != nil {
				t.Fatal(err)
			}
			segmenttest.History{New: newPlugin, Events: events, Stops: 30, Ask: func(int) (questions []segmenttest.Question) {
				texts := []string{"of the", "habitación", "3f2a9c1", plugintest.Pick(r, foreign...), randomText(r, rare, asked, 40)}
				for words := range 6 {
					texts = append(texts, randomText(r, rare, asked, 1+words))
				}
				if r.IntN(10) == 0 {
					texts = append(texts, randomText(r, rand.NewZipf(r, 1.01, 1000, 3000), asked, 6000)) // More terms than count.
				}
				for _, text := range texts {
					arguments := map[string]any{"query": text, "limit": plugintest.Pick(r, 1, 10, 200)}
					questions = append(questions, segmenttest.Question{Query: "search", Arguments: arguments, Allow: plugintest.Pick(r, nil, allow)})
				}
				return questions
			}}.Check(t, r)
		})
	}
}

func TestAWordIsFoundInEachOfItsSpellings(t *testing.T) {
	for _, texts := range [][]string{{foreign[0], foreign[1]}, {foreign[1], foreign[0]}} {
		p := sdktest.New(t, newPlugin())
		for _, text := range texts {
			folder := p.NextRange(newPlugin())
			folder.Apply(message(text))
			if err := p.Load(folder.Seal()); err != nil {
				t.Fatal(err)
			}
		}
		for _, query := range []string{"habitación", "habitacion"} {
			if got := search(t, p, query, 10, nil); len(got) != 2 {
				t.Errorf("%q in %q: got %v", query, texts, got)
			}
		}
	}
}
