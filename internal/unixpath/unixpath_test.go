package unixpath

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/adrg/xdg"
)

func tree(t *testing.T) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.MkdirAll(root+"/real/deep/er", 0o700)
	}
	for link, target := range map[string]string{
		"near": "real/deep", "far": root + "/real", "twice": "near/er/", "real/deep/up": "../../near/..", "loop": "loop", "broken": "nowhere",
	} {
		if err == nil {
			err = os.Symlink(target, root+"/"+link)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestResolveAgreesWithFilepath(t *testing.T) {
	root := tree(t)
	for _, name := range []string{"", "real", "near", "near/er", "far/deep", "twice", "near/up", "near/up/deep/up"} {
		want, err := filepath.EvalSymlinks(root + "/" + name)
		if got := Resolve(root + "/" + name); got != want || err != nil {
			t.Errorf("%s is %s, want %s (%v)", name, got, want, err)
		}
		if got := Resolve(root + "/" + name + "/not/there"); got != want+"/not/there" {
			t.Errorf("what is missing under %s is %s", name, got)
		}
	}
	for _, name := range []string{root + "/loop/a", root + "/broken/a", "/"} {
		if got := Resolve(name); got != name {
			t.Errorf("%s is %s", name, got)
		}
	}
}

func TestGlobAgreesWithFilepath(t *testing.T) {
	root := tree(t)
	for _, pattern := range []string{"*", "*/deep", "near/?r", "[nt]*/*", "[", "none*"} {
		want, _ := filepath.Glob(root + "/" + pattern)
		if got := Glob(root + "/" + pattern); !slices.Equal(got, want) {
			t.Errorf("%s matches %v, want %v", pattern, got, want)
		}
	}
}

// The runtime finds its other directories with xdg, and a store that moved would seem lost.
func TestHomesAgreeWithXDG(t *testing.T) {
	t.Cleanup(xdg.Reload)
	for _, home := range []string{"/home/someone", ""} {
		for _, set := range []string{"", "/elsewhere", "relative", "~/x", "$HOME/y"} {
			t.Setenv("HOME", home)
			t.Setenv("XDG_CONFIG_HOME", set)
			t.Setenv("XDG_DATA_HOME", set)
			xdg.Reload()
			if Home() != xdg.Home || ConfigHome() != xdg.ConfigHome || DataHome() != xdg.DataHome {
				t.Errorf("with %q and %q: %s and %s, want %s and %s", home, set, ConfigHome(), DataHome(), xdg.ConfigHome, xdg.DataHome)
			}
		}
	}
}
