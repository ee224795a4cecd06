package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/spf13/pflag"

	"github.com/memrt/memrt/cmd/memrt/internal/access"
	"github.com/memrt/memrt/cmd/memrt/internal/models"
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
	json   bool
	// wait is zero unless the user bounded it.
	wait time.Duration

	// started means that the call was well formed, and its command has begun.
	started bool
	// connected is nil until a command asks for the memory.
	connected access.Memory
	// models is nil until a command may need one.
	models    *models.Models
	downloads downloads
}

func (a *app) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.data, "data", "", "keep the memory in `DIR` ($MEMRT_DATA, or memrt in the user's data directory)")
	flags.StringVar(&a.server, "server", "", "use the daemon at `URL` ($MEMRT_SERVER, with $MEMRT_TOKEN)")
	flags.StringVar(&a.caFile, "ca-file", "", "trust only the authorities in this PEM `FILE` for an https server ($MEMRT_CA_FILE)")
	flags.StringVar(&a.tenant, "tenant", "", "work in the tenant of this `NAME` (default \"default\")")
	flags.BoolVar(&a.json, "json", false, "print results as JSON")
	flags.Var(duration(&a.wait), "wait", "wait at most this `DURATION`, such as 5s, for projections to catch up")
}

// readEnvironment fills in what the flags left open. A flag outranks a
// variable, so --data is never sent to $MEMRT_SERVER.
func (a *app) readEnvironment(flags *pflag.FlagSet) error {
	// An empty value is most often a shell variable that was never set, and
	// must not quietly mean the user's own memory.
	for _, name := range []string{"data", "server", "tenant"} {
		if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
			return errors.New("--" + name + " is empty")
		}
	}
	switch {
	case a.data != "" && a.server != "":
		return errors.New("give --data or --server, not both")
	case a.wait == 0 && flags.Changed("wait"):
		a.wait = time.Nanosecond // To the runtime, zero means its default.
	}
	if a.data == "" {
		a.server = cmp.Or(a.server, os.Getenv("MEMRT_SERVER"))
		a.data = cmp.Or(os.Getenv("MEMRT_DATA"), filepath.Join(xdg.DataHome, "memrt"))
	}
	a.token, a.caFile = os.Getenv("MEMRT_TOKEN"), cmp.Or(a.caFile, os.Getenv("MEMRT_CA_FILE"))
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

// warn says something on stderr that the user should not miss.
func (a *app) warn(text string) {
	a.notes.labelled(caution("warning:"), text)
}
