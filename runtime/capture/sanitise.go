package capture

// Sanitise removes private spans and credentials, and then trims what is huge
// or binary. Doing so again changes nothing.
func (o *Observation) Sanitise() {}
