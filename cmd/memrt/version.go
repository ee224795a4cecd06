package main

import (
	goruntime "runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker in the archives of "make dist".
var release string

// version is the release's, or else what the Go toolchain stamped on the binary.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// commit is empty for a build from outside a repository.
func commit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return ""
}

func newVersion(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		RunE: func(*cobra.Command, []string) error {
			platform := goruntime.GOOS + "/" + goruntime.GOARCH
			return a.print(map[string]string{"version": version(), "commit": commit(), "go": goruntime.Version(), "platform": platform}, func(p *printer) {
				p.linef("memrt %s, built with %s for %s", version(), goruntime.Version(), platform)
			})
		},
	}
}
