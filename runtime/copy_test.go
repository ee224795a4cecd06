package runtime_test

import (
	"errors"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
	"github.com/memrt/memrt/runtime/internal/featuretest"
)

func TestKafkaCopiesKeepAStoreAsItWas(t *testing.T) {
	s := open(t, embedder(featuretest.NewModel("m", 4)))
	s.install("plain")
	s.AddItems(new(featuretest.Tally), 3)
	s.Write("old", "u", event.MemoryObserved{Key: "pet", Value: "kitten"})
	s.Write("new", "u", event.MemoryCorrected{Key: "pet", Value: "xyzzy", Supersedes: "old"})
	s.Say("boat", "a ship")
	s.catchUp()
	s.forget(runtime.ForgetRequest{IDs: []string{"new"}})

	topic := &runtime.KafkaOptions{Address: brokertest.Start(t).Topic(t), Partitions: 2}
	toTopic := func(from *store) error {
		_, err := runtime.Copy(t.Context(), from, runtime.Options{Dir: t.TempDir(), Kafka: topic})
		return err
	}
	must(0, toTopic(s))(t)
	s.Say("late", "bread")
	s.Say("gone", "plugh")
	must(0, toTopic(s))(t)
	s.forget(runtime.ForgetRequest{IDs: []string{"gone"}})
	s.catchUp()
	must(0, toTopic(s))(t)

	other := open(t)
	other.Say("stranger", "hello")
	if err := toTopic(other); !errors.Is(err, runtime.ErrConflict) {
		t.Fatalf("got %v for another store's copy", err)
	}

	m := featuretest.NewModel("m", 4)
	inKafka, dir := open(t, embedder(m), func(o *runtime.Options) { o.Kafka = topic }), t.TempDir()
	must(runtime.Copy(t.Context(), inKafka, runtime.Options{Dir: dir}))(t)
	for _, copied := range []*store{inKafka, open(t, embedder(m), func(o *runtime.Options) { o.Dir = dir })} {
		copied.Say("new", "xyzzy")
		copied.wantSameLog(s)
		copied.Means(runtime.RecallRequest{Query: "boat"}, "boat", runtime.OK)
		if found := copied.Hits(runtime.RecallRequest{Query: "kitten", Arms: []string{"bm25"}}); found != nil || copied.projection("probe").Folded != 3 {
			t.Fatalf("recall finds %v, and the plugin is %+v", found, copied.projection("probe"))
		}
		if held := copied.filesWith("xyzzy", "plugh"); held != nil || m.Documents.Load() != 0 {
			t.Fatalf("%v hold what was forgotten, and the model was called %d times", held, m.Documents.Load())
		}
	}
}
