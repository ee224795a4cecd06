package settings

import "slices"

// ServerVariables names the variables that bear on 'memrt mcp', which may open the
// store and load its models.
func ServerVariables(all []*Setting) []string {
	names := []string{"MEMRT_TOKEN", "MEMRT_PROJECT", "MEMRT_CONFIG"}
	ofStore := []string{"redact", "plugin-memory", "resident-memory", "idle-after", "mcp-plugin"}
	for _, s := range all {
		if s.Key != "json" && (s.table != ServeTable || slices.Contains(ofStore, s.name)) {
			names = append(names, s.Variable)
		}
	}
	return append(names, "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME",
		"HF_HOME", "HF_HUB_CACHE", "HF_ENDPOINT", "HF_TOKEN", "HF_HUB_OFFLINE",
		"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy")
}
