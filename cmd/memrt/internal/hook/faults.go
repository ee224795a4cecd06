package hook

import "cmp"

// The kinds of fault. Each is part of a stored file's name.
const (
	faultEmpty     = "empty_input"
	faultMalformed = "malformed_input"
	faultTooLarge  = "input_too_large"
	faultEvent     = "unknown_event"
	faultField     = "unknown_field"
	faultType      = "wrong_field_type"
	faultFlags     = "bad_flags"
	faultConfig    = "unreadable_config"
	faultRules     = "unreadable_rules"
	faultFull      = "spool_full"
	faultWrite     = "spool_unwritable"
	faultPlace     = "places_unwritable"
	faultTimeout   = "timed_out"
	faultPanic     = "crashed"

	FaultAutostart = "autostart_failed"
	FaultServer    = "server_failed"
	FaultContext   = "no_context"
)

// Explain says what a kind of fault means, and what became of the event.
func Explain(kind string) string {
	meanings := map[string]string{
		faultEmpty:     "stdin was empty",
		faultMalformed: "stdin was malformed, and not a JSON object with a hook_event_name",
		faultTooLarge:  "stdin was past the limit of 32 MiB, and was not captured",
		faultEvent:     "an unknown event was not captured",
		faultField:     "an unknown field was left out",
		faultType:      "a field of the wrong type was left out",
		faultFlags:     "nothing was captured, because the hook's flags are wrong; run 'memrt connect' again",
		faultConfig:    "nothing was captured, because the config file cannot be read; 'memrt config' says why",
		faultRules:     "nothing was captured, because " + rulesFile + " in the data directory cannot be read",
		faultFull:      "an observation was lost, because the spool is full; run 'memrt sync'",
		faultWrite:     "an observation was lost, because the spool cannot be written",
		faultPlace:     "a project may not follow its repository or session, because places in the data directory cannot be written",
		faultTimeout:   "a hook ran out of time",
		faultPanic:     "a hook crashed, which is a bug in memrt",
		FaultAutostart: "the daemon did not start, so observations wait; see " + daemonLog + " in the spool's directory",
		FaultServer:    "the server did not take observations, so they wait",
		FaultContext:   "the agent was given no context",
	}
	return cmp.Or(meanings[kind], kind)
}
