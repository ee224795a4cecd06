package segment

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/event"
	"github.com/memrt/memrt/runtime/internal/log"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

// embedding is made as the runtime makes one.
func embedding(t testing.TB, source, dimensions int) event.Event {
	rng, vector := rand.New(rand.NewPCG(1, uint64(source))), make([]float32, dimensions)
	for i := range vector {
		vector[i] = float32(rng.NormFloat64())
	}
	payload := event.EmbeddingDerived{
		SourceID: fmt.Sprint("message-", source), SourceOffset: uint64(source), Model: "sentence-transformers/all-MiniLM-L6-v2", Chunks: 1,
	}
	check(t, payload.SetVector(vector))
	sum := sha256.Sum256([]byte(payload.SourceID))
	e, err := event.New(fmt.Sprintf("memrt:embedding:%x", sum[:16]), payload)
	check(t, err)
	e.ID = e.EntityID
	return e
}

func wantRoundTrip(t *testing.T, text []byte) {
	t.Helper()
	const before = "before"
	packed := appendPackedName(appendPacked([]byte(before), text), string(text))
	d := decoder{data: packed[len(before):]}
	if field, name := d.packed(), d.packedName("likely", "id"); !bytes.Equal(field, text) || name != string(text) || d.failed || d.more() {
		t.Fatalf("%q came back as %q and %q", text, field, name)
	}
	if string(packed[:len(before)]) != before || len(packed) > len(before)+2*len(appendPlain(nil, text, true)) {
		t.Fatalf("%q is packed as %q", text, packed)
	}
}

func TestAnyTextComesBackFromPacking(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text []byte
		for range rng.IntN(6) {
			raw := make([]byte, rng.IntN(1+rng.IntN(200)))
			for i := range raw {
				raw[i] = byte(rng.Uint32())
			}
			parts := []string{
				string(raw), hex.EncodeToString(raw), strings.ToUpper(hex.EncodeToString(raw)), base64.StdEncoding.EncodeToString(raw),
				base64.RawURLEncoding.EncodeToString(raw), phrases[rng.IntN(len(phrases))], `"`, "\n",
			}
			part := parts[rng.IntN(len(parts))]
			text = append(text, part[:max(0, len(part)-rng.IntN(2))]...)
		}
		wantRoundTrip(t, text)
	}
}

// FuzzPack takes bytes both as a text to pack and as a field to unpack.
func FuzzPack(f *testing.F) {
	payload := embedding(f, 1, 48).Payload
	f.Add([]byte(payload))
	f.Add(appendPacked(nil, payload))
	f.Fuzz(func(t *testing.T, data []byte) {
		wantRoundTrip(t, data)
		wantRoundTrip(t, (&decoder{data: data}).packed())
	})
}

func TestMalformedFieldsFail(t *testing.T) {
	for name, field := range map[string][]byte{
		"no last piece":     appendPlain(nil, []byte("a"), false),
		"an unknown phrase": appendPiece(nil, phrasePiece, len(phrases), true),
		"a short run":       append(appendPiece(nil, hexPiece, 2, true), 1),
		"a broken group":    append(appendPiece(nil, base64Piece, 2, true), 1, 2),
		"too large":         appendPlain(bytes.Repeat(appendPiece(nil, phrasePiece, 5, false), maxFrameBytes/40), nil, true),
	} {
		asField, asName := decoder{data: field}, decoder{data: field}
		asField.packed()
		asName.packedName("", "")
		if !asField.failed || !asName.failed {
			t.Errorf("a field with %s was accepted", name)
		}
	}
}

func TestAVectorCostsLittleMoreThanItsBits(t *testing.T) {
	const count, vectorBytes = 100, 384 * 10 / 8
	var events []event.Event
	for i := range count {
		events = append(events, embedding(t, 100_000+i, 384))
	}
	l := openTest(t, Options{FS: vfs.NewMem()})
	_, err := l.Append(t.Context(), testTenant, slices.Clone(events))
	check(t, err)
	if each := l.lastSegment().sizeBytes / count; each > vectorBytes+80 {
		t.Errorf("a vector of %d bytes takes %d", vectorBytes, each)
	}
	got, err := readAll(t, l, testTenant, log.Filter{})
	if err != nil || !slices.EqualFunc(got, events, func(a, b event.Event) bool {
		return a.ID == b.ID && a.Type == b.Type && a.EntityID == b.EntityID && bytes.Equal(a.Payload, b.Payload)
	}) {
		t.Errorf("the events came back otherwise, with the error %v", err)
	}
}

// Base64 lets a writer choose the bytes in the file.
func TestSalvageTakesNoPayloadForARecord(t *testing.T) {
	forged := note("forged")
	forged.Offset = 50
	var hidden []byte
	for version := range uint32(formatVersion) {
		hidden = (&segment{version: version + 1}).appendRecord(hidden, &forged)
	}
	carrier := note("carrier")
	carrier.Payload = fmt.Appendf(nil, `{"x":%q}`, base64.StdEncoding.EncodeToString(append(hidden, 0, 0, 0)))
	dir := t.TempDir()
	l, err := Open(dir, Options{})
	check(t, err)
	_, err = l.Append(t.Context(), testTenant, []event.Event{note("a"), carrier, note("b")})
	check(t, err, l.Close())
	path := l.lastSegment().path()
	at := bytes.Index(readFile(t, vfs.OS(), path), hidden)
	if at < 0 {
		t.Fatal("the payload was not packed")
	}
	flip(t, vfs.OS(), path, int64(at-4))
	flip(t, vfs.OS(), path, magicBytes) // Nor may the segment pass for one of another version.
	if got := salvagedIDs(t, path); got != "a b" {
		t.Errorf("got %q", got)
	}
}

func salvagedIDs(t *testing.T, path string) string {
	t.Helper()
	events, err := SalvageFile(path, readFile(t, vfs.OS(), path))
	check(t, err)
	var ids []string
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return strings.Join(ids, " ")
}

func TestSalvageFileReadsAFileThatIsNotListed(t *testing.T) {
	l, err := Open(t.TempDir(), Options{})
	check(t, err)
	_, err = l.Append(t.Context(), testTenant, []event.Event{note("a"), embedding(t, 1, 384)})
	check(t, err)
	want, err := readAll(t, l, testTenant, log.Filter{})
	path := l.lastSegment().path()
	check(t, err, l.Close())
	if got, err := SalvageFile("/elsewhere"+path+vfs.TempSuffix, readFile(t, vfs.OS(), path)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
