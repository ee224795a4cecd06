package runtime_test

import (
	"testing"
	"time"

	"github.com/memrt/memrt/runtime"
)

func TestTheFeedTellsOfEachKindOfNews(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	last := must(s.Feed(ctx, runtime.FeedRequest{}))(t)
	for _, step := range []struct {
		name          string
		do            func()
		news, erasure bool
	}{
		{"nothing", func() {}, false, false},
		{"a write", func() { s.Say("cat", "the cat sleeps") }, true, false},
		{"projections catching up", func() { s.sync() }, true, false},
		{"a look at them", func() { s.sync() }, false, false},
		{"an install", func() { s.install("plain") }, true, false},
		{"another tenant's user", func() {
			must(s.AddMemories(ctx, runtime.AddMemoriesRequest{Tenant: "other", UserID: "ana", Messages: runtime.ChatMessages(`"hello"`)}))(t)
			must(s.DeleteMemories(ctx, runtime.DeleteMemoriesRequest{Tenant: "other", UserID: "ana"}))(t)
		}, false, false},
		{"a new user", func() {
			must(s.AddMemories(ctx, runtime.AddMemoriesRequest{UserID: "ana", Messages: runtime.ChatMessages(`"hello"`)}))(t)
		}, true, false},
		{"a user's erasure", func() { must(s.DeleteMemories(ctx, runtime.DeleteMemoriesRequest{UserID: "ana"}))(t) }, true, true},
		{"an erasure", func() { must(s.Forget(ctx, runtime.ForgetRequest{IDs: []string{"cat"}}))(t) }, true, true},
	} {
		step.do()
		feed := must(s.Feed(ctx, runtime.FeedRequest{Cursor: last.Cursor}))(t)
		if (feed.Cursor != last.Cursor) != step.news || (feed.Erasures != last.Erasures) != step.erasure || feed.Status != runtime.OK {
			t.Errorf("after %s the feed went from %+v to %+v", step.name, last, feed)
		}
		last = feed
	}
}

func TestTheFeedTellsOfAUsersErasureBeforeARestart(t *testing.T) {
	t.Parallel()
	s, ctx := open(t), t.Context()
	must(s.AddMemories(ctx, runtime.AddMemoriesRequest{UserID: "ana", Messages: runtime.ChatMessages(`"hello"`)}))(t)
	s.restart()
	before := must(s.Feed(ctx, runtime.FeedRequest{}))(t)
	must(s.DeleteMemories(ctx, runtime.DeleteMemoriesRequest{UserID: "ana"}))(t)
	s.restart()
	if after := must(s.Feed(ctx, runtime.FeedRequest{}))(t); after.Cursor == before.Cursor || after.Erasures == before.Erasures {
		t.Errorf("the feed went from %+v to %+v", before, after)
	}
}

func TestTheFeedWaitsForNews(t *testing.T) {
	t.Parallel()
	s := open(t)
	before := must(s.Feed(t.Context(), runtime.FeedRequest{}))(t)
	writing := time.AfterFunc(50*time.Millisecond, func() { s.Say("cat", "the cat sleeps") })
	defer writing.Stop()
	if after := must(s.Feed(t.Context(), runtime.FeedRequest{Cursor: before.Cursor, Wait: time.Minute}))(t); after.Cursor == before.Cursor {
		t.Errorf("it did not wait: %+v", after)
	}
}
