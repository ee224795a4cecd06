package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"

	"github.com/memrt/memrt/runtime/capture/spool"
)

var valueFlags = []string{"--data", "--server", "--tenant", "--ca-file", "--wait"}

// Target is the memory that a hook writes to.
type Target struct {
	// Data holds the spool and the rules, even if there is a Server.
	Data                          string
	Server, Token, CAFile, Tenant string
	// Wait, unless zero, replaces the hook's own short waits.
	Wait time.Duration
}

// ParseTarget reads a command's flags and the environment, as every command does.
// It is the last of --data and --server that counts.
func ParseTarget(args []string) (t Target, ok bool) {
	ok = true
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		if !joined && slices.Contains(valueFlags, name) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case name == "--json":
		case value == "" || !slices.Contains(valueFlags, name):
			ok = false
		case name == "--data":
			t.Data, t.Server = value, ""
		case name == "--server":
			t.Data, t.Server = "", value
		case name == "--tenant":
			t.Tenant = value
		case name == "--ca-file":
			t.CAFile = value
		case name == "--wait":
			t.Wait, _ = time.ParseDuration(value) // The usual waits are a safe guess.
		}
	}
	if t.Data == "" {
		t.Server = cmp.Or(t.Server, os.Getenv("MEMRT_SERVER"))
		t.Data = cmp.Or(os.Getenv("MEMRT_DATA"), filepath.Join(xdg.DataHome, "memrt"))
	}
	t.Token, t.CAFile = os.Getenv("MEMRT_TOKEN"), cmp.Or(t.CAFile, os.Getenv("MEMRT_CA_FILE"))
	return t, ok
}

// Spool returns where the target's observations wait.
func (t Target) Spool() spool.Spool {
	if t.Server != "" {
		return spool.For(t.Data, t.Server, t.Token)
	}
	return spool.In(t.Data)
}
