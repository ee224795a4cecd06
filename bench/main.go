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
	// sizes are those of the corpora, rising.
	sizes []int
	seed  uint64
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := try(func() {
		if len(os.Args) == 3 && children[os.Args[1]] != nil {
			runChild(ctx, os.Args[1], os.Args[2])
		} else {
			parseFlags().bench(ctx)
		}
	})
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
func (s settings) bench(ctx context.Context) {
	if s.profile != "" {
		file := must(os.Create(s.profile))
		defer file.Close()
		check(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	var err error
	for i, size := range s.sizes {
		chosen := slices.DeleteFunc(slices.Clone(benchmarks), func(b benchmark) bool {
			return b.on&place(i, len(s.sizes)) == 0 || !slices.Contains(strings.Split(s.rows, ","), b.name)
		})
		if len(chosen) > 0 && ctx.Err() == nil {
			err = errors.Join(err, try(func() { newRun(ctx, s, size).table(chosen) }))
		}
	}
	check(errors.Join(err, ctx.Err()))
}

// table prints every row that it could measure, and then fails if others did.
func (r *run) table(chosen []benchmark) {
	defer finally(removing(r.dir))
	var failures error
	for _, b := range chosen {
		if r.ctx.Err() != nil {
			break
		}
		log.Printf("%s, on %d events...", b.name, len(r.corpus.Events))
		start := time.Now()
		if err := try(func() { b.run(r) }); err != nil {
			log.Print("  failed: ", err)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", b.name, err))
		}
		log.Print("  took ", time.Since(start).Round(time.Second))
	}
	fmt.Printf("%s\n%s. %s.\n\n", measure.Table(r.measured), hardware(), r.describe(r.corpus))
	check(failures)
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
