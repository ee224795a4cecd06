package contracts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/memrt/memrt/contracts/internal/jsontree"
	"github.com/memrt/memrt/internal/usertext"
	"github.com/memrt/memrt/runtime"
)

const goldenVersion = 1

type goldenFile struct {
	Version int            `json:"version"`
	Answers []goldenAnswer `json:"answers"`
}

type goldenAnswer struct {
	runtime.Question
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

func (s *suite) checkGolden(path string, update bool) error {
	switch {
	case path == "":
		s.report.skip(checkGolden, "no golden file was named")
	case update && s.report.has(Failed):
		s.report.skip(checkGolden, "the answers of a broken plugin are not saved")
	case update:
		s.report.skip(checkGolden, "the file was written")
		return s.writeGolden(path)
	case s.starved() || s.report.has(Failed, checkSeed):
		s.report.skip(checkGolden, "the answers are wrong for a known reason")
	default:
		return s.compareGolden(path)
	}
	return nil
}

func (s *suite) writeGolden(path string) error {
	// The flag is easily given the events file by mistake.
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if _, err := readGolden(path); err != nil {
			return err
		}
	}
	golden := goldenFile{Version: goldenVersion}
	for i, e := range s.examples {
		golden.Answers = append(golden.Answers, goldenAnswer{e.Question, s.base.Replies[i].Result, s.base.Replies[i].Error})
	}
	var text bytes.Buffer
	err := errors.Join(json.Indent(&text, jsontree.Encode(golden), "", "  "), os.MkdirAll(filepath.Dir(path), 0o777))
	if err == nil {
		err = os.WriteFile(path, append(text.Bytes(), '\n'), 0o666)
	}
	if err != nil {
		return fmt.Errorf("write the golden file: %w", err)
	}
	return nil
}

func readGolden(path string) (golden goldenFile, _ error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return golden, fmt.Errorf("there is no golden file %s: write it with --update", path)
	} else if err != nil {
		return golden, err
	}
	defer file.Close()
	if err := json.NewDecoder(usertext.NewReader(file)).Decode(&golden); err != nil {
		return golden, fmt.Errorf("%s is not a golden file: %w. Name another, or delete it and use --update", path, err)
	}
	if golden.Version != goldenVersion {
		return golden, fmt.Errorf("%s is not a golden file of format version %d. Name another, or delete it and use --update", path, goldenVersion)
	}
	return golden, nil
}

func (s *suite) compareGolden(path string) error {
	golden, err := readGolden(path)
	if err != nil {
		return err
	}
	const remedy = "If that is intended, run with --update."
	unasked := map[string]goldenAnswer{}
	for _, a := range golden.Answers {
		a.Arguments = jsontree.Encode(jsontree.Decode(a.Arguments))
		unasked[a.Query+string(a.Arguments)] = a
	}
	for i, e := range s.examples {
		f, key := Finding{Check: checkGolden, Query: e.Query}, e.Query+string(e.Arguments)
		if a, ok := unasked[key]; !ok {
			s.report.fail(f, "%s has no answer to the example %s. %s", path, e, remedy)
		} else if d, differs := firstDifference(runtime.Reply{Result: a.Result, Error: a.Error}, s.base.Replies[i]); differs {
			s.report.fail(f, "%s's answer to %s differs from %s: %s. %s", s.name, e, path, d, remedy)
		}
		delete(unasked, key)
	}
	for _, key := range slices.Sorted(maps.Keys(unasked)) {
		a := unasked[key]
		s.report.fail(Finding{Check: checkGolden, Query: a.Query}, "%s has an answer to %s, which is no longer an example. %s", path, example{Question: a.Question}, remedy)
	}
	return nil
}
