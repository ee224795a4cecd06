package bind

import "testing"

func TestText(t *testing.T) {
	for _, c := range []struct{ eventType, payload, want string }{
		{"agent.message.recorded", `{"speaker":"Ann","text":"a\nb"}`, "Ann: a\nb"},
		{"agent.message.recorded", `{"speaker":"","text":"hi"}`, "hi"},
		{"agent.memory.observed", `{"key":"style","value":"concise","confidence":0.8}`, "style: concise"},
		{"agent.memory.observed", `{"key":"port","value":8080}`, "port: 8080"},
		{"agent.memory.corrected", `{"key":"k","value":{"a":["x\ny"]},"supersedes":"e1"}`, "k: {\"a\":[\"x\ny\"]}"},
		{"agent.memory.retracted", `{"key":"k","supersedes":"e1","reason":"stale"}`, "stale"},
		{"agent.memory.retracted", `{"key":"k","supersedes":"e1","reason":null}`, ""},
		{"agent.decision.recorded", `{"action":"refund","memory_event_ids":["e1"]}`, "refund"},
		{"agent.run.started", `{"idempotency_key":"k","step":"plan"}`, "plan"},
		{"agent.run.completed", `{}`, ""},
		{"agent.run.failed", `{"error":"timeout","step":"fetch"}`, "fetch\ntimeout"},
		{"agent.tool.observed", `{"tool":"sh","input":{"cmd":"ls \\"},"output":["a","",1],"failed":false}`, "sh: ls \\\na"},
		{"prime.node.created", `{"id":"n","node_type":"t","properties":{"a":"x","b":{"c":["y"]},"n":1}}`, "x\ny"},
		{"prime.node.deleted", `{"text":"no"}`, ""},
		{"prime.edge.created", `{"source":"a","target":"b","relation":"owns","properties":{"why":"bought"}}`, "owns: bought"},
		{"prime.edge.created", `{"source":"a","target":"b","relation":"owns"}`, ""},
		{"prime.edge.deleted", `{"text":"no"}`, ""},
		{"shop.sold", `{"inner":{"text":"no"},"te\u0078t":"yes"}`, "yes"},
		{"shop.sold", `{"text":["no"]}`, ""},
	} {
		if got := Text(c.eventType, []byte(c.payload)); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.eventType, c.payload, got, c.want)
		}
	}
}

func TestNodeTextIsThatOfItsMergedProperties(t *testing.T) {
	var node Node
	for _, step := range []struct{ eventType, properties, want string }{
		{nodeUpdated, `{"a":"early"}`, ""},
		{nodeCreated, `{"b":"one","a":"two"}`, "one\ntwo"},
		{nodeUpdated, `{"c":"three","b":"uno"}`, "uno\ntwo\nthree"},
		{"other", `{"b":"ignored"}`, "uno\ntwo\nthree"},
		{nodeUpdated, `{"a":null,"c":3}`, "uno"},
		{nodeUpdated, `{"e":"four","a":"back"}`, "uno\nfour\nback"},
		{nodeUpdated, `{"b":null,"f":"five"}`, "four\nback\nfive"},
		{nodeUpdated, `{"a":"again"}`, "four\nagain\nfive"},
		{nodeCreated, `{"d":"anew"}`, "anew"},
		{nodeDeleted, `{}`, ""},
		{nodeUpdated, `{"a":"late"}`, ""},
	} {
		node.Fold(step.eventType, []byte(`{"properties":`+step.properties+`}`))
		if got := node.Text(); got != step.want {
			t.Errorf("after %s %s: got %q, want %q", step.eventType, step.properties, got, step.want)
		}
	}
}
