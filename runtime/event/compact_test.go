package event

import (
	"bytes"
	"strings"
	"testing"
)

var plainObjects = []string{
	`{"speaker":"Zoë","text":"a line\n\"quoted\" \\ \u003c long enough for several words"}`,
	`{"a":[0,-1.5e+3,2E7,true,false,null,[],{}],"b":{"a":""},"c":10}`,
}

func wantAsFormatted(t *testing.T, data []byte) {
	t.Helper()
	if !plainlyCompact(data) {
		return
	}
	if formatted, refusal := formatValue("payload", data); refusal != nil || !bytes.Equal(formatted, data) {
		t.Fatalf("%q passes as it stands, but formatting gives %q, %v", data, formatted, refusal)
	}
}

func TestNoChangeOfOneBytePassesUnlessFormattingAgrees(t *testing.T) {
	for _, object := range plainObjects {
		if !plainlyCompact([]byte(object)) {
			t.Errorf("%s is not seen to be compact", object)
		}
		for at := range len(object) {
			wantAsFormatted(t, []byte(object[:at]))
			wantAsFormatted(t, []byte(object[:at]+object[at+1:]))
			for c := range 256 {
				changed := []byte(object)
				changed[at] = byte(c)
				wantAsFormatted(t, changed)
			}
		}
	}
}

func FuzzPlainlyCompact(f *testing.F) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, seed := range append(plainObjects, `{"a":1,"\u0061":2}`, `"\ud83d"`, `"\ud83d\ude00"`, nested(MaxDepth), nested(MaxDepth+1)) {
		f.Add([]byte(seed))
	}
	f.Fuzz(wantAsFormatted)
}
