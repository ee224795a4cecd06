package redact_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/internal/redact"
)

// draws is how often each line of a corpus is filled in.
const draws = 50

var (
	blank     = regexp.MustCompile(`\{([a-zA-Z])(\d+)\}`)
	secret    = regexp.MustCompile(`⟦(.*?)⟧`)
	alphabets = map[string]string{
		"b": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
		"w": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_",
		"B": "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/",
		"l": "abcdefghijklmnopqrstuvwxyz0123456789",
		"U": "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
		"h": "0123456789abcdef",
		"d": "0123456789",
	}
)

// corpus returns the lines of a file, each filled in many times: {b20} is 20 random letters and digits.
func corpus(t *testing.T, name string) (lines [][]string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(field string) string {
		alphabet := alphabets[field[1:2]]
		length, _ := strconv.Atoi(field[2 : len(field)-1])
		filled := make([]byte, length)
		for i := range filled {
			filled[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(filled)
	}
	for line := range strings.SplitSeq(string(data), "\n") {
		if line == "" || strings.HasPrefix(line, "# ") {
			continue
		}
		texts := make([]string, draws)
		for i := range texts {
			texts[i] = blank.ReplaceAllStringFunc(strings.ReplaceAll(line, "⏎", "\n"), fill)
		}
		lines = append(lines, texts)
	}
	return lines
}

// measure counts the texts that come out right. A random value now and then reads
// as words, so a line fails only if more than a few of its draws do.
func measure(t *testing.T, lines [][]string, mayMiss int) {
	t.Helper()
	right := 0
	for _, texts := range lines {
		var wrong []string
		for _, text := range texts {
			got := redact.Text(secret.ReplaceAllString(text, "$1"))
			if got != secret.ReplaceAllLiteralString(text, redact.Mark) {
				wrong = append(wrong, text+"\n\tbecame "+got)
			} else if again := redact.Text(got); again != got {
				t.Errorf("a second pass made %q of %q", again, got)
			}
		}
		right += len(texts) - len(wrong)
		if len(wrong) > mayMiss {
			t.Errorf("%d of %d, such as %s", len(wrong), len(texts), wrong[0])
		}
	}
	t.Logf("%d of %d texts, from %d lines", right, len(lines)*draws, len(lines))
}

func TestCorpusOfSecretsLosesThemAndNothingElse(t *testing.T) {
	measure(t, corpus(t, "secrets.txt"), 2)
}

func TestCorpusOfInnocentTextIsLeftWhole(t *testing.T) { measure(t, corpus(t, "innocent.txt"), 0) }

// Tests and their data are left out, since they hold made-up secrets.
func TestCorpusOfThisRepositoryIsLeftWhole(t *testing.T) {
	const mostChangedPerMillion = 500
	total, changed := 0, 0
	err := filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "testdata", "node_modules", "redact"}, entry.Name()):
			return fs.SkipDir
		case !slices.Contains([]string{".go", ".md", ".js", ".json", ".yml", ".yaml", ".sum", ".mod", ".py", ".sh", ".css", ".html"}, filepath.Ext(path)) ||
			entry.IsDir() || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		data, err := os.ReadFile(path)
		for line := range strings.Lines(string(data)) {
			total++
			if got := redact.Text(line); got != line {
				changed++
				t.Logf("%s: %.200q", path, got)
			}
		}
		return err
	})
	t.Logf("%d of %d lines changed", changed, total)
	if err != nil || total == 0 || changed*1_000_000 > total*mostChangedPerMillion {
		t.Errorf("too many lines changed, or none was read: %v", err)
	}
}

// A rule that read to the end from every start would take hours on these.
func TestRepeatedWordsAreReadOnce(t *testing.T) {
	for _, unit := range []string{"password is ", "密码", "key=", "login a/", "a@b.io:", "/hooks/", "?key=", "1234567:", "пароль", "ключ", "sk_a_", "pw=a;", "cookie: a=b; ", "key " + strings.Repeat("a", 600)} {
		text := strings.Repeat(unit, 100_000/len(unit))
		if got := redact.Text(text + "\n\nThe end."); !strings.HasSuffix(got, "The end.") {
			t.Errorf("%q lost what follows it", unit)
		}
	}
}

func TestAShortenedTextLosesThePartOfAKeyThatItEndsWith(t *testing.T) {
	for text, want := range map[string]string{
		"deploy with gh" + "p_q7Zx4K": "deploy with ", "the staging databa": "the staging databa", "see postgres://app:hunt": "see ", "": "",
	} {
		if got := redact.Shortened(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
