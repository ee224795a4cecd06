// Command find prints the files of a data directory that hold a text. It is package datatest
// for the tests of the binary, which cannot import it.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/memrt/memrt/runtime/internal/datatest"
	"github.com/memrt/memrt/runtime/internal/vfs"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: find DIRECTORY TEXT")
	}
	files, err := datatest.Find(vfs.OS(), os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range files {
		fmt.Println(f.Path)
	}
}
