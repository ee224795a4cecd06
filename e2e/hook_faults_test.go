package e2e_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/memrt/memrt/runtime/capture"
)

func TestHookStartsBeforeHeavyPackages(t *testing.T) {
	// What packages allocate at init is a measure of their cost that no clock disturbs.
	const budgetBytes = 1500 << 10
	a := newAgent(t).patient()
	a.env = []string{"GODEBUG=inittrace=1"}
	cmd := a.command("hook", "--wait", "1m")
	cmd.Stdin = strings.NewReader(a.encode("PostToolUse", bash("1", "make", "done")))
	trace, err := cmd.CombinedOutput()
	must(t, err)
	total := 0
	for line := range strings.Lines(string(trace)) {
		var name string
		var at, took float64
		var size int
		if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock, %d bytes", &name, &at, &took, &size); err != nil || name == "net" || name == "path/filepath" || name == "github.com/memrt/memrt/internal/language" {
			t.Errorf("before the hook ran: %s", line)
		}
		total += size
	}
	if total == 0 || total > budgetBytes || a.spooled() != 1 {
		t.Errorf("the hook spooled %d, after inits that allocated %d bytes of %d:\n%s", a.spooled(), total, budgetBytes, trace)
	}
}

func (a agent) wantFault(kind, detail string, count int) {
	a.t.Helper()
	faults := a.hooks().Faults
	if !slices.ContainsFunc(faults, func(f capture.Fault) bool { return f.Kind == kind && f.Detail == detail && f.Count == count }) {
		a.t.Errorf("want %d of %s %q among %+v", count, kind, detail, faults)
	}
}

func TestHookShowsBadInputInStatusWithoutContent(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	for _, stdin := range []string{"", " \n", `{"prompt": "classified`, `["classified"]`, "null", "\xff\xfe{\x00", strings.Repeat("[", 100_000), strings.Repeat("x", 33<<20)} {
		a.feed(stdin)
	}
	a.hook("Teleport", fields{"to": "classified"})
	a.hook("../classified/1", nil)
	a.hook("Stop", fields{"novel_field": "classified", "last_assistant_message": 7})
	a.feed("\ufeff" + a.encode("PostToolUse", bash("1", "make kept", "done")) + "\r\n")
	a.hook("Stop", fields{"session_id": "", "last_assistant_message": "No session has this."})
	a.flags = []string{"--tennant=work"}
	a.say("classified")

	a.wantFault("empty_input", "", 2)
	a.wantFault("malformed_input", "", 5)
	a.wantFault("input_too_large", "", 1)
	a.wantFault("unknown_event", "Teleport", 1)
	a.wantFault("unknown_field", "novel_field", 1)
	a.wantFault("wrong_field_type", "last_assistant_message", 1)
	a.wantFault("bad_flags", "", 1)
	if status := a.hooks(); status.Rejected != 1 || !strings.Contains(status.Rejections[0].Reason, "session is missing") {
		t.Errorf("got %+v", status)
	}
	if a.inOrder("kept"); a.onDisk("classified") {
		t.Error("the content of bad input is on disk")
	}
}

func TestHookOutlivesAStdinThatNeverEnds(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	cmd := a.command("hook")
	stdin, err := cmd.StdinPipe()
	must(t, err)
	defer stdin.Close()
	must(t, cmd.Run())
	a.wantFault("timed_out", "capture", 1)
}

func TestHookReportsADiskThatTakesNoBytes(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", `ulimit -f 0; exec "$0" hook --wait 1m`, binary)
	cmd.Env, cmd.Stdin = a.command().Env, strings.NewReader(a.encode("PostToolUse", bash("1", "make lost", "done")))
	if printed, err := cmd.CombinedOutput(); err != nil || len(printed) > 0 {
		t.Fatalf("%v: %s", err, printed)
	}
	a.wantFault("spool_unwritable", syscall.EFBIG.Error(), 1)
}

func TestHookReportsASpoolThatCannotBeMade(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	a.env = []string{"TMPDIR=" + t.TempDir()}
	must(t, os.MkdirAll(a.data, 0o700))
	must(t, os.WriteFile(filepath.Join(a.data, "spool"), nil, 0o600))
	a.say("lost")
	a.wantFault("spool_unwritable", syscall.ENOTDIR.Error(), 1)
}

func TestHookSpoolsOnceInOrderAndWithoutSecrets(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	const key = "ghp_" + "k3Jd8sLq0ZxVb7Nm2Wc5Ty9Hf4Rg6Pa1Ue0I"
	a.say("one")
	a.hook("PostToolUse", bash("2", "make two <private>whisper</private>", "token "+key))
	a.say("one")
	a.hook("PostToolUse", fields{"tool_name": "mcp__memrt__prime_recall", "tool_use_id": "3", "tool_input": fields{"text": "ownrecall"}})
	a.say("three")
	if a.spooled() != 4 || a.onDisk(key) || a.onDisk("whisper") || a.onDisk("ownrecall") {
		t.Errorf("%d are spooled, or a secret or memrt's own call is among them", a.spooled())
	}
	if a.inOrder("one", "two", "three"); a.spooled() != 0 || a.hooks().Rejected != 0 {
		t.Errorf("left in the spool: %+v", a.hooks())
	}
}

