package capture_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/memrt/memrt/runtime/capture"
	"github.com/memrt/memrt/runtime/event"
)

// noise is the random part of a test's secret, put together here so that no
// scanner finds one in the source.
func noise(length int) string { return strings.Repeat("q7Zx4Kp9", length/8+1)[:length] }

func quote(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

func armoured(word string) string { return "-----" + word + " RSA PRIVATE" + " KEY-----" }

func secrets() []string {
	n := noise(40)
	return []string{
		"AK" + "IA" + strings.ToUpper(noise(16)), "aws_secret_access_key = " + n, "AI" + "za" + noise(35),
		"gh" + "p_" + noise(36), "github" + "_pat_" + n, "gl" + "pat-" + noise(20), "xo" + "xb-12345-" + noise(24),
		"s" + "k-ant-api03-" + n, "s" + "k-" + n, "s" + "k_live_" + noise(24), "h" + "f_" + noise(34), "np" + "m_" + noise(36),
		"ey" + "J" + noise(20) + ".ey" + "J" + noise(900) + "." + n, `line\n` + "s" + "k-" + n, "\x1b[32m" + "s" + "k-" + n,
		armoured("BEGIN") + "\n" + n + "\n" + armoured("END"),
		"postgres://app:" + noise(8) + "@db/x", "redis://:" + noise(6) + "@h", "https://a:p@" + noise(6) + "@h/x", "amqp://a:x/" + noise(6) + "@h",
		"\nDB_PASSWORD=two " + noise(5) + "\n", "\nexport API_TOKEN='" + noise(5) + "'", "\n  3→SMTP_PASS=" + noise(4) + "\n", "STRIPE_KEY=" + n,
		"PGPASSWORD=" + noise(5), "password: " + noise(7), `{"client_secret": "` + noise(9) + `"}`, `{\"password\":\"` + noise(9) + `\"}`,
		`apiKey := "` + n + `"`, `env["API_KEY"] = "` + n + `"`, `-H "Authorization: Basic ` + noise(12) + `"`, "Bearer " + n, "https://h/?a=1&token=" + noise(12) + "&b=2",
		"mysql --password " + noise(6), "curl -u me:" + noise(6), "AccountKey=" + n + "==;", "//registry/:_authToken=" + n, "'X-Api-Key: " + n + "'",
		"mysql -uroot -p" + noise(6), "sshpass -p " + noise(6), "docker login -u me -p '" + noise(6) + "'", "redis-cli -a " + noise(6), "curl --user=me:" + noise(6),
		"login me password " + noise(8), "the password is " + noise(8), "ENV API_KEY " + n, "CREATE USER a WITH PASSWORD '" + noise(5) + "';", "identified by '" + noise(5) + "'",
		"<password>" + noise(5) + "</password>", `<add key="ApiKey" value="` + noise(6) + `"/>`, "\n 7→- name: DB_PASSWORD\n 8→  value: " + noise(6) + "\n",
		"password: |\n  " + noise(6) + "\n  " + noise(6) + "\nnext:", `os.Setenv("API_KEY", "` + noise(5) + `")`, `const apiKey: string = "` + n + `"`,
		"X-Api-Key:" + n, `"Authorization:Bearer ` + noise(8) + `"`, "\nDB_PASSWORD_PROD=" + noise(5) + "\n", "GITHUB_PAT=" + n, "PASS=" + noise(8), "https://" + n + "@h/x",
		"discord.com/api/" + "webhooks/1/" + n, "\x1b[32mDB_PASSWORD\x1b[0m=" + noise(6), "k.pem-7-" + n + "\nk.pem-8-" + noise(4) + "\n" + armoured("END"),
		`{"value": "` + noise(6) + `", "name": "Password"}`, `{\"Value\":\"` + noise(6) + `\",\"Key\":\"api_key\"}`, "\n 7→- value: " + noise(6) + "\n 8→  name: DB_PASSWORD\n",
		`<add value="` + noise(6) + `" key="ApiKey"/>`, `{"secrets": {"db": "}` + noise(6) + `", "eu": {"mail": "` + noise(6) + `"}}}`, "SECRETS = {\n 2→ 'db': '" + noise(6) + "'}",
		"mem" + "rt_" + noise(52), `"api_keys": ["` + n + `"]`, `{"credentials": {"db": "` + n + `"}}`, "\nsecrets:\n  db: " + n + "\n  mail: " + noise(6) + "\nnext:",
		"\nstringData:\n  db: " + n + "\n", `"args": ["--password", "` + noise(6) + `"]`, `"SecretString": "` + noise(6) + `"`,
		"<private>" + n + "</private>", "<PRIVATE>a<private>b</private>" + n + "</Private >",
	}
}

func TestSecretsAreRemovedAndTheRestKept(t *testing.T) {
	for _, secret := range secrets() {
		text := "before " + secret + " after"
		o := capture.Observation{Text: text, Output: quote(map[string]any{"stdout": []string{text}})}
		o.Sanitise()
		for _, got := range []string{o.Text, string(o.Output)} {
			if strings.Contains(strings.ToLower(got), "q7zx") || !o.Redacted || !strings.Contains(got, "before") || !strings.Contains(got, "after") {
				t.Errorf("%.90q became %.90q", text, got)
			}
		}
	}
}

func TestSecretsThatOnlyTheStructureShows(t *testing.T) {
	n := noise(12)
	for _, data := range []string{
		`{"password": "` + n + `"}`, `{"headers": {"Authorization": ["` + n + `"]}}`, `{"name": "DB_PASSWORD", "value": "` + n + `"}`,
		`"\u003cprivate\u003e` + n + `"`, `["+<private>", "+` + n + `", "+</private>"]`, `{"gh` + `p_` + noise(36) + `": 1, "gh` + `p_` + noise(37) + `": 2}`,
		string(quote([]string{armoured("BEGIN"), n, armoured("END")})), string(quote(armoured("BEGIN") + n)), `not JSON, password=` + n,
		`{"password": {"value": "` + n + `"}}`, `{"value": "` + n + `", "type": "text", "name": "Password"}`, `{"password": {"name": "db", "value": "` + n + `"}}`,
		`{"secrets": {"db": "` + n + `", "eu": {"mail": ["` + n + `"]}}}`, `{"secrets": [{"name": "db", "value": "` + n + `"}]}`,
		`{"api_keys": ["` + n + `"]}`, `{"credentials": {"db": "` + n + `"}}`, `{"args": ["-v", "--password", "` + n + `"]}`,
	} {
		o := capture.Observation{Input: json.RawMessage(data)}
		if o.Sanitise(); strings.Contains(string(o.Input), "q7Zx") || !o.Redacted {
			t.Errorf("%s became %s", data, o.Input)
		}
		checkSanitised(t, o)
	}
}

func TestAnEditIsJudgedByItsFile(t *testing.T) {
	old, replacement := noise(12), noise(13)
	for _, c := range []struct{ file, old, replacement, kept string }{
		{"DB_PASSWORD=" + old + "\n", old, replacement, "a.txt"},
		{"<private>\nmy " + old + "\n</private>", "my " + old, "my " + replacement, "a.txt"},
		{"<private>\n" + old + "\n</private>\nPORT=80", "PORT=80", "PORT=81", "PORT=81"},
		{"DB_PASSWORD=" + old + "\nPORT=80", "DB_PASSWORD=" + old + "\nPORT=80", "DB_PASSWORD=" + replacement + "\nPORT=81", "PORT=81"},
	} {
		o := capture.Observation{
			Input:  quote(map[string]string{"file_path": "a.txt", "old_string": c.old, "new_string": c.replacement}),
			Output: quote(map[string]any{"originalFile": c.file, "oldString": c.old, "newString": c.replacement, "lines": []string{" " + old}}),
		}
		if o.Sanitise(); strings.Contains(string(o.Input)+string(o.Output), "q7Zx") || !strings.Contains(string(o.Input), c.kept) || !o.Redacted {
			t.Errorf("an edit of %q became %s and %s", c.file, o.Input, o.Output)
		}
		checkSanitised(t, o)
	}
}

func TestColoursAreDropped(t *testing.T) {
	o := capture.Observation{Text: "\x1b[1;31mFAIL\x1b[0m 2\x1b[K"}
	if o.Sanitise(); o.Text != "FAIL 2" || o.Redacted {
		t.Errorf("got %+v", o)
	}
}

func TestHashesAndCodeAreLeftAlone(t *testing.T) {
	for _, text := range []string{
		"commit 3f786850e387550fdab836ed7e6dc881de23001b", "h1:" + noise(43) + "=", "550e8400-e29b-41d4-a716-446655440000", "sha512-" + noise(86),
		`token := r.Header.Get("Authorization")`, "password: string;", "  password: string\n", "if password == other {", "Password: cfg.Password,", "connect(password=password, a=1)",
		`secret = os.environ["SECRET"]`, "API_KEY=${API_KEY}", "DB_PASSWORD=\nNEXT=1", "MAX_TOKENS=4096", "PWD=/home/a1b2c3d4", "CACHE_KEY=users", `token: "identifier"`,
		`fmt.Print("Password: ")`, "task-runner-for-integration-tests", "sk-learn-compatible-estimators", "http://localhost:8080/@scope/x", "git@host:a/b.git",
		"We limit per token: addresses are shared.", "--- PASS: TestLimit2 (0.01s)", "Bearer authentication is used", "private int x; List<privateThing> y", "node:secret:a1b2c3d4e5",
		"password_file: /run/pw1", "docker run -u 1000:1000 x", "the secret: nobody reads it", "-----BEGIN PUBLIC KEY-----", "token = base64.b64encode(raw)", "id-token: write",
		"def __init__(self, passwd=None):", "case userPassword: // 3.2", `headers["Authorization"] = "Basic %s" % auth`,
		"mkdir -p a1/b2", "mysql -p shop", "docker run --name mysql -p 3306:3306 x", "the password sha256sum", "password auth_test.go:41", `pick("password", "email")`,
		"--password <password> x", "- name: LOG_LEVEL\n  value: debug123", "PASS=0", "bin/password:12:x", "secret:a1b2c3d4e5", "ssh://git@host/a", "password: |\n",
		`[{"name": "LOG", "value": "debug123"}, {"name": "PASSWORD"}]`, "- name: LOG\n  value: debug123\n- name: DB_PASSWORD", "secrets: inherit", "secrets = {}", "secrets: { db: env.DB }",
		"secrets:\n  - db_password\n", "secrets:\n  token: ${{ secrets.TOKEN2 }}\n", `tokens = ["the", "cat"]`, `"tokens": {"input": 12345}`, `["--password", "--verbose"]`,
	} {
		o := capture.Observation{Text: text, Input: quote(map[string]any{"text": text, "max_tokens": 4096, "secrets": []string{}, "title": "kept", "authorizations": []string{"approved"}, "tokens": []any{"the", 12345}, "idempotency_key": noise(20)})}
		if o.Sanitise(); o.Text != text || o.Redacted || o.Trimmed {
			t.Errorf("%q became %q", text, o.Text)
		}
	}
}

func TestHugeAndBinaryOutputIsTrimmedAfterRedaction(t *testing.T) {
	long := strings.Repeat("a line of output\n", 20_000)
	for name, output := range map[string]any{
		"long": "first\n" + long + "<private>" + long + noise(9) + "</private>last", "many": strings.Fields(long),
		"binary": strings.Repeat("\x00\x01PK", 100), "image": map[string]string{"data": strings.Repeat("iVBORw0K", 9000)},
	} {
		o := capture.Observation{Output: quote(output)}
		o.Sanitise()
		if got := string(o.Output); !o.Trimmed || !strings.Contains(got, "[trimmed: ") || strings.Contains(got, "q7Zx") ||
			name == "long" && (!strings.HasPrefix(got, `"first`) || !strings.HasSuffix(got, `last"`)) {
			t.Errorf("%s became %.200s", name, got)
		}
		checkSanitised(t, o)
	}
}

// A rule that read to the end from every start would take minutes on these.
func TestRepeatedOpeningsAreReadOnce(t *testing.T) {
	for _, unit := range []string{"<private", "eyJ-", "sk-a-", "://a:", "token=", `token="a`, "-----BEGIN ", " --token", "\nA_KEY=a ", "cookie: a ", "secret: |\n", " mysql -p", `("a","`, "<secret>", "value:", `secrets={"`, "tokens=[", "secrets:\n "} {
		o := capture.Observation{Text: strings.Repeat(unit, 500_000/len(unit))}
		o.Sanitise()
		checkSanitised(t, o)
	}
}

// checkSanitised holds an observation to what Sanitise promises of any input.
func checkSanitised(t *testing.T, o capture.Observation) {
	t.Helper()
	again := o
	if again.Sanitise(); !reflect.DeepEqual(again, o) {
		t.Errorf("sanitising again changed\n%.300q %.300s to\n%.300q %.300s", o.Text, o.Input, again.Text, again.Input)
	}
	if size := max(len(o.Text), len(o.Input), len(o.Output)); size > capture.MaxFieldBytes {
		t.Errorf("a field has %d bytes", size)
	}
	e := event.Event{Type: "t", EntityID: "e", Payload: quote(o)}
	if err := e.Normalize(); err != nil || e.Payload == nil {
		t.Errorf("the log would refuse it: %v", err)
	}
}

func FuzzSanitise(f *testing.F) {
	for _, secret := range secrets() {
		f.Add(secret, []byte(quote(map[string]string{"token": secret})))
	}
	f.Add("\xff<private>", []byte(`{"a": "\ud800", "a": `+strings.Repeat("[", 200)+strings.Repeat("]", 200)+"}"))
	f.Fuzz(func(t *testing.T, text string, input []byte) {
		o := capture.Observation{Text: text + " gh" + "p_" + strings.Repeat("Canary0", 6), Input: input}
		if o.Sanitise(); strings.Contains(o.Text, "Canary0Canary0") && !strings.Contains(text, "Canary0") {
			t.Errorf("the token is still in %q", o.Text)
		}
		checkSanitised(t, o)
	})
}
