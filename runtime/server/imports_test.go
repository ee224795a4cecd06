package server_test

import (
	"testing"

	"github.com/memrt/memrt/runtime"
)

func TestMarkdownKeepsToTheProjectsOfItsToken(t *testing.T) {
	d := newDaemon(t)
	web := d.bearer("acme", runtime.Grant{Projects: []string{"web"}, Rights: []runtime.Right{runtime.RightWrite}})
	admin := d.bearer("acme", rights(runtime.RightAdmin))
	file := func(project, text string) string {
		return `{"project": "` + project + `", "documents": [{"name": "CLAUDE.md", "text": "` + text + `"}]}`
	}
	d.send("POST /api/v1/markdown", file("shop", "Use tabs."), admin...).has(200, `{"added": 1}`)
	d.send("POST /api/v1/markdown", file("shop", "Use spaces."), web...).has(403, `{}`)
	d.send("POST /api/v1/markdown", `{"documents": [{"name": "CLAUDE.md", "text": "Use spaces."}]}`, web...).has(200, `{"added": 1, "removed": 0}`)
	d.send("POST /api/v1/markdown", file("web", "# Style\\nUse both."), admin...).has(200, `{"added": 1, "removed": 1}`)
	d.send("POST /api/v1/markdown", file("shop", "Use tabs."), admin...).has(200, `{"added": 0, "duplicates": 1}`)

	d.send("POST /api/v1/markdown", `{"documents": [{"name": "/a.md", "text": "For all."}]}`, admin...).has(200, `{"added": 1}`)
	d.send("POST /api/v1/markdown", `{"documents": [{"name": "/a.md", "path": "/a.md", "text": "For all."}]}`, web...).has(200, `{"added": 1, "removed": 0}`)
}
