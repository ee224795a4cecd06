package browsertest_test

import (
	"bufio"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/adrg/xdg"
	"github.com/chromedp/chromedp"

	"github.com/memrt/memrt/internal/plugintest"
	"github.com/memrt/memrt/runtime"
	"github.com/memrt/memrt/runtime/internal/broker/brokertest"
)

var installed = sync.OnceValues(func() (string, error) {
	path := filepath.Join(xdg.StateHome, "bin", "memrt") // The folder ends with the tests.
	return path, plugintest.Install(path)
})

// program returns a run of the real memrt on a data directory.
func program(t *testing.T, dir string, arguments ...string) *exec.Cmd {
	t.Helper()
	binary, err := installed()
	check(t, err)
	command := exec.CommandContext(t.Context(), binary, arguments...)
	command.Dir = dir // It is in no repository.
	command.Env = append(os.Environ(), "MEMRT_DATA="+dir, "MEMRT_EMBEDDER=none", "MEMRT_AUTOSTART=0", "MEMRT_SERVER=", "MEMRT_TOKEN=",
		"XDG_CACHE_HOME="+plugintest.CacheHome(), "XDG_STATE_HOME="+xdg.StateHome)
	return command
}

// keepRunning starts a command, and returns the first line that it prints and a way to press Ctrl-C.
func keepRunning(t *testing.T, command *exec.Cmd) (line string, interrupt func()) {
	t.Helper()
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	interrupt = sync.OnceFunc(func() {
		_ = command.Process.Signal(os.Interrupt) // The test's end may have killed it.
		_ = command.Wait()
	})
	t.Cleanup(interrupt)
	line, err = bufio.NewReader(output).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line), interrupt
}

// tour opens each view on the daemon's story.
func (p *tab) tour() {
	p.t.Helper()
	for _, view := range [][3]string{
		{"view=memories", "main", "Deploy after dusk"},
		{"view=timeline", ".event", "Thursday"},
		{"view=entity&entity=team:ops&event=day", ".panel", "Tuesday"},
		{"view=recall&q=deploy&expect=day", ".verdict", "superseded"},
		{"view=graph", ".node", "Ledger"},
		{"view=provenance", ".action", "ship the release"},
		{"view=plugins&plugin=facts", ".reads", "payload.key"},
	} {
		p.visit(view[0])
		p.sees(view[1], view[2])
		p.counts("[role=alert]", 0)
	}
}

func TestMemrtConsoleThroughStopsAndRestarts(t *testing.T) {
	needBrowser(t)
	dir := t.TempDir()
	remember := func(text string) { check(t, program(t, dir, "remember", "--global", text).Run()) }
	remember("the first note")
	link, interrupt := keepRunning(t, program(t, dir, "console", "--no-open"))
	page, secret, _ := strings.Cut(link, "#token=")

	stranger := openTab(t, page)
	stranger.expectLog("401", "Failed to load resource")
	stranger.sees(".gate", "Open the printed link")
	stranger.counts("#token", 0)
	first := openTab(t, link)
	first.expectLog("Failed to load resource")
	first.sees("main", "the first note")
	first.await(`![location.href, document.body.outerHTML].join().includes(%q)`, secret)
	p := openTab(t, eval[string](first, `document.querySelector("[data-key=Timeline]").href`))
	p.expectLog("Failed to load resource")
	p.sees(".event", "the first note")

	_, stopDaemon := keepRunning(t, program(t, dir, "serve", "--listen", "127.0.0.1:0", "--json"))
	remember("while a daemon runs")
	p.sees(".event", "while a daemon runs")
	stopDaemon()
	remember("after the daemon")
	p.sees(".event", "after the daemon")
	p.sees(".reading strong", "Live")

	interrupt()
	p.saysItIsOutOfDate("memrt console")
	link, _ = keepRunning(t, program(t, dir, "console", "--no-open"))
	p.do(chromedp.Navigate(link))
	p.sees("main", "after the daemon")
	p.sees(".reading strong", "Live")
}

func TestADaemonWithTLS(t *testing.T) {
	needBrowser(t)
	issuer := httptest.NewTLSServer(nil)
	issuer.Close() // Only its certificate is wanted.
	d := startDaemon(t, runtime.Options{}, issuer.TLS)
	d.story()
	secret := d.token("reader")
	p := openTab(t, d.url+"#token="+secret)
	p.tour()
	p.keepsSecret(secret)
	p.visit("view=timeline")
	d.remember("later", "written under TLS")
	p.sees(".event", "written under TLS")

	// The store's owner needs neither the certificate nor a token.
	link, _ := keepRunning(t, program(t, d.dir, "console", "--no-open"))
	openTab(t, link).tour()
}

func TestADaemonOnKafka(t *testing.T) {
	needBrowser(t)
	broker := brokertest.Real(t)
	proxy := broker.Proxy(t)
	d := startDaemon(t, runtime.Options{Kafka: &runtime.KafkaOptions{Address: proxy.Route(broker.Topic(t)), Partitions: 1}}, nil)
	d.story()
	p := openTab(t, d.url)
	p.tour()
	p.visit("view=timeline")
	d.remember("secret", "open sesame")
	p.sees(".event", "open sesame")
	d.erase("secret")
	p.loses("open sesame")

	proxy.SetDown(true)
	p.sees(".banner", "may be stale")
	p.sees(".reading strong", "Not live")
	p.fitsAPhone("no-broker")
	proxy.SetDown(false)
	p.sees(".reading strong", "Live")
	p.counts(".banner *", 0)
}
