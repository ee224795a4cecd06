package main

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/sdk/sdktest"
)

const started = "started"

func write(entityID, what, step, key string) event.Event {
	fields := event.RunStarted{Step: step, IdempotencyKey: key}
	return plugintest.Event(entityID, map[string]event.Payload{
		started: fields, completed: event.RunCompleted(fields), failed: event.RunFailed(fields),
	}[what])
}

func TestStories(t *testing.T) {
	// An event is written what:step:key, and an open attempt step:key×starts.
	for _, story := range []struct{ name, events, want string }{
		{"a run ends without its key", "started::k completed::", ""},
		{"a step's end leaves the run open", "started::k started:ship:s failed:ship:s", ":k×1"},
		{"a restart with the same key", "started::k started::k", ":k×2"},
		{"one end closes it", "started::k started::k completed::k", ""},
		{"a restart with another key", "started::k1 started::k2 completed::", "completed :k1×1"},
		{"a restart after the end", "started::k started:ship:s failed::k started::k", "ship:s×1 :k×1"},
		{"a run ends with a step open", "started:: started:ship:s completed::", "completed ship:s×1"},
		{"the step ends later", "started:: started:ship:s failed:: completed:ship:", ""},
		{"the run's end is repeated", "started::k started:ship:k failed::k failed::k", "failed ship:k×1"},
		{"the key alone names a step", "started:: started:ship:s completed::s", ":×1"},
		{"the run is one step", "started:ship:s completed::", ""},
		{"its failure says nothing of the step", "started:ship:s failed::", "failed ship:s×1"},
		{"an end with another key", "started::k1 completed::k2", ":k1×1"},
		{"an end with no start", "completed::k", ""},
		{"it does not excuse a later start", "completed::k started::k", ":k×1"},
	} {
		p := sdktest.New(t, newPlugin())
		for e := range strings.FieldsSeq(story.events) {
			parts := strings.Split(e, ":")
			p.Apply(write("run", parts[0], parts[1], parts[2]))
		}
		var got []string
		for _, r := range allRuns(p, 1).Runs {
			if r.Ended != nil {
				got = append(got, r.Ended.As)
			}
			for _, a := range r.Attempts {
				got = append(got, fmt.Sprintf("%s:%s×%d", a.Step, a.IdempotencyKey, a.Starts))
			}
		}
		if strings.Join(got, " ") != story.want {
			t.Errorf("%s: got %q, want %q", story.name, got, story.want)
		}
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestFinishedRunsAreLetGo(t *testing.T) {
	const runs = 20_000
	plugin, before := newPlugin(), liveBytes()
	p := sdktest.New(t, plugin)
	for n := range runs {
		id := fmt.Sprint("run:", n)
		p.Apply(write(id, started, "", id), write(id, started, "ship", "s"), write(id, completed, "", ""), write(id, failed, "ship", "s"))
	}
	// The test's projection keeps each entity, so only the plugin is held from here.
	if grown := liveBytes() - before; grown > 4*runs {
		t.Errorf("%d finished runs hold %d bytes", runs, grown)
	}
	runtime.KeepAlive(plugin)
}

func TestAnswersAreBounded(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	for n := range maxAttempts + 1 {
		p.Apply(write("busy", started, "ship", fmt.Sprint(n)))
	}
	p.Apply(write("large", started, strings.Repeat("x", maxAnswerBytes), ""), write("large", started, "ship", ""), write("last", started, "", ""))
	var page incompleteResult
	p.Query("incomplete", nil, &page)
	if len(page.Runs) != 2 || page.Count != 3 || page.Next == 0 {
		t.Fatalf("%d of %d runs show, and next is %d", len(page.Runs), page.Count, page.Next)
	}
	for _, r := range page.Runs {
		if len(r.Attempts) != r.AttemptCount-1 {
			t.Errorf("%s shows %d of %d attempts", r.EntityID, len(r.Attempts), r.AttemptCount)
		}
	}
	if err := p.TryQuery("incomplete", `{"limit":0}`, nil, &page); err == nil || !strings.Contains(err.Error(), "from 1 to 10000") {
		t.Errorf("a limit of 0: %v", err)
	}
}

func TestProjectsThatUseOneEntityHaveTheirOwnRuns(t *testing.T) {
	p := sdktest.New(t, newPlugin())
	in := func(project, what string) event.Event {
		e := write("run:1", what, "", "")
		e.Metadata = fmt.Appendf(nil, `{"project":%q}`, project)
		return e
	}
	open := func(projects ...string) (found []string) {
		var result incompleteResult
		p.Query("incomplete", incompleteArguments{Projects: projects}, &result)
		for _, r := range result.Runs {
			found = append(found, r.Project)
		}
		return append(found, fmt.Sprint(result.Count, "/", result.UnmatchedEnds))
	}
	p.Apply(in("shop", started), in("blog", started), in("wiki", started), in("blog", completed), in("blog", completed))
	if got := fmt.Sprint(open(), open("shop"), open("blog")); got != "[shop wiki 2/1] [shop 1/0] [0/1]" {
		t.Errorf("the open runs are %s", got)
	}
	p.Apply(write("run:1", completed, "", ""))
	if got := fmt.Sprint(open()); got != "[shop 1/1]" {
		t.Errorf("an end with no project leaves %s", got)
	}
}
