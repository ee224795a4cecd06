package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
)

const float32Bytes = 4

func benchDisk(r *run) {
	var sqlite struct {
		Name       string
		Bytes      float64
		EventBytes float64 `json:"event_bytes"`
	}
	cmd := r.peerCommand("sqlite_disk.py", "--file", r.path("disk.db"))
	cmd.Stdin = bytes.NewReader(fmt.Appendf(nil, "%s\n%s\n", must(json.Marshal(sqliteRows(r.corpus.Events))), must(json.Marshal(r.corpus.Texts))))
	check(json.Unmarshal(output(cmd), &sqlite))
	check(os.Remove(r.path("disk.db")))
	peerParts := fmt.Sprintf("events %s, FTS5 %s", mebibytes(sqlite.EventBytes), mebibytes(sqlite.Bytes-sqlite.EventBytes))

	size, parts := r.storeSize(r.options("disk"))
	r.report(measure.Row{
		Work: "The data directory", Figure: size, Unit: mebibytes, Peer: sqlite.Name, PeerFigure: sqlite.Bytes, Target: measure.AtMost(1.25),
		Check: parts + "; the peer has " + peerParts,
	})
	vectorBytes := float64(len(r.corpus.Events) * corpus.Dimensions * float32Bytes)
	size, parts = r.storeSize(r.dataDir("disk").withVectors())
	r.report(measure.Row{
		Work: "The data directory, with vectors", Figure: size, Unit: mebibytes,
		Peer: "That, and a float32 vector for each event", PeerFigure: sqlite.Bytes + vectorBytes, Target: measure.AtMost(1),
		Check: fmt.Sprintf("%s; the peer has %s, vectors %s", parts, peerParts, mebibytes(vectorBytes)),
	})
}

// storeSize puts the corpus in a new store, and measures that once it has caught up and closed.
func (r *run) storeSize(options runtime.Options) (total float64, parts string) {
	defer finally(removing(options.Dir))
	withStore(r.ctx, options, func(s store) {
		s.appendAll(r.corpus.Events)
		s.catchUp()
	})
	var described []string
	for _, entry := range must(os.ReadDir(options.Dir)) {
		size := diskBytes(filepath.Join(options.Dir, entry.Name()))
		total += size
		if size >= 1<<16 {
			described = append(described, entry.Name()+" "+mebibytes(size))
		}
	}
	return total, strings.Join(described, ", ")
}

// diskBytes is the size of all the files under a path.
func diskBytes(path string) (size float64) {
	check(filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			size += float64(must(entry.Info()).Size())
		}
		return err
	}))
	return size
}

func mebibytes(size float64) string { return fmt.Sprintf("%.1f MiB", size/(1<<20)) }
