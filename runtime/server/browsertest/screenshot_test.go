package browsertest_test

import (
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"
)

// fitsAPhone fails if the page is wider than a phone, and then restores the window.
// With MEMRT_TEST_SCREENSHOTS set to a folder, it saves the page there as it looks on a desk and, in the dark, on a phone.
func (p *tab) fitsAPhone(name string) {
	p.t.Helper()
	p.saveScreenshot(name)
	p.do(chromedp.EmulateViewport(360, 780))
	eval[string](p, `document.documentElement.style.colorScheme = "dark"`)
	p.await(`[document.documentElement, ...document.querySelectorAll("main, .sidebar, .sidebar nav, .time, dialog[open]")]
		.every((e) => e.scrollWidth <= e.clientWidth)`)
	p.saveScreenshot(name + "-phone")
	eval[string](p, `document.documentElement.style.colorScheme = ""`)
	p.do(chromedp.EmulateViewport(1360, 860))
}

func (p *tab) saveScreenshot(name string) {
	p.t.Helper()
	folder := os.Getenv("MEMRT_TEST_SCREENSHOTS")
	if folder == "" {
		return
	}
	p.await("true")
	picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	check(p.t, err)
	check(p.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
}
