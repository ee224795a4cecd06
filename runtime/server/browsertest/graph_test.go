package browsertest_test

import (
	"fmt"
	"testing"

	"github.com/memrt/memrt/runtime/event"
)

func TestTheGraphDrawsAPartOfALargeOne(t *testing.T) {
	d := newDaemon(t)
	var events []event.Event
	for i := range 1000 {
		events = append(events, d.node(fmt.Sprint(i), fmt.Sprintf("service %d.", i), fmt.Sprint("domain ", i%4)), d.edge(fmt.Sprint(i), fmt.Sprint(i/10)))
	}
	d.write(events...)
	p := openTab(t, d.url+"#view=graph")
	p.sees(".canvas header", "80 of 1,000 nodes")
	p.counts(".node", 80)
	p.counts(".ring circle", 4)
	p.choose(".domains a", "domain 2")
	p.sees(".canvas header", "of 250 nodes")
	p.enter("[name=match]", "SERVICE 998")
	p.counts(".node", 1)
	p.choose(".node", "service 998.")
	p.choose(".links a", "Draw around it")
	p.counts(".node", 12) // Itself, 99, the nine others that call 99, and 9.
	p.counts(".edge", 11)
}
