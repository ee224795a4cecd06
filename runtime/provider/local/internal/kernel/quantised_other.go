//go:build !amd64 || purego

package kernel

func hasQuantised() bool { return false }

func quantiseRow([]weightBlock, int, []float32) { panic("kernel: no quantised product") }

func quantiseInput([]inputBlock, Panel, int) { panic("kernel: no quantised product") }

func multiplyQuantised(Panel, int, *Quantised, *Scratch) { panic("kernel: no quantised product") }
