package main

import (
	"github.com/memrt/memrt/plugins/bm25/internal/postings"
	"github.com/memrt/memrt/plugins/bm25/internal/words"
	"github.com/memrt/memrt/sdk"
)

// index has one document for each event with text.
type index struct {
	postings postings.Index
	variants words.Variants

	// open is the part that takes the next text. It has a lexicon of its own, and is in postings unless it is empty.
	open    *postings.Builder
	lexicon *words.Lexicon
	reader  *words.Reader
	// folded has the sealed parts of the events since the last load.
	folded []sealedPart

	scratch
}

func newIndex() *index {
	x := new(index)
	x.startPart()
	return x
}

func (x *index) startPart() {
	x.lexicon = words.NewLexicon(&x.variants)
	x.open = postings.NewBuilder(x.lexicon.Terms())
	x.reader = words.NewReader(x.lexicon, x.open.Add)
}

type document struct {
	Text string `memrt:"text"`
}

func (x *index) add(e sdk.Event, d document) error {
	if !x.open.HasRoom(e.Offset) {
		x.sealPart()
	}
	if x.open.Len() == 0 {
		x.postings.Append(&x.open.Part)
	}
	x.variants.Offset = e.Offset
	x.open.Close(e.Offset, x.reader.Read(d.Text))
	return nil
}
