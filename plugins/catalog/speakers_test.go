package main

import (
	"fmt"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

func TestSpeakersAreFoundByAnyWordOfTheirNames(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	names := []string{"Ada Byron", "May", "emi", "Zoë"}
	for i := range 20 {
		names = append(names, fmt.Sprint("agent ", i))
	}
	for _, name := range names {
		p.Apply(plugintest.Event("chat", event.MessageRecorded{Speaker: name, Text: "hello"}))
	}
	for text, want := range map[string]string{
		"What is Ada's plan?":       "{[1] What is plan?}",
		"Did Emi and Zoë’s cat eat": "{[3 4] Did and cat eat}",
		"it may rain on Adam":       "{[] it may rain on Adam}",
		"ask May, then emi":         "{[2 3] ask, then}",
		"which agent failed":        "{[] which agent failed}",
		"Ada Byron":                 "{[1] }",
	} {
		var got speakersResult
		if p.Query("speakers", map[string]any{"text": text}, &got); fmt.Sprint(got) != want {
			t.Errorf("%q gives %v, want %s", text, got, want)
		}
	}
	var placed neighborsResult
	if p.Query("neighbors", map[string]any{"offsets": []int{1, 4}}, &placed); fmt.Sprint(placed.Speakers, placed.Sessions) != "[1 4] [0 0]" {
		t.Errorf("got %+v", placed)
	}
}
