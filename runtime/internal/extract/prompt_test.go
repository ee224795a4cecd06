package extract

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/provider"
)

func TestAReplyKeepsOnlyWhatTheMessageSays(t *testing.T) {
	const message, oslo = "I moved to  Oslo, with 2 cats. I can’t eat nuts or eggs <think>", `{"facts": [{"quote": "moved to oslo", "key": "Home City", "value": "Oslo"}]}`
	one := func(fact string) string { return `{"facts": [` + fact + `]}` }
	for reply, want := range map[string]string{
		oslo: "[{home_city Oslo}] 0",
		"<think>{\"facts\": []}</think>\n" + oslo:                                                        "[{home_city Oslo}] 0",
		"Here they are:\n```json\n" + oslo + "\n```":                                                     "[{home_city Oslo}] 0",
		one(`{"quote": "I can't eat nuts or eggs <think>", "key": "a", "value": "b"}`):                   "[{a b}] 0",
		one(`{"key": "cats", "value": 2}`):                                                               "[{cats 2}] 0",
		one(`{"key": "allergy", "value": "nuts"}, {"key": "allergy", "value": "eggs"}`):                  "[{allergy nuts; eggs}] 0",
		one(`{"quote": "I moved to Turin", "key": "city", "value": "Turin"}`):                            "[] 1",
		one(`{"quote": "…", "key": "city", "value": "Turin"}`):                                           "[] 1",
		one(`{"key": "text", "value": "Oslo"}, {"key": "?", "value": "Oslo"}`):                           "[] 2",
		one(`{"quote": "Oslo", "key": "city", "value": null}`):                                           "[] 1",
		one(`{"quote": "Oslo", "key": "city", "value": "` + strings.Repeat("x", maxValueRunes+1) + `"}`): "[] 1",
		one(""): "[] 0",
	} {
		found, err := readReply(provider.Extraction{Text: reply}, message)
		if got := fmt.Sprint(found.facts, found.dropped); err != nil || got != want {
			t.Errorf("%s gives %s, %v; want %s", reply, got, err, want)
		}
	}
	for _, reply := range []string{"", "null", "{}", "Oslo", `{"facts": ["Oslo"]}`, oslo[:len(oslo)-2], "<think>" + oslo} {
		if _, err := readReply(provider.Extraction{Text: reply}, message); !errors.Is(err, errMalformed) {
			t.Errorf("%q gives %v", reply, err)
		}
	}
}
