package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	goruntime "runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/memrt/memrt/bench/internal/corpus"
	"github.com/memrt/memrt/bench/internal/measure"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/client"
	"github.com/memrt/memrt/runtime/server"
)

const (
	serveChild = "serve-with-vectors"
	// A user's messages come in several sessions, far apart in the log.
	userSessions, sessionMessages = 5, 10
	userMessages                  = userSessions * sessionMessages
	userWriters                   = 8
	userSearches, userRounds      = 2000, 20
	deletedUsers                  = 5
	usersBytes                    = 1 << 30
)

// audience is an application's users, with what each says and asks.
type audience struct {
	texts     [][]string
	questions []string
}

func userName(n int) string { return fmt.Sprint("user-", n, "@example.com") }

func newAudience(count int, seed uint64) (a audience) {
	turns := must(corpus.Generate(count*userMessages, seed))
	for n := range count {
		own := corpus.Corpus{Texts: measure.Share(turns.Texts, n, count)}
		a.texts, a.questions = append(a.texts, own.Texts), append(a.questions, own.Questions(1, seed+uint64(n))[0].Text)
	}
	return a
}

func benchUsers(r *run) {
	count := min(len(r.corpus.Events)/corpusPerTenant, maxTenants)
	all, dir := newAudience(count, r.seed), r.dataDir("users")
	defer finally(removing(dir.Dir))
	withStore(r.ctx, dir.options(), store.awaitCompiled)

	var seconds []measure.Samples
	var deleting, searching measure.Samples
	var peak resident
	r.withDaemon(dir, func(many usersDaemon) {
		watch := watchResident(many.pid)
		many.addAll(all.texts)
		for n := range count {
			many.search(n, all.questions[n], new(measure.Samples))
		}
		awaitIdle(r.ctx, many.pid)
		seconds = r.searchBesideOneUser(many, all)
		many.deleteWhileSearching(all, &deleting, &searching)
		var unmeasured error
		peak, _, unmeasured = watch()
		check(unmeasured)
	})

	work := fmt.Sprintf("%d users of %d messages", count, userMessages)
	r.report(measure.Row{
		Work: work + ", a search", Figure: seconds[0].Median(), Unit: measure.Seconds,
		Peer: "A daemon with one user", PeerFigure: seconds[1].Median(), Target: measure.AtMost(2),
		Check: fmt.Sprintf("every hit is the user's own; the 99th percentile is %s", measure.Seconds(seconds[0].Quantile(0.99))),
	}, measure.Row{
		Work: work + ", the daemon at its peak", Figure: peak.total(), Unit: measure.Bytes, Target: measure.Within(usersBytes), Check: peak.String(),
	}, measure.Row{
		Work: work + ", deleting one", Figure: deleting.Median(), Unit: measure.Seconds,
		Peer: "Rebuilding every plugin", PeerFigure: r.rebuildUsers(dir, count), Target: measure.AtMost(0.05),
		Check: fmt.Sprintf("the others made %d searches meanwhile, and the slowest took %s", len(searching), measure.Seconds(searching.Quantile(1))),
	})
}

// searchBesideOneUser times searches for users at random, and the same in a daemon that has only one.
func (r *run) searchBesideOneUser(many usersDaemon, all audience) (seconds []measure.Samples) {
	random := rand.New(rand.NewPCG(r.seed, 1))
	own := (&corpus.Corpus{Texts: all.texts[0]}).Questions(userSearches, r.seed)
	r.withDaemon(r.dataDir("one-user"), func(one usersDaemon) {
		one.addAll(all.texts[:1])
		one.search(0, all.questions[0], new(measure.Samples))
		seconds = measure.Interleave(userRounds, func(_ int, seconds *measure.Samples) {
			for range userSearches / userRounds {
				n := random.IntN(len(all.texts))
				for _, text := range many.search(n, all.questions[n], seconds) {
					require(slices.Contains(all.texts[n], text), "%s was told %q, which is another's", userName(n), text)
				}
			}
		}, func(round int, seconds *measure.Samples) {
			for _, question := range measure.Share(own, round, userRounds) {
				one.search(0, question.Text, seconds)
			}
		})
	})
	return seconds
}

