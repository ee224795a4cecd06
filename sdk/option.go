package sdk

import (
	"fmt"
	"slices"

	"github.com/memrt/memrt/sdk/abi"
)

// Option adds to a declaration made with [New], [On] or [Query].
type Option struct {
	name string
	set  func(*settings)
}

type settings struct {
	given, text                    []string
	roles                          []abi.Role
	doc, rare                      string
	examples                       []any
	arm, halt, scoped, wholeTenant bool
	perEntity                      bool
}

// Doc describes a plugin or a query, for people and agents.
func Doc(description string) Option {
	return Option{"Doc", func(s *settings) { s.doc = description }}
}

// HaltOnFault stops a plugin's projections at a dead letter until an operator
// skips it. By default they skip it and go on, and their answers say so.
func HaltOnFault() Option {
	return Option{"HaltOnFault", func(s *settings) { s.halt = true }}
}

// PerEntity gives each row of a plugin's tables to the entity whose event wrote it. A
// handler sees only the rows of its event's entity, and a query sees all. Forgetting
// an event then folds that entity again, and no other.
//
// Two entities may each hold a row with one key. A query's scan yields both, and its
// [Table.Get] of that key is a fault, so begin keys with the entity's id.
func PerEntity() Option {
	return Option{"PerEntity", func(s *settings) { s.perEntity = true }}
}

// Role offers a plugin for one of the host's jobs, such as [abi.RoleMeaning]. Once
// installed, it is asked in place of the plugin that had the role.
func Role(role abi.Role) Option {
	return Option{"Role", func(s *settings) { s.roles = append(s.roles, role) }}
}

// Text makes the events of a handler's type recallable by the strings in some of
// its fields, which are named by their paths in the payload, such as "owner.team".
func Text(paths ...string) Option {
	return Option{"Text", func(s *settings) { s.text = append(s.text, paths...) }}
}

// Rare tells contract tests why they may find no event of a handler's type.
func Rare(reason string) Option {
	return Option{"Rare", func(s *settings) { s.rare = reason }}
}

// Example gives contract tests arguments to ask a query with. A query may have
// several, and one with no required argument is its own example.
func Example(arguments any) Option {
	return Option{"Example", func(s *settings) { s.examples = append(s.examples, arguments) }}
}

// Arm offers a query to recall, which fuses its ranking with the others. The
// query takes "query", "limit" and an [Allow], and returns [Hits].
func Arm() Option {
	return Option{"Arm", func(s *settings) { s.arm = true }}
}

// Scoped lets callers that are bound to projects ask a query. The query takes
// "projects", a list of strings that the host fills in for such a caller, and
// promises to tell of no other. An empty name stands for no project.
func Scoped() Option {
	return Option{"Scoped", func(s *settings) { s.scoped = true }}
}

// WholeTenant keeps callers that are bound to projects from a query which takes
// an [Allow], and still tells of events outside it.
func WholeTenant() Option {
	return Option{"WholeTenant", func(s *settings) { s.wholeTenant = true }}
}

func apply(options []Option) settings {
	var s settings
	for _, option := range options {
		s.given = append(s.given, option.name)
		option.set(&s)
	}
	return s
}

func (s *settings) only(names ...string) error {
	for _, name := range s.given {
		if !slices.Contains(names, name) {
			return fmt.Errorf("the option sdk.%s does not apply here", name)
		}
	}
	return nil
}
