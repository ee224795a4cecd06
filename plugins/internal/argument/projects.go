package argument

import "slices"

// Projects is the argument by which a query keeps to some projects. The empty
// name stands for the events that have none, and nil for every event.
type Projects []string

// Has reports whether the query may tell of a project.
func (p Projects) Has(project string) bool { return p == nil || slices.Contains(p, project) }
