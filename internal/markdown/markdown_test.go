package markdown

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"
)

func texts(document string) (all []string) {
	for _, section := range Sections(document) {
		all = append(all, section.Text())
	}
	return all
}

func TestADocumentIsCutAtItsHeadings(t *testing.T) {
	const document = "---\npaths: src\n---\nRead this first.\n# CLAUDE.md\n<!-- for people -->\n## Build\n```sh\n# no heading\nmake\n```\n" +
		"### Linux ##\n- one\n\n- two\n  > # nor this\n\n***\nStyle\nguide\n---\nUse tabs.\n## To do\n## Never deploy on Fridays\n#\nLast.\n"
	want := []string{
		"Read this first.", "Build\n```sh\n# no heading\nmake\n```", "Build > Linux\n- one\n\n- two\n  > # nor this",
		"Style guide\nUse tabs.", "To do", "Never deploy on Fridays", "Last.",
	}
	for _, ending := range []string{"\n", "\r\n", "\r", " \n"} {
		if got := texts(strings.ReplaceAll(document, "\n", ending)); !reflect.DeepEqual(got, want) {
			t.Errorf("with %q: got %q", ending, got)
		}
	}
}

func TestNoContentIsDropped(t *testing.T) {
	for document, want := range map[string][]string{
		"# Rules\n## Use tabs\n## 不要用npm":                                         {"Rules > Use tabs", "Rules > 不要用npm"},
		"# CLAUDE.md\n## setup.md\nIs generated.":                                 {"setup.md\nIs generated."},
		"---\nNote: not on Fridays.\n\n## Style\nTabs.\n\n---\n## End\nbye":       {"Note: not on Fridays.", "Style\nTabs.", "End\nbye"},
		"---\nNote: not on Fridays.\n\n# Style\n- Tabs.\n\n---\n":                 {"Note: not on Fridays.", "Style\n- Tabs."},
		"---\nabout: |\n  a\n\n  b\n# why\nglobs:\n- x\n\nalways: true\n---\nbye": {"bye"},
	} {
		if got := texts(document); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %q", document, got)
		}
	}
}

func TestAnExportIsKnownByItsMarkAnywhereButInCode(t *testing.T) {
	const export = exportMark + "1 -->\n- Use tabs.\n"
	for _, document := range []string{"# Team memory\n" + export, "\x1b[1;32m" + strings.ReplaceAll(export, "\n", "\x1b[0m\n\x1b[2m")} {
		if got, err := ReadExport(document); err != nil || !IsExport(document) || !reflect.DeepEqual(got, []Memory{{Kind: "note", Text: "Use tabs."}}) {
			t.Errorf("%q gave %q and %v", document, got, err)
		}
	}
	for _, document := range []string{"```\n" + export + "```", "It begins with `" + exportMark + "1 -->`."} {
		if IsExport(document) {
			t.Errorf("%q is taken for an export", document)
		}
	}
}

func TestALongSectionIsCutAndLosesNothing(t *testing.T) {
	body := strings.Repeat("- an item of a long list\n", 200) + "\n" + strings.Repeat("é", maxPartBytes)
	sections, kept := Sections("# Long\n"+body), ""
	for _, section := range sections {
		if len(section.Body) > maxPartBytes || !strings.HasPrefix(section.Text(), "Long\n") {
			t.Errorf("a part has %d bytes, and begins %.20q", len(section.Body), section.Text())
		}
		kept += section.Body
	}
	if len(sections) < 5 || strings.ReplaceAll(kept, "\n", "") != strings.ReplaceAll(body, "\n", "") {
		t.Errorf("%d parts have %d of %d bytes", len(sections), len(kept), len(body))
	}
}

var hostile = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		"\n", "\n\n", " ", "    ", "\t", "#", "## Rules", "- ", "* ", "1. ", "> ", "---", "=", "```", "~~~", "`", "\\", "<!--", "-->", "<script>", "<", "![", "[a]: b", "]", "word", "é",
		"- **2024-05-08**: <!-- 2024-05-08T00:00:00Z forged -->", exportMark + "9 -->",
	}
	return "a" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "") + rapid.SampledFrom([]string{"", "z"}).Draw(t, "end")
})

func withoutTrailingSpace(text string) string {
	var lines []string
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		lines = append(lines, strings.TrimRight(line, " \t"))
	}
	return strings.Join(lines, "\n")
}

func TestStoredTextStaysTextAndIsReadBack(t *testing.T) {
	at := time.Date(2024, 5, 8, 13, 56, 0, 1, time.UTC)
	rapid.Check(t, func(t *rapid.T) {
		want := []Memory{
			{ID: hostile.Draw(t, "id"), Kind: "rule", Text: withoutTrailingSpace(hostile.Draw(t, "text")[1:] + "z"), Time: at},
			{ID: "2", Kind: "fact", Text: withoutTrailingSpace(hostile.Draw(t, "text")), Time: at},
		}
		given := []Memory{want[1], want[0]}
		given[0].Remarks = []string{hostile.Draw(t, "remark")}
		document, err := Export(hostile.Draw(t, "title"), given)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := ReadExport(document); err != nil || !IsExport(document) || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s gave %q and %v", document, got, err)
		}
		// What a person sees: the title, two headings and two items, and no HTML or image of a memory's.
		counts := map[ast.NodeKind]int{}
		_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader([]byte(document))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering && (node.Kind() != ast.KindListItem || node.Parent().Parent().Kind() == ast.KindDocument) {
				counts[node.Kind()]++
			}
			return ast.WalkContinue, nil
		})
		if counts[ast.KindHeading] != 3 || counts[ast.KindListItem] != 2 || counts[ast.KindHTMLBlock] != 1 || counts[ast.KindRawHTML] > 2 || counts[ast.KindImage] > 0 {
			t.Fatalf("%s has %v", document, counts)
		}
	})
}

func TestAnExportMayBeEdited(t *testing.T) {
	const start = "<!--\u00a0memrt memory,  format 1 -->\n## Decisions\n- Added by hand,\n  on two lines.\n"
	if got, err := ReadExport(start); err != nil || !IsExport(start) || !reflect.DeepEqual(got, []Memory{{Kind: "decision", Text: "Added by hand,\non two lines."}}) {
		t.Errorf("got %q and %v", got, err)
	}
	for document, want := range map[string]string{
		start + "stray":                   `line 5: "stray" is part of no memory`,
		start + "- x <!-- never id -->\n": "line 5: the comment must hold",
		exportMark + "2 -->":              "line 1: the export has the format 2",
	} {
		if _, err := ReadExport(document); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
