package recording

import (
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/event"
)

func TestATopicWithMoreThanStrayBadRecordsHasAFault(t *testing.T) {
	good := strings.Repeat("g", 500)
	// Each letter is a good record, a bad one or one that the mapping skips, and a space begins a partition.
	for records, want := range map[string]string{
		"g" + strings.Repeat("b", 999):    "999 of 1000 records",
		strings.Repeat("gggggggggb", 20):  "20 of 200 records",
		"gbgb" + strings.Repeat("-", 900): "2 of 4 records",
		good + "bb-b " + good:             "The last 3 records of partition 0",
		"ggb":                             "",
		good + "bbb" + good:               "",
		good + "bb b " + good:             "",
	} {
		var sampled []runtime.SampledRecord
		for partition, letters := range strings.Fields(records) {
			for _, letter := range letters {
				r := map[rune]runtime.SampledRecord{'g': {Event: new(event.Event)}, 'b': {Reason: "it is not JSON"}}[letter]
				r.Partition = partition
				sampled = append(sampled, r)
			}
		}
		if got := faultOf("orders", sampled); !strings.HasPrefix(got, want) || (got == "") != (want == "") {
			t.Errorf("%.20s: got %q, want %q", records, got, want)
		}
	}
}
