package hook

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/memrt/memrt/cmd/memrt/internal/config"
	"github.com/memrt/memrt/internal/spool"
	"github.com/memrt/memrt/internal/unixpath"
)

var valueFlags = []string{"--data", "--server", "--tenant", "--ca-file", "--config", "--wait", "--host"}

// Target is the memory that a hook writes to.
type Target struct {
	// Data holds the spool and the rules, even if there is a Server.
	Data                          string
	Server, Token, CAFile, Tenant string
	// Wait, unless zero, replaces the hook's own short waits.
	Wait time.Duration

	config, host string
	// kafkaLog means that serve is set to keep the log in Kafka.
	kafkaLog bool
}

// ParseTarget reads a command's flags, the environment and the config file.
// It is the last of --data and --server that counts. It returns the kind of fault
// if the target is in doubt.
func ParseTarget(args []string) (t Target, fault string) {
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		if !joined && slices.Contains(valueFlags, name) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case name == "--json":
		case value == "" || !slices.Contains(valueFlags, name):
			fault = faultFlags
		case name == "--data":
			t.Data, t.Server = value, ""
		case name == "--server":
			t.Data, t.Server = "", value
		case name == "--tenant":
			t.Tenant = value
		case name == "--ca-file":
			t.CAFile = value
		case name == "--config":
			t.config = value
		case name == "--host" && adapterNamed(value) == nil:
			fault = faultFlags
		case name == "--host":
			t.host = value
		case name == "--wait":
			t.Wait, _ = time.ParseDuration(value) // The usual waits are a safe guess.
		}
	}
	if err := t.readEnvironment(); err != nil {
		fault = faultConfig
	}
	return t, fault
}

// readEnvironment fills in what it can even if the config file cannot be read.
func (t *Target) readEnvironment() error {
	file, err := config.Load(t.config)
	if file.Found {
		t.config = file.Path
	}
	if t.Data == "" {
		data, server := file.Place()
		t.Data, t.Server = cmp.Or(data, config.DefaultData()), cmp.Or(t.Server, server)
	}
	t.Token = os.Getenv("MEMRT_TOKEN")
	t.Tenant = cmp.Or(t.Tenant, os.Getenv("MEMRT_TENANT"), file.Text("tenant"))
	t.CAFile = cmp.Or(t.CAFile, os.Getenv("MEMRT_CA_FILE"), file.Resolve(file.Text("ca-file")))
	serve, _ := file.Values["serve"].(map[string]any)
	t.kafkaLog = serve["log"] != nil || os.Getenv("MEMRT_LOG") != ""
	return err
}

// Spool returns where the target's observations wait.
func (t Target) Spool() spool.Spool {
	if t.Server != "" {
		return spool.For(t.Data, t.Server, t.Token)
	}
	return spool.In(t.Data)
}

// projectFile is only a cache, which lets people leave out the hash in a project's name.
func (t Target) projectFile(project string) string {
	return unixpath.Join(t.Spool().Dir(), spool.ProjectsDir, project)
}

// noteProject keeps the name of a repository's project, so that its base name finds it.
func (t Target) noteProject(project string) {
	if !t.HasCaptured(project) {
		_ = os.MkdirAll(t.projectFile(""), 0o700)
		_ = os.WriteFile(t.projectFile(project), nil, 0o600)
	}
}

// HasCaptured reports whether a hook has captured in a repository's project.
func (t Target) HasCaptured(project string) bool {
	_, err := os.Lstat(t.projectFile(project))
	return err == nil
}

// ProjectsNamed returns the projects of the repositories with one base name.
func (t Target) ProjectsNamed(name string) (projects []string) {
	files, _ := os.ReadDir(t.projectFile(""))
	for _, file := range files {
		if hash, ok := strings.CutPrefix(file.Name(), name+"-"); ok && !strings.Contains(hash, "-") {
			projects = append(projects, file.Name())
		}
	}
	return projects
}
