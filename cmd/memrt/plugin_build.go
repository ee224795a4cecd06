package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/memrt/memrt/cmd/memrt/internal/scaffold"
)

func newPluginBuild(a *app) *cobra.Command {
	var output string
	var updateSDK bool
	cmd := &cobra.Command{
		Use:   "build DIR",
		Short: "Compile a plugin to WebAssembly",
		Long: `Compile the plugin in DIR: one made by 'plugin new', a Go package in a larger
module, or a lone main.go. The same source and toolchain give the same bytes.`,
		Example: "  memrt plugin build tickets -o tickets.wasm",
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := args[0]
			if updateSDK {
				if err := scaffold.UpdateSDK(dir); err != nil {
					return err
				}
			}
			a.warnOfOtherSDK(dir)
			output := cmp.Or(output, filepath.Join(dir, "plugin.wasm"))
			if err := scaffold.Build(cmd.Context(), dir, output); err != nil {
				return err
			}
			return a.printBuilt(output)
		},
	}
	cmd.Flags().VarP(nonEmpty(&output), "output", "o", "write the module to `FILE` (default DIR/plugin.wasm)")
	cmd.Flags().BoolVar(&updateSDK, "update-sdk", false, "first replace DIR's copy of the SDK with this memrt's")
	return cmd
}

func (a *app) warnOfOtherSDK(dir string) {
	if scaffold.SDKDiffers(dir) {
		a.warn("the plugin's copy of the SDK is not this memrt's: 'memrt plugin build --update-sdk' refreshes it")
	}
}

func (a *app) printBuilt(path string) error {
	module, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	hash := sha256.Sum256(module)
	built := map[string]any{"file": path, "bytes": len(module), "hash": hex.EncodeToString(hash[:])}
	return a.print(built, func(p *printer) { p.linef("Built %s (%s).", bold(path), byteSize(uint64(len(module)))) })
}
