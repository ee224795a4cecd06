package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func TestTheArchiveIsSmallAndReadsAsOCIAndAsDockers(t *testing.T) {
	check(t, validate.Index(ociIndex(t)))
	check(t, validate.Image(must(tarball.ImageFromPath(archive(t), nil))(t)))
	if size := must(os.Stat(archive(t)))(t).Size(); size > 50<<20 {
		t.Errorf("the image has %d MiB", size>>20)
	}
}

func TestTheImageRunsAsItsUser(t *testing.T) {
	c := newContainer(t)
	if trusted := strings.Count(string(must(os.ReadFile(c.root+authoritiesPath))(t)), "BEGIN CERTIFICATE"); trusted < 80 {
		t.Errorf("the image trusts %d authorities", trusted)
	}
	c.run("remember", "Deploys are frozen on Fridays")
	token := c.run("token", "create", "ops", "--all-tenants")
	url, stop := c.serve(c.config.Cmd...)
	c.config.Env = append(c.config.Env, "MEMRT_TOKEN="+token, "TZ=Asia/Kolkata")
	if found := c.run("recall", "deploys", "--arms", "bm25", "--server", url, "--wait", "4m"); !strings.Contains(found, "frozen on Fridays") {
		t.Errorf("recalled %q", found)
	}
	stop()

	if os.Geteuid() != 0 {
		return // Every file is this user's.
	}
	check(t, filepath.Walk(c.root, func(name string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		name, owner := strings.TrimPrefix(name, c.root), info.Sys().(*syscall.Stat_t).Uid
		if stored := strings.HasPrefix(name, home); stored != (owner != 0) || !stored && name != "/tmp" && info.Mode().Perm()&0o022 != 0 {
			t.Errorf("%s is user %d's, with the mode %s", name, owner, info.Mode())
		}
		return nil
	}))
}
