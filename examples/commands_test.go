package examples_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// command is a node of the binary's command tree, as its --help tells it.
type command struct {
	// path is the words that call it, from "memrt" on.
	path           []string
	summary, usage string
	flags          []commandFlag
	children       []*command
}

type commandFlag struct {
	// spelling is its names and its value, as in "-o, --output FILE".
	spelling, help string
}

var (
	flagName     = regexp.MustCompile(`^--[a-z][a-z-]*`)
	flagHelp     = regexp.MustCompile(`(?m)^ +((?:-\w, )?--.*?)  +(.*)$`)
	commandList  = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) +([A-Z].*)`)
	placeholder  = regexp.MustCompile(`^[A-Z]+$`)
	readCommands = sync.OnceValues(func() (*command, error) { return readCommand("memrt") })
)

func commandTree(t *testing.T) *command {
	t.Helper()
	root, err := readCommands()
	must(t, err)
	return root
}

func readCommand(path ...string) (*command, error) {
	call := exec.Command(binary(), slices.Concat(path[1:], []string{"--help"})...)
	call.Env = []string{"HOME=" + scratch, "MEMRT_CONFIG=" + os.DevNull}
	help, err := call.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call, err)
	}
	_, rest, _ := strings.Cut(string(help), "\n\nUsage:\n")
	rest, _, _ = strings.Cut(rest, "\nGlobal Flags:\n")
	rest, flags, _ := strings.Cut(rest, "\nFlags:\n")
	usage, rest, _ := strings.Cut(rest, "\n")
	c := &command{path: path, usage: strings.TrimSuffix(strings.TrimSpace(usage), " [flags]")}
	for _, match := range flagHelp.FindAllStringSubmatch(flags, -1) {
		if len(path) == 1 || match[1] != "-h, --help" {
			c.flags = append(c.flags, commandFlag{spelling: match[1], help: match[2]})
		}
	}
	for _, match := range commandList.FindAllStringSubmatch(rest, -1) {
		if match[1] == "memrt" { // An example.
			continue
		}
		child, err := readCommand(slices.Concat(path, match[1:2])...)
		if err != nil {
			return nil, err
		}
		child.summary = match[2]
		c.children = append(c.children, child)
	}
	slices.SortFunc(c.children, func(a, b *command) int { return slices.Compare(a.path, b.path) })
	return c, nil
}

// leaves returns the commands below c that have no subcommands.
func (c *command) leaves() (leaves []*command) {
	for _, child := range c.children {
		if len(child.children) == 0 {
			leaves = append(leaves, child)
		}
		leaves = append(leaves, child.leaves()...)
	}
	return leaves
}

func (c *command) has(flag string) bool {
	return slices.ContainsFunc(c.flags, func(f commandFlag) bool {
		return slices.Contains(strings.Fields(strings.ReplaceAll(f.spelling, ",", " ")), flag)
	})
}

func (c *command) anyHas(flag string) bool {
	return c.has(flag) || slices.ContainsFunc(c.children, func(child *command) bool { return child.anyHas(flag) })
}

// check finds a subcommand or a flag that the root command c does not know.
func (c *command) check(args []string) error {
	called := c
	for i, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-") && arg != "-":
			if flag, _, _ := strings.Cut(strings.TrimSuffix(arg, ")"), "="); !called.has(flag) && !c.has(flag) {
				return fmt.Errorf("there is no flag %s", flag)
			}
		case len(called.children) == 0, placeholder.MatchString(arg), i > 0 && strings.HasPrefix(args[i-1], "-"):
			// An argument, or a flag's value.
		default:
			at := slices.IndexFunc(called.children, func(child *command) bool { return child.path[len(child.path)-1] == arg })
			if at < 0 {
				return fmt.Errorf("there is no command %q", arg)
			}
			called = called.children[at]
		}
	}
	return nil
}
