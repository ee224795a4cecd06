// Package browser starts the user's browser.
//
// It imports only the standard library.
package browser

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// Open starts the user's browser on a link. Every user of the machine can read
// a command line, so a secret link goes by way of a private file, which cleanUp removes.
func Open(link string, secret bool) (cleanUp func(), err error) {
	cleanUp = func() {}
	if secret {
		dir, err := os.MkdirTemp("", "memrt-console-")
		if err != nil {
			return cleanUp, err
		}
		cleanUp = func() { os.RemoveAll(dir) }
		page := `<!doctype html><meta http-equiv="refresh" content="0; url=` + html.EscapeString(link) + `">`
		link = filepath.Join(dir, "open.html")
		if err := os.WriteFile(link, []byte(page), 0o600); err != nil {
			return cleanUp, err
		}
	}
	opener := exec.Command("xdg-open", link)
	if runtime.GOOS == "darwin" {
		opener = exec.Command("open", link)
	}
	// In a session of its own, the browser outlives a Ctrl-C that is meant for memrt.
	opener.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := opener.Start(); err != nil {
		return cleanUp, err
	}
	go func() { _ = opener.Wait() }() // It may last as long as the browser, and the link is printed anyway.
	return cleanUp, nil
}
