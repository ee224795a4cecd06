package memories_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/memrt/memrt/runtime"
)

func TestOnlyTheNewTurnsOfASessionAreStored(t *testing.T) {
	a := open(t, runtime.Options{})
	// Calls are parted by commas. "-x" deletes the last memory x, and "-" the user.
	for name, test := range map[string][2]string{
		"sent again":                          {"a B, a B, a B c D, a B c D", "a B c D"},
		"one turn at a time":                  {"a, a B, a B c", "a B c"},
		"only the new turns":                  {"a B, c D, e", "a B c D e"},
		"both ways":                           {"a B, c D, a B c D e", "a B c D e"},
		"an earlier call comes late":          {"a B, a B c D, a B, a B c D e", "a B c D e"},
		"said twice in a call":                {"yes OK yes OK, yes OK yes OK yes", "yes OK yes OK yes"},
		"said twice in a row":                 {"yes, yes yes, yes yes yes", "yes yes yes"},
		"said again later":                    {"yes, OK, yes", "yes OK yes"},
		"said again, with another answer":     {"yes A, yes B", "yes A yes B"},
		"the same answer":                     {"a OK, b OK", "a OK b OK"},
		"the same exchange later":             {"a B, ta NP, c D, ta NP", "a B ta NP c D ta NP"},
		"a sliding window":                    {"a B c D, c D e F, F g H, g H i", "a B c D e F g H i"},
		"a window and a repeat":               {"a B yes OK, yes OK yes OK", "a B yes OK yes OK"},
		"the first turn kept before a window": {"a B c D, a c D e F, a e F g", "a B c D e F g"},
		"a summary before a window":           {"a B c D, sum c D e", "a B c D sum e"},
		"the head comes later":                {"c D, a B c D e", "c D a B e"},
		"tools left out later":                {"a T B, a B c", "a T B c"},
		"tools left out of each earlier turn": {"a T B, a B c T D, a B c D e T F, a B c D e F, a B c D e F g", "a T B c T D e T F g"},
		"forgotten, and tools left out":       {"a T B, -a, a B c", "T B c"},
		"forgotten, and kept before a window": {"a B c D e F, -a, -c, a c e F g", "B D e F g"},
		"regenerated, after the same answer":  {"a OK b OK, a OK b X", "a OK b OK X"},
		"regenerated":                         {"a B c D, a B c E, a B c E f, a B c D g", "a B c D E f g"},
		"edited":                              {"a B c D, a B x Y, a B x Y z", "a B c D x Y z"},
		"edited in place":                     {"a B c D, x B c D e", "a B c D x e"},
		"forgotten, and sent again":           {"a B c D, -a, -c, a B c D e", "B D e"},
		"the last forgotten":                  {"a B c, -c, a B c D", "a B D"},
		"forgotten, in a window":              {"a B c D, -B, -c, c D e", "a D e"},
		"forgotten, and said again":           {"a B, -a, a B a", "B a"},
		"forgotten, and said again alone":     {"a B c, -c, c", "a B c"},
		"forgotten, and edited":               {"a B c, -c, a B x", "a B x"},
		"all forgotten, and said again":       {"a, -a, a", "a"},
		"the user deleted":                    {"a B, -, a B", "a B"},
	} {
		for call := range strings.SplitSeq(test[0], ", ") {
			word, deletes := strings.CutPrefix(call, "-")
			ids, texts := a.stored(name)
			switch {
			case !deletes:
				added := a.add(name, "s", call)
				now, _ := a.stored(name)
				equal(t, now, append(ids, added...))
			case word == "":
				must(a.DeleteMemories(t.Context(), runtime.DeleteMemoriesRequest{Tenant: a.tenant, UserID: name}))(t)
			default:
				must(a.DeleteMemory(t.Context(), a.deletion(name, ids[slices.Index(texts, word)])))(t)
			}
		}
		a.wantStored(name, test[1])
	}

	for _, session := range []string{"", "", "s1", "s2"} {
		a.add("ana", session, "a B")
	}
	must(a.DeleteMemories(t.Context(), runtime.DeleteMemoriesRequest{Tenant: a.tenant, UserID: "ana", SessionID: "s1"}))(t)
	a.wantStored("ana", "a B a B a B")
}

func TestTheFirstTurnOfALongSessionIsStoredOnce(t *testing.T) {
	a, words := open(t, runtime.Options{}), "first"
	for i := range 300 {
		words += fmt.Sprint(" w", i)
	}
	a.add("ana", "s", words)
	a.add("ana", "s", "first w298 w299 last")
	a.wantStored("ana", words+" last")
}

func TestALoneTurnUnderANewKeyIsSaidAgain(t *testing.T) {
	a := open(t, runtime.Options{})
	for i, words := range []string{"a", "a", "yes", "yes"} {
		must(a.AddMemories(t.Context(), runtime.AddMemoriesRequest{
			Tenant: a.tenant, UserID: "ana", SessionID: "s", Messages: conversation(words), IdempotencyKey: fmt.Sprint(i),
		}))(t)
	}
	a.wantStored("ana", "a yes yes")
}

func TestAGrowingConversationOfFewWordsIsStoredOnce(t *testing.T) {
	a := open(t, runtime.Options{})
	for seed := range uint64(30) {
		random, user := rand.New(rand.NewPCG(seed, 0)), fmt.Sprint("seed ", seed)
		var words []string
		for len(words) < 20 {
			for range random.IntN(4) {
				words = append(words, []string{"yes", "no", "OK"}[random.IntN(3)])
			}
			a.add(user, "s", strings.Join(words, " "))
		}
		a.wantStored(user, strings.Join(words, " "))
	}
}

func TestWorkersThatSendOneSessionStoreItOnce(t *testing.T) {
	options := inKafka(t)
	daemons := []app{open(t, options), open(t, options)}
	for _, words := range []string{"a B", "a B c D"} {
		var workers sync.WaitGroup
		for i := range 4 {
			workers.Go(func() { daemons[i%2].add("ana", "s", words) })
		}
		workers.Wait()
		daemons[0].wantStored("ana", words)
	}
	daemons[1].wantUsers("ana")
}
