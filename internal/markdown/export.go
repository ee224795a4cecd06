package markdown

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/memrt/memrt/internal/instant"
)

// An export is a list under each heading. An item's first line is memrt's: the day, remarks,
// and a comment with the exact time and the id. The memory's text follows, indented and escaped,
// so that no line of it can be a heading or another item.
const (
	exportMark   = "<!-- memrt memory, format "
	exportFormat = "1"
	indent       = "  "
	// mixedMark follows the mark if memories name their projects.
	mixedMark = "<!-- of several projects -->"
)

// Memory is one item of an export. One that a person added to the file has only a kind and a text.
type Memory struct {
	ID, Kind, Text string
	Time           time.Time
	// Project and Remarks are for the reader, and are not read back. An export of one project names none.
	Project string
	Remarks []string
}

type group struct{ kind, heading string }

var groups = []group{
	{"rule", "Rules"}, {"preference", "Preferences"}, {"decision", "Decisions"}, {"record", "Approved records"},
	{"note", "Notes"}, {"fact", "Facts"}, {"session", "Session outcomes"},
}

// Export returns memories as a document, by kind and then the newest first.
func Export(title string, memories []Memory) (string, error) {
	var out strings.Builder
	fmt.Fprintf(&out, "%s%s -->\n", exportMark, exportFormat)
	if slices.ContainsFunc(memories, func(m Memory) bool { return m.Project != "" }) {
		out.WriteString(mixedMark + "\n")
	}
	fmt.Fprintf(&out, "\n# %s\n", escape(oneLine(title)))
	byKind := map[string][]Memory{}
	for _, m := range memories {
		if !slices.ContainsFunc(groups, func(g group) bool { return g.kind == m.Kind }) {
			return "", fmt.Errorf("the memory %.80q is of the kind %.40q, which this memrt does not know: upgrade memrt", m.ID, m.Kind)
		}
		byKind[m.Kind] = append(byKind[m.Kind], m)
	}
	for _, g := range groups {
		if len(byKind[g.kind]) > 0 {
			fmt.Fprintf(&out, "\n## %s\n", g.heading)
		}
		slices.SortStableFunc(byKind[g.kind], func(a, b Memory) int { return b.Time.Compare(a.Time) })
		for _, m := range byKind[g.kind] {
			label := m.Time.Format("**2006-01-02**")
			for _, remark := range m.Remarks {
				label += ", " + escape(oneLine(remark))
			}
			if m.Project != "" {
				label += ", in " + escape(oneLine(m.Project))
			}
			fmt.Fprintf(&out, "\n- %s: <!-- %s %s -->\n", label, m.Time.UTC().Format(time.RFC3339Nano), url.PathEscape(m.ID))
			for line := range strings.SplitSeq(strings.TrimSpace(unixLines(m.Text)), "\n") {
				out.WriteString(strings.TrimRight(indent+escape(line), " \t") + "\n")
			}
		}
	}
	return out.String(), nil
}

var (
	// inline finds a backslash that would escape, and the start of a tag or a comment.
	inline = pattern(`\\[[:punct:]]|<[[:alpha:]/!?]`)
	// structure finds, in its group, what would make a line a heading, an underline, the like of an item's
	// first, or an empty item, after which some parsers leave the list.
	structure = pattern(`^[-+*>\d.) \t]*(#)|^[> \t]*([-=])[-= \t]*$|^[> \t]*[-+*] +(\*)\*\d{4}-|^[-+*>\d.) \t]*([-+*.)])[ \t]*$`)
	escaped   = pattern(`\\([[:punct:]])`)
	mark      = pattern("(?:^|[^\\\\`])" + exportMark + `(\S+) -->`)
	colour    = pattern(`\x1b\[[\d;:?]*[@-~]`)
	firstLine = pattern(`^- .*<!-- (\S+) (\S+) -->\s*$`)
)

// escape keeps a line from reaching outside its item: as structure, as HTML, as an image or as a link's definition.
func escape(line string) string {
	var out strings.Builder
	marked := -1
	if found := structure().FindStringSubmatchIndex(line); found != nil {
		marked = max(found[2], found[4], found[6], found[8])
	}
	for i, r := range line {
		pair := line[i:min(i+2, len(line))]
		before := line[max(i-1, 0) : i+1]
		switch {
		case i == marked, (r == '\\' || r == '<') && inline().MatchString(pair), before == "![" || before == "]:":
			out.WriteByte('\\')
		case unicode.IsControl(r) && r != '\t':
			r = unicode.ReplacementChar
		}
		out.WriteRune(r)
	}
	return out.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// plainLines drops the colours of an export that has passed through a terminal.
func plainLines(document string) []string {
	return strings.Split(unixLines(colour().ReplaceAllString(document, "")), "\n")
}

// IsExport reports whether a document has the mark of [Export] anywhere but in code.
func IsExport(document string) bool {
	fenced := false
	for _, line := range plainLines(document) {
		line = oneLine(line)
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			fenced = !fenced
		} else if !fenced && strings.Contains(line, exportMark) && mark().MatchString(line) {
			return true
		}
	}
	return false
}

// MixesProjects reports whether an export has the memories of whatever projects its store had.
func MixesProjects(export string) bool { return slices.Contains(plainLines(export), mixedMark) }

// SameText reports whether two texts differ only in what an export, or an editor's wrapping, changes.
func SameText(a, b string) bool {
	visible := func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsControl(r) || r == unicode.ReplacementChar {
			return -1
		}
		return r
	}
	return strings.Map(visible, a) == strings.Map(visible, b)
}

// ReadExport returns the memories of a document that [Export] wrote, and that a person may have edited.
func ReadExport(document string) (memories []Memory, _ error) {
	kind, inItem := "note", false
	for i, line := range plainLines(document) {
		format := mark().FindStringSubmatch(oneLine(line))
		switch first := firstLine().FindStringSubmatch(line); {
		case inItem && (line == "" || line[0] == ' ' || line[0] == '\t'):
			memories[len(memories)-1].Text += "\n" + strings.TrimPrefix(line, indent)
		case format != nil && format[1] != exportFormat:
			return nil, fmt.Errorf("line %d: the export has the format %.20s, and this memrt reads %s: upgrade memrt", i+1, format[1], exportFormat)
		case format != nil || line == mixedMark || strings.TrimSpace(line) == "":
		case line[0] == '#':
			kind, inItem = kindUnder(line), false
		case first != nil:
			at, timeErr := instant.Parse(first[1])
			id, idErr := url.PathUnescape(first[2])
			if timeErr != nil || idErr != nil {
				return nil, fmt.Errorf("line %d: the comment must hold the memory's time and id, as memrt wrote them", i+1)
			}
			memories, inItem = append(memories, Memory{ID: id, Kind: kind, Time: at}), true
		case strings.HasPrefix(line, "- "):
			memories, inItem = append(memories, Memory{Kind: kind, Text: line[len(indent):]}), true
		default:
			return nil, fmt.Errorf(`line %d: %.40q is part of no memory: begin a memory with "- ", and indent its further lines`, i+1, line)
		}
	}
	for i := range memories {
		memories[i].Text = strings.TrimSpace(escaped().ReplaceAllString(memories[i].Text, "$1"))
	}
	return memories, nil
}

func kindUnder(heading string) string {
	for _, g := range groups {
		if strings.EqualFold(strings.Trim(heading, "# \t"), g.heading) {
			return g.kind
		}
	}
	return "note"
}
