package importer

import (
	"os"
	"regexp"

	"github.com/memrt/memrt/cmd/memrt/internal/repository"
)

// workdirs finds the repository of a session's working directory, which may have been a worktree that is gone.
type workdirs struct {
	// origins holds the URL that a transcript gives for a directory that is gone, and checkouts a repository that is still there for each URL.
	origins   map[string]string
	checkouts map[string]repository.Repository
}

// claudeWorktree matches one that Claude Code made, and its repository.
var claudeWorktree = regexp.MustCompile(`^(.+?)/\.claude/worktrees/[^/]+`)

func isGone(dir string) bool {
	_, err := os.Stat(dir)
	return err != nil
}

// learn takes where a session began, and the URL of its repository or "".
func (w workdirs) learn(dir, origin string) {
	if origin == "" || dir == "" {
		return
	}
	if isGone(dir) {
		w.origins[dir] = origin
	} else if found := repository.Holding(dir); found.InGit {
		w.checkouts[origin] = found
	}
}

func (w workdirs) holding(dir string) repository.Repository {
	found := repository.Holding(dir)
	if match := claudeWorktree.FindStringSubmatch(dir); match != nil && isGone(match[0]) {
		found = repository.Holding(match[1])
		found.Root = match[0]
	} else if checkout, known := w.checkouts[w.origins[dir]]; known && checkout.Home != found.Home {
		found = checkout
		found.Root = dir
	}
	return found
}
