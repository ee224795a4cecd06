package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"strings"

	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime/event"
)

const (
	growthFactor = 10
	// shortRounds steadies the times of a tenth and of a shape, which are short.
	shortRounds = 3
)

func benchGrowth(r *run) {
	tenth := r.medianCost(r.corpus.Events[:len(r.corpus.Events)/growthFactor])
	r.reportGrowth("the corpus", r.embed().cost, tenth)
}

// shape makes a tenant's events, which are lopsided in some way, at a size.
type shape struct {
	name   string
	size   int
	events func(texts []string, size int) history
}

var shapes = []shape{
	{"one entity of 100,000 messages", 100_000, oneEntity},
	{"one node with 100,000 edges", 100_000, oneHub},
	{"one node updated 100,000 times", 100_000, oneNode(8)},
	{"one node that gains 2,000 properties, an update each", 2000, oneNode(math.MaxInt)},
	{"one text of 8 MB", 8_000_000, oneLongText},
}

func benchShapes(r *run) {
	for _, s := range shapes {
		log.Print("  ", s.name)
		tenth := r.medianCost(s.events(r.corpus.Texts, s.size/growthFactor))
		r.reportGrowth(s.name, r.medianCost(s.events(r.corpus.Texts, s.size)), tenth)
	}
}

func (r *run) reportGrowth(name string, whole, tenth cost) {
	const peer = "A tenth of it"
	target := measure.AtMost(12)
	r.report(
		measure.Row{Work: "Ingesting " + name, Figure: whole.seconds, Unit: measure.Seconds, Peer: peer, PeerFigure: tenth.seconds, Target: target},
		measure.Row{Work: "Disk for " + name, Figure: whole.diskBytes, Unit: measure.Bytes, Peer: peer, PeerFigure: tenth.diskBytes, Target: target})
}

func (r *run) medianCost(events []event.Event) cost {
	var seconds, diskBytes measure.Samples
	dir := r.dataDir("growth")
	for range shortRounds {
		c, _ := r.ingest(dir, events)
		check(os.RemoveAll(dir.Dir))
		seconds, diskBytes = append(seconds, c.seconds), append(diskBytes, c.diskBytes)
	}
	return cost{seconds.Median(), diskBytes.Median()}
}

// history gathers events.
type history []event.Event

func (h *history) add(entity string, payload event.Payload) {
	*h = append(*h, must(event.New(entity, payload)))
}

func (h *history) addNode(id, description string) (entity string) {
	entity = event.NodeEntity("thing", id)
	h.add(entity, event.NodeCreated{ID: id, NodeType: "thing", Properties: map[string]any{"domain": "things", "description": description}})
	return entity
}

func oneEntity(texts []string, size int) history {
	var h history
	for i := range size {
		h.add("conversation:0", event.MessageRecorded{Speaker: "user", Text: texts[i%len(texts)]})
	}
	return h
}

func oneHub(texts []string, size int) history {
	var h history
	hub := h.addNode("hub", texts[0])
	for i := range size {
		id := fmt.Sprint(i)
		h.add(event.EdgeEntity(id), event.EdgeCreated{ID: id, Source: hub, Target: h.addNode(id, texts[i%len(texts)]), Relation: "holds"})
	}
	return h
}

// oneNode has updates that set so many properties in turn.
func oneNode(properties int) func([]string, int) history {
	return func(texts []string, size int) history {
		var h history
		node := h.addNode("list", texts[0])
		for i := range size {
			words := strings.Fields(texts[i%len(texts)])
			h.add(node, event.NodeUpdated{Properties: map[string]any{fmt.Sprint("item", i%properties): words[len(words)/2]}})
		}
		return h
	}
}

func oneLongText(texts []string, size int) history {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		text.WriteString(texts[i%len(texts)] + " ")
	}
	var h history
	h.add("conversation:0", event.MessageRecorded{Speaker: "user", Text: text.String()})
	return h
}
