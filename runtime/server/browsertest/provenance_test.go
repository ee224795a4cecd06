package browsertest_test

import "testing"

func TestProvenanceRunsFromSourceToAction(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url+"#view=provenance")
	p.sees(".source", "A user's statement", "from conversation")
	p.sees(".memory", "Tuesday", "Ended after the decision", "Thursday")
	p.sees(".action", "ship the release")
	p.counts(".flow .broken", 2)
	p.sees(".properties", "Selects the same memories")
	p.choose(".memory .text a", "Tuesday")
	p.sees(".action", "The memory ended after this decision")
	p.expectLog("404")
	p.visit("view=provenance&id=day&at=1")
	p.sees(".empty", "No event has this id", "Return to now")
}
