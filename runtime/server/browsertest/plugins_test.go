package browsertest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestPluginsShowArrivalsDeadLettersAndAForm(t *testing.T) {
	d := newDaemon(t)
	d.story()
	vector := d.event("vec:node:service:ledger", event.VectorStored{Text: "the ledger"})
	vector.Metadata = fmt.Appendf(nil, `{"embedding":[1,0],"model":%q}`, strings.Repeat("m", 2000))
	d.write(vector)
	_, err := d.Sync(t.Context(), runtime.StatusRequest{})
	check(t, err)
	p := openTab(t, d.url+"#view=plugins")
	p.choose("tbody a", "vector")
	p.sees("tr[aria-current] .alarm", "1")
	p.sees(".letters", "prime.vector.stored", "model is 2000 bytes long")

	p.choose("tbody a", "graph")
	p.sees(".reads li", "payload.source string100%", "payload.weight number or null, optional0%")
	p.choose(".query .chips a", "neighbors")
	p.sees(".query form", "depth integer, optional")
	p.enter(".query [name=id]", "gateway")
	p.sees(".answer", "node:service:ledger")
	p.expectLog("400")
	p.enter(".query [name=depth]", "0")
	p.sees(".answer [role=alert]", "depth")
}
