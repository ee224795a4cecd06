//go:build !wasip1

package language

// Filling the table takes a twentieth of a hook's time, and a hook never reads it. A hook
// runs and exits before net is initialised, so this import keeps the table out of its way.
import _ "net" // Only for the order of initialisation.
