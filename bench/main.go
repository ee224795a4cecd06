// Command bench runs memrt beside its peers, and prints a Markdown table. Run it
// with `make bench`; docs/internals/benchmarks.md gives the method.
//
// It is a module of its own, which keeps the peers out of memrt's. It imports
// only memrt's public packages.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
)

const leastEvents = 100

type settings struct {
	rows, file, scratch, python, profile string
	// sizes are those of the corpora, rising, and events is that of the current one.
	sizes  []int
	events int
	seed   uint64
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if len(os.Args) == 3 && children[os.Args[1]] != nil {
		err = children[os.Args[1]](ctx, os.Args[2])
	} else {
		err = parseFlags().bench(ctx)
	}
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func parseFlags() (s settings) {
	var names []string
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	flag.StringVar(&s.rows, "rows", strings.Join(names, ","), "the `benchmarks` to run")
	sizes := flag.String("events", "100000,1000000", "the `sizes` of the corpora to generate")
	flag.StringVar(&s.file, "file", "", "take the events from this `file` instead")
	flag.Uint64Var(&s.seed, "seed", 1, "the seed of the events, questions and vectors")
	flag.StringVar(&s.scratch, "scratch", ".cache", "a `directory` on the disk to measure")
	flag.StringVar(&s.python, "python", ".cache/bench-venv/bin/python", "a Python `program` that has bench/requirements.txt")
	flag.StringVar(&s.profile, "cpuprofile", "", "write a CPU profile of this process to a `file`")
	flag.Parse()
	for _, name := range append(strings.Split(s.rows, ","), flag.Args()...) {
		if !slices.Contains(names, name) || flag.NArg() > 0 {
			log.Fatalf("bench: choose benchmarks with -rows, from %s", strings.Join(names, ","))
		}
	}
	for size := range strings.SplitSeq(*sizes, ",") {
		events, err := strconv.Atoi(size)
		if err != nil {
			log.Fatalf("bench: -events takes whole numbers with commas between, and %q is not one", size)
		}
		s.sizes = append(s.sizes, events)
	}
	slices.Sort(s.sizes)
	if s.file != "" {
		s.sizes = s.sizes[:1]
	}
	return s
}

// bench prints a table for each corpus.
func (s settings) bench(ctx context.Context) (err error) {
	if s.profile != "" {
		file, err := os.Create(s.profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	for i, size := range s.sizes {
		chosen := slices.DeleteFunc(slices.Clone(benchmarks), func(b benchmark) bool {
			return b.on&place(i, len(s.sizes)) == 0 || !slices.Contains(strings.Split(s.rows, ","), b.name)
		})
		if s.events = size; len(chosen) > 0 && ctx.Err() == nil {
			err = errors.Join(err, s.table(ctx, chosen))
		}
	}
	return errors.Join(err, ctx.Err())
}

// table prints every row that it could measure, and returns why the others failed.
func (s settings) table(ctx context.Context, chosen []benchmark) (err error) {
	r, err := newRun(s)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.dir)) }()
	var table []measure.Row
	for _, b := range chosen {
		if ctx.Err() != nil {
			break
		}
		log.Printf("%s, on %d events...", b.name, len(r.corpus.Events))
		start := time.Now()
		rows, failure := b.run(ctx, r)
		if failure != nil {
			log.Print("  failed: ", failure)
			err = errors.Join(err, fmt.Errorf("%s: %w", b.name, failure))
		}
		for _, row := range rows {
			log.Print("  ", row)
		}
		log.Print("  took ", time.Since(start).Round(time.Second))
		table = append(table, rows...)
	}
	fmt.Printf("%s\n%s. %s.\n\n", measure.Table(table), hardware(), s.describe(r.corpus))
	return err
}

func (s settings) load() (c *corpus.Corpus, err error) {
	if s.file != "" {
		c, err = corpus.Load(s.file)
	} else {
		c, err = corpus.Generate(s.events, s.seed)
	}
	if err == nil && len(c.Events) < leastEvents {
		err = fmt.Errorf("%d events are too few to time: give at least %d", len(c.Events), leastEvents)
	}
	return c, err
}

func (s settings) describe(c *corpus.Corpus) string {
	source, bytes := "generated", 0
	if s.file != "" {
		source = "given"
	}
	for i := range c.Events {
		bytes += c.Events[i].Size()
	}
	return fmt.Sprintf("%d %s events of %d bytes on average, seed %d", len(c.Events), source, bytes/len(c.Events), s.seed)
}