// rebuildUsers returns the seconds that it takes, on every core, to fold all the users' logs into every plugin.
func (r *run) rebuildUsers(dir dataDir, count int) float64 {
	options := dir.options()
	options.Lazy = true
	dropCheckpoints(options)
	var seconds measure.Samples
	withStore(r.ctx, options, func(s store) {
		s.awaitCompiled()
		seconds.Time(func() {
			inParallel(goruntime.GOMAXPROCS(0), count, func(n int) {
				for _, plugin := range runtime.Builtins() {
					must(s.DeadLetters(runtime.WithUser(s.ctx, userName(n)), runtime.ProjectionRequest{Plugin: plugin})) // It catches up first.
				}
			})
		})
	})
	return seconds[0]
}

// inParallel does some work for each number below count.
func inParallel(workers, count int, work func(n int)) {
	var group errgroup.Group
	group.SetLimit(workers)
	for n := range count {
		group.Go(func() error { return <-meanwhile(func() { work(n) }) })
	}
	check(group.Wait())
}

// usersDaemon is a daemon on loopback, and the context of the run that calls it.
type usersDaemon struct {
	*client.Client
	ctx context.Context
	pid int
}

// withDaemon serves a store from a new process. The real binary cannot be given the stand-in for a model.
func (r *run) withDaemon(dir dataDir, use func(usersDaemon)) {
	cmd := exec.CommandContext(r.ctx, must(os.Executable()), serveChild, string(must(json.Marshal(childRequest{Store: dir}))))
	cmd.Stderr = os.Stderr
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	defer finally(func() error { return errors.Join(stdin.Close(), cmd.Wait()) })
	var address string
	check(json.NewDecoder(stdout).Decode(&address))
	daemon := usersDaemon{must(client.New(address, "")), r.ctx, cmd.Process.Pid}
	defer finally(daemon.Close)
	use(daemon)
}

// serveWithVectors prints its address, and serves until its input ends.
func serveWithVectors(ctx context.Context, request childRequest) any {
	s := open(ctx, request.Store.withVectors())
	defer finally(s.Close)
	served := must(server.Start(s.Store, server.Config{Listen: "127.0.0.1:0", Dir: request.Store.Dir}))
	check(json.NewEncoder(os.Stdout).Encode(served.Address()))
	must(io.Copy(io.Discard, os.Stdin))
	check(served.Shutdown(ctx))
	return nil
}

// addAll adds each user's first session, then each one's second, and so on, and waits for their vectors.
func (d usersDaemon) addAll(texts [][]string) {
	for session := range userSessions {
		inParallel(userWriters, len(texts), func(n int) {
			var messages []map[string]string
			for i, text := range measure.Share(texts[n], session, userSessions) {
				messages = append(messages, map[string]string{"role": []string{"user", "assistant"}[i%2], "content": text})
			}
			added := must(d.AddMemories(d.ctx, runtime.AddMemoriesRequest{UserID: userName(n), SessionID: fmt.Sprint(session), Messages: must(json.Marshal(messages))}))
			require(len(added.IDs) == sessionMessages, "%s has %d new memories", userName(n), len(added.IDs))
		})
	}
	must(d.Sync(d.ctx, runtime.StatusRequest{}))
}

// search times a search, which must be whole, and returns the text of those hits that are as they were added.
func (d usersDaemon) search(n int, question string, seconds *measure.Samples) (texts []string) {
	var found runtime.FoundMemories
	seconds.Time(func() {
		found = must(d.SearchMemories(d.ctx, runtime.SearchMemoriesRequest{UserID: userName(n), Query: question}))
	})
	require(found.Status == runtime.OK && found.Arms["vector"].Hits > 0 && found.Arms["bm25"].Hits > 0, "the search of %s has the arms %+v", userName(n), found.Arms)
	for _, hit := range found.Hits {
		if !strings.Contains(hit.Text, "[redacted") {
			texts = append(texts, hit.Text)
		}
	}
	return texts
}

// deleteWhileSearching deletes the first few users, while the others search a hundred times a second.
func (d usersDaemon) deleteWhileSearching(all audience, deleting, searching *measure.Samples) {
	done := meanwhile(func() {
		for n := range deletedUsers {
			deleting.Time(func() {
				forgotten := must(d.DeleteMemories(d.ctx, runtime.DeleteMemoriesRequest{UserID: userName(n)}))
				require(forgotten.Events == userMessages && forgotten.Derived > userMessages, "deleting %s gave %+v", userName(n), forgotten)
			})
		}
	})
	defer finally(func() error { return <-done })
	for i := 0; i == 0 || len(done) == 0; i++ {
		n := deletedUsers + i%(len(all.texts)-deletedUsers)
		d.search(n, all.questions[n], searching)
		time.Sleep(10 * time.Millisecond)
	}
}
