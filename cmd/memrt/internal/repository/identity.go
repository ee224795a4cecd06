package repository

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"

	"github.com/memrt/memrt/internal/places"
	"github.com/memrt/memrt/internal/unixpath"
)

const (
	// markFile is in the git directory. It names no project, so one that comes in an archive can claim none.
	markFile   = "memrt-mark"
	markFormat = "memrt-mark 1 "

	maxConfigBytes = 1 << 20
)

// identity reads what the git directory says of which repository this is.
func (r Repository) identity() (id places.Identity) {
	if r.git == "" {
		return id
	}
	if origin := r.origin(); origin != "" {
		id.Origin = places.Digest(origin)
	}
	path := unixpath.Join(r.git, markFile)
	mark, isMark := strings.CutPrefix(readFile(path, maxPointerBytes), markFormat)
	var stat syscall.Stat_t
	if isMark && syscall.Lstat(path, &stat) == nil {
		id.Mark, id.Stamp = strings.TrimSpace(mark), fmt.Sprint(stat.Ino, "-", changedNanos(&stat))
	}
	return id
}

// mark gives the git directory a mark, unless it has one or cannot be written.
func (r Repository) mark() {
	path := unixpath.Join(r.git, markFile)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return
	}
	_, err = fmt.Fprintf(file, "%s%016x%016x\n", markFormat, rand.Uint64(), rand.Uint64())
	if errors.Join(err, file.Sync(), file.Close()) != nil {
		_ = os.Remove(path) // The next call tries again.
	}
}

// origin returns where the repository was cloned from, in one spelling: a host and a
// path, or the home of a repository on this machine. It is empty if there is none.
func (r Repository) origin() string {
	url := r.setting(`remote "origin"`, "url")
	scheme, rest, hasScheme := strings.Cut(url, "://")
	host, path, hasColon := strings.Cut(url, ":")
	switch {
	case url == "":
		return ""
	case hasScheme && scheme == "file":
		return r.localOrigin(rest)
	case hasScheme:
		host, path, _ = strings.Cut(rest, "/")
	case !hasColon || strings.Contains(host, "/"):
		return r.localOrigin(url)
	}
	// One server has a port for ssh and another for https, and some have a name for each.
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	host = strings.TrimPrefix(strings.ToLower(host), "ssh.")
	path, _, _ = strings.Cut(path, "?")
	path = strings.TrimSuffix(strings.Trim(strings.ToLower(path), "/"), ".git")
	if host == "dev.azure.com" {
		path = strings.Replace(strings.TrimPrefix(path, "v3/"), "/_git/", "/", 1)
	}
	return host + "/" + path
}

func (r Repository) localOrigin(path string) string {
	return strings.TrimSuffix(from(r.Home, path), "/.git")
}

// setting returns the first value of a key in a section of the repository's own config, as git writes them.
func (r Repository) setting(section, key string) string {
	inSection := false
	for line := range strings.Lines(readFile(unixpath.Join(r.git, "config"), maxConfigBytes)) {
		line = strings.TrimSpace(line)
		if header, isHeader := strings.CutPrefix(line, "["); isHeader {
			header, line, _ = strings.Cut(header, "]")
			inSection = strings.EqualFold(header, section)
		}
		if name, value, _ := strings.Cut(line, "="); inSection && strings.EqualFold(strings.TrimSpace(name), key) {
			return settingValue(value)
		}
	}
	return ""
}

// settingValue drops a value's quotes, or else the comment after it.
func settingValue(value string) string {
	if quoted, ok := strings.CutPrefix(strings.TrimSpace(value), `"`); ok {
		value, _, _ = strings.Cut(quoted, `"`)
	} else if comment := strings.IndexAny(value, "#;"); comment >= 0 {
		value = value[:comment]
	}
	return strings.TrimSpace(value)
}
