package main

import (
	"context"
	"errors"
	"fmt"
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

func benchGrowth(ctx context.Context, r *run) ([]measure.Row, error) {
	events := r.corpus.Events
	tenth, err := r.medianCost(ctx, events[:len(events)/growthFactor])
	if err == nil {
		err = r.embed(ctx)
	}
	if err != nil {
		return nil, err
	}
	return growthRows("the corpus", r.embedded.cost, tenth), nil
}

// shape makes a tenant's events, which are lopsided in some way, at a size.
type shape struct {
	name   string
	size   int
	events func(texts []string, size int) ([]event.Event, error)
}

var shapes = []shape{
	{"one entity of 100,000 messages", 100_000, oneEntity},
	{"one node with 100,000 edges", 100_000, oneHub},
	{"one node updated 100,000 times", 100_000, oneNode(8)},
	{"one node that gains 2,000 properties, an update each", 2000, oneNode(math.MaxInt)},
	{"one text of 8 MB", 8_000_000, oneLongText},
}

func benchShapes(ctx context.Context, r *run) (rows []measure.Row, _ error) {
	for _, s := range shapes {
		costOf := func(size int) (cost, error) {
			events, err := s.events(r.corpus.Texts, size)
			if err != nil {
				return cost{}, err
			}
			return r.medianCost(ctx, events)
		}
		tenth, err := costOf(s.size / growthFactor)
		if err != nil {
			return rows, fmt.Errorf("a tenth of %s: %w", s.name, err)
		}
		whole, err := costOf(s.size)
		if err != nil {
			return rows, fmt.Errorf("%s: %w", s.name, err)
		}
		rows = append(rows, growthRows(s.name, whole, tenth)...)
	}
	return rows, nil
}

func growthRows(name string, whole, tenth cost) []measure.Row {
	const peer = "A tenth of it"
	target := measure.AtMost(12)
	return []measure.Row{
		{Work: "Ingesting " + name, Figure: whole.seconds, Unit: measure.Seconds, Peer: peer, PeerFigure: tenth.seconds, Target: target},
		{Work: "Disk for " + name, Figure: whole.diskBytes, Unit: measure.Bytes, Peer: peer, PeerFigure: tenth.diskBytes, Target: target},
	}
}

func (r *run) medianCost(ctx context.Context, events []event.Event) (cost, error) {
	var seconds, diskBytes measure.Samples
	dir := r.embeddedDir("growth")
	for range shortRounds {
		c, err := dir.ingest(ctx, events, indexes{})
		if err = errors.Join(err, os.RemoveAll(dir.Dir)); err != nil {
			return c, err
		}
		seconds, diskBytes = append(seconds, c.seconds), append(diskBytes, c.diskBytes)
	}
	return cost{seconds.Median(), diskBytes.Median()}, nil
}

// history gathers events, and the first failure to make one.
type history struct {
	events []event.Event
	err    error
}

func (h *history) add(entity string, payload event.Payload) {
	if h.err == nil {
		var e event.Event
		e, h.err = event.New(entity, payload)
		h.events = append(h.events, e)
	}
}

func (h *history) addNode(id, description string) (entity string) {
	entity = event.NodeEntity("thing", id)
	h.add(entity, event.NodeCreated{ID: id, NodeType: "thing", Properties: map[string]any{"domain": "things", "description": description}})
	return entity
}

func oneEntity(texts []string, size int) ([]event.Event, error) {
	var h history
	for i := range size {
		h.add("conversation:0", event.MessageRecorded{Speaker: "user", Text: texts[i%len(texts)]})
	}
	return h.events, h.err
}

func oneHub(texts []string, size int) ([]event.Event, error) {
	var h history
	hub := h.addNode("hub", texts[0])
	for i := range size {
		id := fmt.Sprint(i)
		h.add(event.EdgeEntity(id), event.EdgeCreated{ID: id, Source: hub, Target: h.addNode(id, texts[i%len(texts)]), Relation: "holds"})
	}
	return h.events, h.err
}

// oneNode has updates that set so many properties in turn.
func oneNode(properties int) func([]string, int) ([]event.Event, error) {
	return func(texts []string, size int) ([]event.Event, error) {
		var h history
		node := h.addNode("list", texts[0])
		for i := range size {
			words := strings.Fields(texts[i%len(texts)])
			h.add(node, event.NodeUpdated{Properties: map[string]any{fmt.Sprint("item", i%properties): words[len(words)/2]}})
		}
		return h.events, h.err
	}
}

func oneLongText(texts []string, size int) ([]event.Event, error) {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		text.WriteString(texts[i%len(texts)] + " ")
	}
	var h history
	h.add("conversation:0", event.MessageRecorded{Speaker: "user", Text: text.String()})
	return h.events, h.err
}
