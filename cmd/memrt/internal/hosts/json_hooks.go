package hosts

import (
	"fmt"
	"slices"
)

// emptyFlatHooks is what is left of a flat file that held only memrt's hooks.
const emptyFlatHooks = "{\n  \"version\": 1,\n  \"hooks\": {}\n}\n"

// jsonHooks is a file with "hooks", which has a list for each event.
type jsonHooks struct {
	events []string
	// flags follow "hook", before those of the launch.
	flags []string
	// entry returns what is added to an event's list.
	entry func(event, command string) any
	// flat means that the lists hold commands and not groups of them, as Cursor's do.
	flat, comments bool
	// disabledBy, unless nil, returns the setting that turns the hooks off, or "".
	disabledBy func(*document) string
}

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func inGroup(hook hookCommand) hookGroup { return hookGroup{Hooks: []hookCommand{hook}} }

// find returns the path of memrt's first hook for an event, or nil.
func (h jsonHooks) find(d *document, event string, launch Launch) []any {
	var paths [][]any
	for entry := range d.count("hooks", event) {
		if h.flat {
			paths = append(paths, []any{"hooks", event, entry})
		}
		for i := range d.count("hooks", event, entry, "hooks") {
			paths = append(paths, []any{"hooks", event, entry, "hooks", i})
		}
	}
	for _, path := range paths {
		if launch.runs(Split(get[string](d, append(path, "command")...)), "hook") {
			return path
		}
	}
	return nil
}

func (h jsonHooks) add(text []byte, launch Launch) ([]byte, error) {
	command := Quote(launch.words(slices.Concat([]string{"hook"}, h.flags)...)...)
	return editJSON(text, h.comments, func(d *document) error {
		if _, versioned := d.find("version"); h.flat && !versioned {
			d.set(1, "version")
		}
		if err := d.ensure("{}", "hooks"); err != nil {
			return err
		}
		for _, event := range h.events {
			if err := d.ensure("[]", "hooks", event); err != nil {
				return err
			}
			if path := h.find(d, event, launch); path == nil {
				d.set(h.entry(event, command), "hooks", event, d.count("hooks", event))
			} else if get[string](d, append(path, "command")...) != command {
				d.set(command, append(path, "command")...)
			}
		}
		return nil
	})
}

func (h jsonHooks) remove(text []byte, launch Launch) ([]byte, error) {
	return editJSON(text, h.comments, func(d *document) error {
		for _, event := range h.events {
			for path := h.find(d, event, launch); path != nil; path = h.find(d, event, launch) {
				d.remove(path...)
				if inGroup := len(path) > 3; inGroup && d.count(path[:4]...) == 0 {
					d.remove(path[:3]...)
				}
				d.prune("hooks", event)
				if !h.flat {
					d.prune("hooks")
				}
			}
		}
		return nil
	})
}

func (h jsonHooks) read(text []byte, launch Launch, into *Installed) error {
	d, err := parseDocument(text, h.comments)
	if err != nil {
		return err
	}
	for _, event := range h.events {
		if path := h.find(d, event, launch); path != nil {
			into.Hooks[event] = get[string](d, append(path, "command")...)
			into.places[event] = fmt.Sprintf("%d:%d", path[2], path[len(path)-1])
		}
	}
	if h.disabledBy != nil {
		into.DisabledBy = h.disabledBy(d)
	}
	return nil
}
