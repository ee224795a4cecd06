package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/config"
	"github.com/memrt/memrt/cmd/memrt/internal/models"
	"github.com/memrt/memrt/cmd/memrt/internal/settings"
	"github.com/memrt/memrt/runtime/owner"
)

// app is what every command is given: the global flags, the streams and the memory.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// out prints results to stdout, and notes everything else to stderr.
	out, notes *printer

	data, server, token, caFile string
	// tenant is empty unless the user named one.
	tenant string
	// user is empty unless the command is about one of that tenant's users.
	user string
	json bool
	// wait is zero unless the user bounded it.
	wait time.Duration

	// configPath is empty unless the user named a file. settings holds what that
	// and the environment give.
	configPath string
	config     config.File
	settings   []*settings.Setting

	// projectDir is the directory that --project names, if it names one.
	projectDir string

	// started means that the call was well formed, and its command has begun.
	started bool
	// connected is nil until a command asks for the memory.
	connected owner.Memory
	// leases is nil except in a private daemon. It is kept here so that it lasts until the process exits.
	leases *owner.Leases
	// models is nil until a command may need one.
	models   *models.Models
	download atomic.Pointer[download]
}

func (a *app) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.data, "data", "", "keep the memory in `DIR` ($MEMRT_DATA, or memrt in the user's data directory)")
	flags.StringVar(&a.server, "server", "", "use the daemon at `URL` ($MEMRT_SERVER, with $MEMRT_TOKEN)")
	flags.StringVar(&a.caFile, "ca-file", "", "trust only the authorities in this PEM `FILE` for an https server ($MEMRT_CA_FILE)")
	flags.StringVar(&a.tenant, "tenant", "", "work in the tenant of this `NAME` (default \"default\")")
	flags.StringVar(&a.user, "user", "", "work in the memory of the tenant's user with this `ID`")
	flags.StringVar(&a.configPath, "config", "", "read settings from `FILE` ($MEMRT_CONFIG, or memrt/config.toml in the user's config directory)")
	flags.BoolVar(&a.json, "json", false, "print results as JSON")
	flags.Var(duration(&a.wait), "wait", "wait at most this `DURATION`, such as 5s, for projections to catch up")
}

// readEnvironment fills in what the flags left open, from the environment and
// then from the config file.
func (a *app) readEnvironment(flags *pflag.FlagSet) (err error) {
	// An empty value is most often a shell variable that was never set, and
	// must not quietly mean the user's own memory.
	for _, name := range []string{"data", "server", "tenant", "user", "config"} {
		if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
			return errors.New("--" + name + " is empty")
		}
	}
	if a.data != "" && a.server != "" {
		return errors.New("give --data or --server, not both")
	}
	if a.config, err = config.Load(a.configPath); err != nil {
		return err
	}
	spare, global := new(app), new(pflag.FlagSet)
	spare.addFlags(global)
	if a.settings, err = settings.Read(a.config, global, newServe(spare).Flags()); err != nil {
		return err
	}
	for _, setting := range a.settings {
		if setting.Key != "data" && setting.Key != "server" {
			if err := setting.Apply(flags); err != nil {
				return err
			}
		}
	}
	if a.wait == 0 && flags.Changed("wait") {
		a.wait = time.Nanosecond // To the runtime, zero means its default.
	}
	// These two go together, so that --data is never sent to $MEMRT_SERVER.
	if a.data == "" {
		data, server := a.config.Place()
		a.data, a.server = cmp.Or(data, config.DefaultData()), cmp.Or(a.server, server)
		// connect passes on a directory that was chosen, and not the default.
		flags.Lookup("data").Changed = data != "" && a.server == ""
	}
	a.token = os.Getenv("MEMRT_TOKEN")
	return nil
}

// print writes a result: as JSON under --json, and through readable otherwise.
func (a *app) print(result any, readable func(*printer)) error {
	if a.json {
		return a.out.json(result)
	}
	readable(a.out)
	return nil
}

// warn says things on stderr that the user should not miss.
func (a *app) warn(texts ...string) {
	for _, text := range texts {
		a.notes.labelled(caution("warning:"), text)
	}
}
