package main

import (
	"errors"
	"io"
	"testing"
)

func TestAFailureEndsTheWorkAndJoinsThatOfItsCleanUp(t *testing.T) {
	err := <-meanwhile(func() {
		defer finally(func() error { return io.ErrClosedPipe })
		defer finally(func() error { return nil })
		check(io.EOF)
		t.Error("the work went on")
	})
	if !errors.Is(err, io.EOF) || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want both errors", err)
	}
}

func TestAnotherPanicIsNoFailure(t *testing.T) {
	defer func() {
		if got := recover(); got != "bug" {
			t.Errorf("got %v, want the panic", got)
		}
	}()
	t.Errorf("try returned %v", try(func() { panic("bug") }))
}