func TestHookOutlivesADaemonThatNeverAnswers(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	d := serve(t, a.data)
	must(t, d.cmd.Process.Signal(syscall.SIGSTOP))
	a.patient().say("during")
	if context := a.hook("SessionStart", fields{"source": "startup"}); context != "" {
		t.Errorf("a stopped daemon gave %q", context)
	}
	must(t, d.cmd.Process.Signal(syscall.SIGCONT))
	waitUntil(t, "the daemon to admit the spool unasked", func() bool { return a.spooled() == 0 })
	a.inOrder("during")
	a.wantFault("no_context", "no answer in time", 1)
}

func TestHookKeepsWhatIsBoundForAServerUntilItAnswers(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	a := newAgent(t)
	a.env = []string{"MEMRT_SERVER=http://" + silent.Addr().String()}
	a.say("unanswered")
	must(t, silent.Close())
	a.say("refused")

	local := a
	local.env = nil
	if local.inOrder(); a.spooled() != 2 {
		t.Fatalf("%d are spooled", a.spooled())
	}
	serve(t, filepath.Join(t.TempDir(), "remote"), "--listen", silent.Addr().String())
	a.inOrder("unanswered", "refused")
	if a.patient().say("direct"); a.spooled() != 0 {
		t.Error("the hook did not send to a server that is up")
	}
	a.inOrder("unanswered", "refused", "direct")
}

func TestWhatWaitsUnderAReplacedTokenIsShownAndAdopted(t *testing.T) {
	t.Parallel()
	down, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	a := newAgent(t)
	a.env = []string{"MEMRT_SERVER=http://" + down.Addr().String(), "MEMRT_TOKEN=old"}
	a.say("stranded")
	must(t, down.Close())
	serve(t, filepath.Join(t.TempDir(), "remote"), "--listen", down.Addr().String())
	a.env = a.env[:1]
	if printed, _ := a.command("events").CombinedOutput(); !strings.Contains(string(printed), "memrt capture adopt") || a.spooled() != 1 {
		t.Errorf("%d are spooled, and a command said %q", a.spooled(), printed)
	}
	a.run("capture", "adopt")
	a.inOrder("stranded")
}

func TestForgettingOnAServerClearsWhatItRejectedHere(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	a.env = []string{"MEMRT_SERVER=" + serve(t, filepath.Join(t.TempDir(), "remote")).url}
	if a.hook("Stop", fields{"session_id": "", "last_assistant_message": "classified"}); !a.onDisk("classified") {
		t.Fatal("the rejected observation was not kept")
	}
	if a.run("forget", "--project", "other"); !a.onDisk("classified") {
		t.Error("it went with another project")
	}
	if a.run("forget", "--project", "."); a.onDisk("classified") {
		t.Error("it outlived its project")
	}
}

// A daemon that replays its log has the directory's lock, and no socket yet.
func TestHookOutlivesADaemonThatIsReplaying(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	d := serve(t, a.data)
	must(t, d.cmd.Process.Signal(syscall.SIGSTOP))
	must(t, os.Remove(filepath.Join(a.data, "run", "socket")))
	a.patient().say("during")
	if context := a.hook("SessionStart", fields{"source": "startup"}); context != "" {
		t.Errorf("a daemon with no socket gave %q", context)
	}
	must(t, d.cmd.Process.Signal(syscall.SIGCONT))
	d.stop(t)
	a.inOrder("during")
	a.wantFault("no_context", "no answer in time", 1)
}

func TestHookLeavesAloneWhatIsPausedOrExcluded(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	a.run("capture", "pause")
	a.say("whilepaused")
	a.run("capture", "resume")
	a.run("capture", "exclude", "*.pem", "./hr files")
	must(t, os.Mkdir(filepath.Join(a.cwd, "hr files"), 0o700))
	must(t, os.Symlink("hr files", filepath.Join(a.cwd, "link")))
	for i, input := range []fields{
		{"file_path": a.cwd + "/certs/a.pem"}, {"path": "src/../hr files"}, {"file_path": a.cwd + "/link/pay.csv"},
		{"command": `wc -l <"hr files/pay.csv"`}, {"command": "openssl x509 -in=a.pem"},
	} {
		a.hook("PostToolUse", fields{"tool_name": "Read", "tool_use_id": fmt.Sprint(i), "tool_input": input, "tool_response": "excludedtext"})
	}
	a.say("a.pemx")

	other := a
	other.cwd = newRepository(t)
	a.run("capture", "exclude", other.cwd)
	other.say("whileexcluded")
	other.run("capture", "include", ".")
	other.say("included")
	a.inOrder("a.pemx", "included")

	must(t, os.WriteFile(filepath.Join(a.data, "capture.json"), []byte("{"), 0o600))
	a.say("whileunreadable")
	a.inOrder("a.pemx", "included")
	a.wantFault("unreadable_rules", "", 1)
}
