// Command ledger adds up "test.paid" events for each entity, and misbehaves when one tells it to.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/memrt/memrt/sdk"
)

// variant is set by the linker, and says how the state is kept: "tables", "entities", "segments",
// "unsealable" or "unloadable". "doubled" is a later version of "tables".
var variant = "tables"

type payment struct {
	Cents int64  `json:"cents"`
	Do    string `json:"do,omitempty"`
}

type balance struct {
	Entity string `json:"entity"`
	Cents  int64  `json:"cents"`
}

type question struct {
	Do string `json:"do,omitempty"`
}

// carried is what a plugin with tables must not rely on.
var carried int

var hoard []byte

func misbehave(how string, notes *sdk.Table[string]) error {
	switch how {
	case "reject":
		return errors.New("told to reject")
	case "panic":
		panic("told to panic")
	case "print":
		fmt.Println("told to print")
	case "long key":
		notes.Put(strings.Repeat("k", 5000), "")
	case "long row":
		notes.Put("k", strings.Repeat("v", 2<<20))
	case "many rows":
		for i := 0; ; i++ {
			notes.Put(fmt.Sprint(i), "")
		}
	case "bulk":
		notes.Put("bulk", strings.Repeat("v", 300<<10))
	case "note":
		note, _ := notes.Get("shared")
		notes.Put("shared", note+"x")
	case "read note":
		notes.Get("shared")
	}
	if strings.HasPrefix(how, "hoard") {
		fmt.Println(how)
		hoard = make([]byte, 128<<20)
	}
	return nil
}

func withTables(options ...sdk.Option) {
	p := sdk.New("ledger", variant, options...)
	sums, notes := sdk.NewTable[int64](p, "sums"), sdk.NewTable[string](p, "notes")
	sdk.On(p, "test.paid", func(e sdk.Event, paid payment) error {
		if variant == "doubled" {
			paid.Cents *= 2
		}
		carried++
		sum, _ := sums.Get(e.EntityID)
		sums.Put(e.EntityID, sum+paid.Cents)
		return misbehave(paid.Do, notes)
	})
	sdk.Query(p, "balances", func(q question) ([]balance, error) {
		all := []balance{}
		for entity, cents := range sums.All() {
			all = append(all, balance{entity, cents})
		}
		return all, misbehave(q.Do, notes)
	})
	sdk.Query(p, "notes", func(struct{}) (all []string, _ error) {
		for _, note := range notes.Prefix("shared") {
			all = append(all, note)
		}
		slices.Sort(all)
		return all, nil
	})
	sdk.Query(p, "carried", func(struct{}) (int, error) { return carried, nil })
	sdk.Export(p)
}

func withSegments() {
	p, sums := sdk.New("ledger", variant), map[string]int64{}
	sdk.On(p, "test.paid", func(e sdk.Event, paid payment) error {
		if err := misbehave(paid.Do, nil); err != nil {
			return err
		}
		sums[e.EntityID] += paid.Cents
		return nil
	})
	sdk.Segments(p, func() []byte {
		if variant == "unsealable" {
			panic("told not to seal")
		}
		segment, _ := json.Marshal(sums)
		return segment
	}, func(segment []byte) error {
		var more map[string]int64
		err := json.Unmarshal(segment, &more)
		for entity, cents := range more {
			sums[entity] += cents
		}
		if variant == "unloadable" {
			panic("told not to load")
		}
		return err
	})
	sdk.Query(p, "balances", func(question) ([]balance, error) {
		all := []balance{}
		for _, entity := range slices.Sorted(maps.Keys(sums)) {
			all = append(all, balance{entity, sums[entity]})
		}
		return all, nil
	})
	sdk.Export(p)
}

func init() {
	switch variant {
	case "tables", "doubled":
		withTables()
	case "entities":
		withTables(sdk.PerEntity())
	default:
		withSegments()
	}
}

func main() {}
