package browsertest_test

import "testing"

func TestRecallShowsItsCutsAndWhyNot(t *testing.T) {
	d := newDaemon(t)
	d.story()
	p := openTab(t, d.url+"#view=recall")
	p.enter("[name=q]", "deploy")
	p.sees(".arm", "bm25", "Deploy after dusk", "unavailable")
	p.lacks(".fused", "Past the limit")
	p.enter("[name=limit]", "1")
	p.sees(".cut-line", "Past the limit of 1")
	p.counts(".hit", 1)
	p.choose(".cut a", "Why not?")
	p.sees(".verdict .badge", "below limit")
	p.enter("[name=expect]", "Tuesday")
	p.sees(".verdict", "superseded", "Thursday")
	p.enter("[name=limit]", "5")
	p.enter("[name=budget]", "5")
	p.sees(".cut-line", "Over the budget of 5 tokens")
}
