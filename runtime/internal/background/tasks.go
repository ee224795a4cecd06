package background

import (
	"slices"
	"sync"
)

// Work is something long that the store is doing now.
type Work struct {
	// Label says what, such as "tickets: folding events".
	Label string `json:"label"`
	// Total is zero if it is not known.
	Done  uint64 `json:"done"`
	Total uint64 `json:"total"`
}

// Tasks holds the long work that the projection engine does not know of.
type Tasks struct {
	mu      sync.Mutex
	running []*Task
}

// Task is one piece of long work.
type Task struct {
	of *Tasks
	Work
}

// Begin lists a task until it is ended.
func (t *Tasks) Begin(label string) *Task {
	t.mu.Lock()
	defer t.mu.Unlock()
	begun := &Task{t, Work{Label: label}}
	t.running = append(t.running, begun)
	return begun
}

// List returns the tasks that have not ended.
func (t *Tasks) List() []Work {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := []Work{}
	for _, task := range t.running {
		all = append(all, task.Work)
	}
	return all
}

// Progress says how far the task has got.
func (t *Task) Progress(done, total uint64) {
	t.of.mu.Lock()
	defer t.of.mu.Unlock()
	t.Done, t.Total = done, total
}

// End takes the task off the list. It may be called twice.
func (t *Task) End() {
	t.of.mu.Lock()
	defer t.of.mu.Unlock()
	t.of.running = slices.DeleteFunc(t.of.running, func(other *Task) bool { return other == t })
}
