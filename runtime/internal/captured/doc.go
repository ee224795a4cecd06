// Package captured says how an agent's session is stored as events, and reads those
// events back. Package agent writes them, and recall, delivery and erasure read them.
//
// It may import the log, package scope, and the pure packages that shape text.
package captured
