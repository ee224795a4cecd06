package server

import (
	"cmp"
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/memrt/memrt/runtime/internal/fault"
)

//go:embed console/index.html console/icon.svg console/*.js console/views/*/*.js console/style/*.css
var consoleFiles embed.FS

// consolePolicy lets the page run its own files and call its own server. With
// Trusted Types required and no policy allowed, no string can become markup.
const consolePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// consoleTypes stands in for package mime, whose answers a system's own tables
// can change. A browser refuses a module of the wrong type.
var consoleTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Console returns the web console, for [Config.Mounts]. Its files are public and
// hold nothing of the store, which the page reads through the API.
func Console() Mount {
	return Mount{Pattern: "/", Public: true, Handler: func(*Server) http.Handler { return http.HandlerFunc(serveConsole) }}
}

func serveConsole(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
	data, err := fs.ReadFile(consoleFiles, "console/"+name)
	if err != nil {
		refuse(w, fault.NotFound("there is nothing at %.80q; the console is at /, and /openapi.json lists the routes", r.URL.Path))
		return
	}
	header := w.Header()
	header.Set("Content-Type", consoleTypes[path.Ext(name)])
	header.Set("Content-Security-Policy", consolePolicy)
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	_, _ = w.Write(data) // The caller has gone, and there is nobody to tell.
}
