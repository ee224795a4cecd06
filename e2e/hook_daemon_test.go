package e2e_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/runtime/client"
)

// autostarting lets the agent's hooks start a daemon, which the end of the test ends.
func (a agent) autostarting(hooks spool.Spool, idle string) agent {
	a.env = append(a.env, "MEMRT_AUTOSTART=1", "MEMRT_AUTOSTART_IDLE="+idle)
	a.t.Cleanup(func() {
		waitUntil(a.t, "the daemon to end", func() bool {
			if pid := startedProcess(hooks); isStarted(hooks) && pid > 0 {
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
			return !isStarted(hooks)
		})
	})
	return a
}

// isStarted reports whether a process that a hook started still holds its lock.
func isStarted(hooks spool.Spool) bool {
	lock, err := os.Open(filepath.Join(hooks.Dir(), "starting"))
	if err != nil {
		return false
	}
	defer lock.Close()
	return syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

func daemonLog(hooks spool.Spool) string {
	log, _ := os.ReadFile(filepath.Join(hooks.Dir(), "daemon.log"))
	return string(log)
}

func startedProcess(hooks spool.Spool) (pid int) {
	_, _ = fmt.Sscanf(daemonLog(hooks), "process %d", &pid)
	return pid
}

func TestAutostartStartsOneDaemonThatHandsOverToServe(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	hooks := spool.In(a.data)
	if a.say("forbidden"); isStarted(hooks) || daemonLog(hooks) != "" {
		t.Fatal("MEMRT_AUTOSTART=0 did not prevent a start")
	}
	a = a.autostarting(hooks, "5m")
	var stampede sync.WaitGroup
	for i := range 16 {
		stampede.Go(func() { a.say(fmt.Sprint("stampede", i)) })
	}
	stampede.Wait()
	waitUntil(t, "the spool to be admitted", func() bool { return a.spooled() == 0 })

	socket, err := client.ForDir(a.data)
	must(t, err)
	var owner client.Owner
	waitUntil(t, "the socket", func() bool { owner, err = socket.Owner(t.Context()); return err == nil })
	// A second start would have written the log anew, with its own id.
	if owner.Address != "" || owner.PID != startedProcess(hooks) || strings.Count(a.calls(), "\n") != 17 {
		t.Fatalf("the owner is %+v, with the log %q and the calls\n%s", owner, daemonLog(hooks), a.calls())
	}

	serve(t, a.data)
	waitUntil(t, "the daemon to leave", func() bool { return !isStarted(hooks) })
	waitUntil(t, "serve to watch the spool", hooks.IsWatched)
	if a.say("served"); isStarted(hooks) {
		t.Error("a hook started a daemon beside serve")
	}
}

func TestAutostartedDaemonExitsWhenIdle(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	hooks := spool.In(a.data)
	a.say("before")
	a.run("sync") // The daemon would otherwise stay to compile the plugins.
	a.autostarting(hooks, "200ms").say("once")
	waitUntil(t, "the daemon to admit it and exit", func() bool { return a.spooled() == 0 && !isStarted(hooks) })
	a.inOrder("before", "once")
}

func TestAutostartSendsToAServerThatComesUpLater(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	a, address := newAgent(t), silent.Addr().String()
	a.env = []string{"MEMRT_SERVER=" + address}
	a.autostarting(spool.For(a.data, address, ""), "5m").say("early")
	must(t, silent.Close())
	serve(t, filepath.Join(t.TempDir(), "remote"), "--listen", address)
	waitUntil(t, "the spool to be sent", func() bool { return a.spooled() == 0 })
	a.inOrder("early")
}

func TestAutostartLeavesAKafkaCacheToItsDaemon(t *testing.T) {
	t.Parallel()
	broker, err := kfake.NewCluster(kfake.NumBrokers(1))
	must(t, err)
	t.Cleanup(broker.Close)
	a, log := newAgent(t).patient(), "--log=kafka://"+broker.ListenAddrs()[0]+"/memory"
	hooks := spool.In(a.data)
	serve(t, a.data, log).stop(t)

	a = a.autostarting(hooks, "5m")
	a.say("meanwhile")
	if a.hook("SessionStart", fields{"source": "startup"}); a.spooled() != 2 || daemonLog(hooks) != "" || isStarted(hooks) {
		t.Fatalf("%d are spooled, and the daemon's log is %q", a.spooled(), daemonLog(hooks))
	}
	serve(t, a.data, log)
	waitUntil(t, "the spool to be admitted", func() bool { return a.spooled() == 0 })
	a.inOrder("meanwhile")
}
