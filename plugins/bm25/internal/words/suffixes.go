package words

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// The rules of the stemmer's steps. In "after[suffix]with", the suffix must follow
// one of the letters before the bracket, if there are any, and gives way to those
// behind it. A "!" in front keeps the rule to the second region.
var (
	irregularStems = newRules(`[skis]ski [skies]sky [dying]die [lying]lie [tying]tie [idly]idl [gently]gentl [ugly]ugli
		[early]earli [only]onli [singly]singl [sky]sky [news]news [howe]howe [atlas]atlas [cosmos]cosmos [bias]bias [andes]andes`)
	uninflected = newRules(`[inning] [outing] [canning] [herring] [earring] [proceed] [exceed] [succeed]`)

	plurals     = newRules(`[sses]ss [ied]i [ies]i [us]us [ss]ss [s]`)
	inflections = newRules(`[eed]ee [eedly]ee [ed] [edly] [ing] [ingly]`)
	bareEndings = newRules(`[at]ate [bl]ble [iz]ize [bb]b [dd]d [ff]f [gg]g [mm]m [nn]n [pp]p [rr]r [tt]t`)
	derivations = [...]*rules{
		newRules(`[tional]tion [enci]ence [anci]ance [abli]able [entli]ent [izer]ize [ization]ize [ational]ate [ation]ate
			[ator]ate [alism]al [aliti]al [alli]al [fulness]ful [ousli]ous [ousness]ous [iveness]ive [iviti]ive [biliti]ble
			[bli]ble l[ogi]og [fulli]ful [lessli]less cdeghkmnrt[li]`),
		newRules(`[tional]tion [ational]ate [alize]al [icate]ic [iciti]ic [ical]ic [ful] [ness] ![ative]`),
		newRules(`![al] ![ance] ![ence] ![er] ![ic] ![able] ![ible] ![ant] ![ement] ![ment] ![ent] ![ism] ![ate] ![iti]
			![ous] ![ive] ![ize] !st[ion]`),
	}
)

type rule struct {
	// suffix is as the high size bytes of a tail hold it.
	suffix      uint64
	size        int
	with, after string
	inR2        bool
}

// rules holds a step's rules by their last letter, the longest first.
type rules [32][]rule

func newRules(table string) *rules {
	byLetter := new(rules)
	for text := range strings.FieldsSeq(table) {
		var r rule
		text, r.inR2 = strings.CutPrefix(text, "!")
		r.after, text, _ = strings.Cut(text, "[")
		text, r.with, _ = strings.Cut(text, "]")
		for _, c := range []byte(text) {
			r.suffix, r.size = r.suffix>>8|uint64(c)<<56, r.size+1
		}
		list := &byLetter[r.suffix>>56%32]
		*list = append(*list, r)
		slices.SortStableFunc(*list, func(a, b rule) int { return cmp.Compare(b.size, a.size) })
	}
	return byLetter
}

// tail returns the word's last eight letters, the last in the highest byte.
func (s *stemmer) tail() uint64 { return binary.LittleEndian.Uint64(s.buffer[s.size:]) }

// find returns the rule with the longest suffix that fits, or nil.
func (t *rules) find(tail uint64) *rule {
	list := t[tail>>56%32]
	for i := range list {
		if r := &list[i]; (tail^r.suffix)>>(uint(64-8*r.size)%64) == 0 {
			return r
		}
	}
	return nil
}
