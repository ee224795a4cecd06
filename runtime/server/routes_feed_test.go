package server_test

func init() {
	walks = append(walks, func(d *daemon) {
		d.send("GET /api/v1/feed?cursor=old&wait=60", "").has(200, `{"tenant": "default", "status": "ok"}`)
	})
}
