package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// in returns the agent in another directory, which it makes.
func (a agent) in(path ...string) agent {
	a.cwd = filepath.Join(path...)
	must(a.t, os.MkdirAll(a.cwd, 0o700))
	return a
}

func (a agent) project() string {
	var state struct{ Project string }
	must(a.t, json.Unmarshal([]byte(a.run("capture", "status", "--json")), &state))
	return state.Project
}

func TestARenamedRepositoryKeepsItsMemory(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	a.hook("Stop", fields{"last_assistant_message": "zebra_loader.go races on its cache"})
	project, renamed := a.project(), filepath.Join(filepath.Dir(a.cwd), "billing")
	must(t, os.Rename(a.cwd, renamed))
	a.cwd, a.session = renamed, "second"
	if context := a.hook("UserPromptSubmit", fields{"prompt": "Fix zebra_loader.go"}); !strings.Contains(context, "races on its cache") {
		t.Errorf("the next session was told %q", context)
	}
	elsewhere := a.in(t.TempDir())
	a.run("remember", "one")
	elsewhere.run("remember", "two", "--project", renamed)
	elsewhere.run("remember", "three", "--project", "billing")
	if notes := a.run("events", "--type", "prime.node.created"); strings.Count(notes, `"project":"`+project+`"`) != strings.Count(notes, "\n") {
		t.Errorf("not all are in %s:\n%s", project, notes)
	}
	a.startMCP().call("prime_recall", fields{"text": "zebra_loader"}, "races on its cache")

	a.run("forget", "--project", ".")
	for _, trace := range []string{project, "billing", "zebra"} {
		if a.onDisk(trace) {
			t.Errorf("%s is still in the data directory", trace)
		}
	}
}

func TestASessionKeepsItsProject(t *testing.T) {
	t.Parallel()
	inGit := newAgent(t).patient()
	for _, a := range []agent{inGit, newAgent(t).patient().in(t.TempDir(), "plain")} {
		nested, private := filepath.Dir(a.in(a.cwd, "vendor", ".git").cwd), a.in(a.cwd, "private")
		a.run("capture", "exclude", private.cwd)
		a.hook("SessionStart", fields{"source": "startup"})
		a.in(a.cwd, "src").say("below")
		a.in(nested).hook("SessionStart", fields{"source": "compact"})
		a.in(nested).say("nested")
		private.say("hidden")
		outside := a.in(t.TempDir())
		outside.say("outside")
		a.in(newRepository(t)).say("sibling")
		a.run("capture", "exclude", a.cwd)
		outside.say("since")
		a.inOrder("below", "nested", "outside", "sibling")
		if calls := a.calls(); strings.Count(calls, `"project":"`+a.project()+`"`) != 4 {
			t.Errorf("not all are in %s:\n%s", a.project(), calls)
		}

		outside.session = "second"
		outside.say("another")
		if !strings.Contains(a.calls(), `"project":"`+outside.project()+`"`) {
			t.Errorf("a new session is not in %s", outside.project())
		}
	}
}

func TestASessionWhoseStartWasMissedKeepsItsFirstRepository(t *testing.T) {
	t.Parallel()
	a := newAgent(t).patient()
	other := a.in(newRepository(t))
	a.say("first")
	a.in(a.cwd, "vendor", ".git").say("nested")
	a.in(t.TempDir()).say("outside")
	other.say("unrelated")
	if calls := a.calls(); strings.Count(calls, `"project":"`+a.project()+`"`) != 3 || !strings.Contains(calls, other.project()) {
		t.Errorf("want three in %s and one in %s:\n%s", a.project(), other.project(), calls)
	}
}

func TestAnMCPServerStartedAtHomeUsesTheWorkspace(t *testing.T) {
	t.Parallel()
	a := newAgent(t)
	home := a.in(t.TempDir())
	home.env = []string{"HOME=" + home.cwd}
	workspace := a.in(home.cwd, "my work", ".git").in(home.cwd, "my work")
	inWorkspace := `"project":"` + workspace.project() + `"`
	for name, s := range map[string]*toolServer{
		"roots":               home.startMCPWith("2025-06-18", []string{workspace.cwd}),
		"roots with the call": home.startMCPWith("2026-07-28", []string{workspace.cwd}),
		"a directory":         home.startMCP("--project", workspace.cwd),
		"a directory with ~":  home.startMCP("--project", "~/my work"),
		"no expansion":        home.startMCPWith("2025-06-18", []string{workspace.cwd}, "--project", "${workspaceFolder}"),
		"a repository":        workspace.startMCPWith("2025-06-18", []string{a.cwd}),
	} {
		if said := s.call("memrt_remember", fields{"text": name}); strings.Contains(said, "warning") {
			t.Errorf("%s: %s", name, said)
		}
		s.call("prime_recall", fields{"node_type": "note", "top_k": 1}, name, inWorkspace)
	}

	lost := home.startMCP("--tools", "core", "--project", "${workspaceFolder}")
	lost.call("memrt_remember", fields{"text": "astray"}, `"warning":"memrt was not told your workspace`)
	if said := lost.call("memrt_remember", fields{"text": "placed", "project": workspace.cwd}); strings.Contains(said, "warning") || a.onDisk("workspaceFolder") {
		t.Errorf("got %s, or the variable is stored", said)
	}
	workspace.startMCP().call("prime_recall", fields{"text": "placed"}, inWorkspace)
}
