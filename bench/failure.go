package main

import (
	"errors"
	"fmt"
)

// A benchmark that fails has nothing left to measure. So, as in a test, the first
// error ends it: check unwinds to the nearest try, by way of each deferred finally.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// require fails unless a result is as it should be.
func require(ok bool, format string, args ...any) {
	if !ok {
		check(fmt.Errorf(format, args...))
	}
}

// try returns the failure of some work. Each goroutine that can fail begins with it.
func try(work func()) (err error) {
	defer func() { err = failureOf(recover()) }()
	work()
	return nil
}

// finally must be deferred. It adds the error of a clean-up to any failure that is under way.
func finally(cleanUp func() error) {
	err := cleanUp()
	check(errors.Join(failureOf(recover()), err))
}

// failureOf lets any other panic go on.
func failureOf(recovered any) error {
	f, ok := recovered.(failure)
	if !ok && recovered != nil {
		panic(recovered)
	}
	return f.error
}

// meanwhile starts some work, and returns a channel with room for its outcome.
func meanwhile(work func()) <-chan error {
	done := make(chan error, 1)
	go func() { done <- try(work) }()
	return done
}
