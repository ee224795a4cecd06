package hook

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
	faultTimeout   = "timed_out"
	faultPanic     = "crashed"

	FaultAutostart = "autostart_failed"
	FaultServer    = "server_failed"
	FaultContext   = "no_context"
)

// Explain says what a kind of fault means, and what became of the event.
func Explain(kind string) string {
	switch kind {
	case faultEmpty:
		return "stdin was empty"
	case faultMalformed:
		return "stdin was malformed, and not a JSON object with a hook_event_name"
	case faultTooLarge:
		return "stdin was past the limit of 32 MiB, and was not captured"
	case faultEvent:
		return "an unknown event was not captured"
	case faultField:
		return "an unknown field was left out"
	case faultType:
		return "a field of the wrong type was left out"
	case faultFlags:
		return "nothing was captured, because the hook's flags are wrong; run 'memrt connect' again"
	case faultConfig:
		return "nothing was captured, because the config file cannot be read; 'memrt config' says why"
	case faultRules:
		return "nothing was captured, because " + rulesFile + " in the data directory cannot be read"
	case faultFull:
		return "an observation was lost, because the spool is full; run 'memrt sync'"
	case faultWrite:
		return "an observation was lost, because the spool cannot be written"
	case faultTimeout:
		return "a hook ran out of time"
	case faultPanic:
		return "a hook crashed, which is a bug in memrt"
	case FaultAutostart:
		return "the daemon did not start, so observations wait; see " + daemonLog + " in the spool's directory"
	case FaultServer:
		return "the server did not take observations, so they wait"
	case FaultContext:
		return "the agent was given no context"
	}
	return kind
}
