package main

import (
	"testing"

	"github.com/memrt/memrt/internal/shell"
)

func TestEveryCommandIsKnownBehindAnotherProgram(t *testing.T) {
	for _, command := range newRoot(&app{}).Commands() {
		if !command.Hidden && !shell.RunsMemrt("timeout 5 memrt "+command.Name()) {
			t.Errorf("a hook would capture what %s prints: add it to the commands in package shell", command.Name())
		}
	}
}
