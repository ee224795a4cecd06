package capture

import (
	"encoding/json"
	"testing"
)

func TestOnlyMemrtsOwnToolsAreSkipped(t *testing.T) {
	for own, tools := range map[bool][]string{
		true: {
			"mcp__memrt__prime_recall", "mcp__memrt__memrt_tally__total", "mcp__plugin_team_memrt__prime_recall", "mcp__memrt-work__prime_forget",
			"mcp_memrt_prime_recall", "memrt__prime_recall", "mcp__brain__memrt_remember", "mcp_brain_memrt_why_not", "MCP:memrt_remember",
		},
		false: {
			"mcp__allsource__prime_recall", "mcp_allsource_prime_recall", "allsource__prime_recall", "MCP:prime_recall", "prime_factors",
			"mcp__github__search_memrt_issues", "mcp__memrt_docs__search", "Bash",
		},
	} {
		for _, tool := range tools {
			if o := (Observation{Kind: ToolCall, Tool: tool, Output: json.RawMessage(`{"nodes": []}`)}); o.IsOwnCall() != own {
				t.Errorf("%s is memrt's own: got %t", tool, !own)
			}
		}
	}
}
