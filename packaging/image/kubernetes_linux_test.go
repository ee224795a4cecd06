package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

type manifest struct {
	settings *core.ConfigMap
	daemons  *apps.StatefulSet
	setup    *apps.Deployment
	budget   *policy.PodDisruptionBudget
	services []*core.Service
}

// readManifest decodes as the API server does, and refuses a field that is unknown, repeated or of the wrong type.
func readManifest(t *testing.T) (m manifest) {
	scheme := runtime.NewScheme()
	for _, add := range []func(*runtime.Scheme) error{core.AddToScheme, apps.AddToScheme, policy.AddToScheme} {
		check(t, add(scheme))
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	for document := range strings.SplitSeq(string(must(os.ReadFile("../kubernetes.yaml"))(t)), "\n---\n") {
		switch object := must(runtime.Decode(decoder, []byte(document)))(t).(type) {
		case *core.ConfigMap:
			m.settings = object
		case *apps.StatefulSet:
			m.daemons = object
		case *apps.Deployment:
			m.setup = object
		case *policy.PodDisruptionBudget:
			m.budget = object
		case *core.Service:
			m.services = append(m.services, object)
		}
	}
	return m
}

func TestTheManifestsPartsNameOneAnother(t *testing.T) {
	m := readManifest(t)
	pod := m.daemons.Spec.Template
	daemon := pod.Spec.Containers[0]
	port := daemon.Ports[0]
	selectors := []map[string]string{m.daemons.Spec.Selector.MatchLabels, m.budget.Spec.Selector.MatchLabels}
	for _, service := range m.services {
		selectors = append(selectors, service.Spec.Selector)
		if service.Spec.Ports[0].TargetPort.StrVal != port.Name || (service.Spec.ClusterIP == core.ClusterIPNone) != (service.Name == m.daemons.Spec.ServiceName) {
			t.Errorf("the service %s is %+v", service.Name, service.Spec)
		}
	}
	for _, selector := range selectors {
		if !maps.Equal(selector, pod.Labels) || maps.Equal(selector, m.setup.Spec.Template.Labels) {
			t.Errorf("%v does not select just the daemons", selector)
		}
	}
	for _, want := range []string{
		fmt.Sprintf("--listen=:%d", port.ContainerPort),
		fmt.Sprintf("--advertise=https://$(POD).%s.$(NAMESPACE).svc:%d", m.daemons.Spec.ServiceName, port.ContainerPort),
	} {
		if !slices.Contains(daemon.Args, want) {
			t.Errorf("the arguments lack %s", want)
		}
	}
	for _, spec := range []core.PodSpec{pod.Spec, m.setup.Spec.Template.Spec} {
		volumes := []string{m.daemons.Spec.VolumeClaimTemplates[0].Name}
		for _, volume := range spec.Volumes {
			volumes = append(volumes, volume.Name)
		}
		c := spec.Containers[0]
		if slices.ContainsFunc(c.VolumeMounts, func(mount core.VolumeMount) bool { return !slices.Contains(volumes, mount.Name) }) ||
			c.VolumeMounts[0].MountPath != home || *spec.SecurityContext.FSGroup != user || c.Image != daemon.Image {
			t.Errorf("the pod does not fit the image or its volumes: %+v", spec)
		}
	}
}

// pod gives a container its variables, and returns its arguments, as the kubelet would.
func (m manifest) pod(t *testing.T, spec core.Container, authority []byte) (*container, []string) {
	c, args := newContainer(t), slices.Clone(spec.Args)
	c.put(authoritiesPath, append(must(os.ReadFile(c.root+authoritiesPath))(t), authority...))
	for _, from := range spec.EnvFrom {
		if from.ConfigMapRef != nil && from.ConfigMapRef.Name == m.settings.Name {
			for name, value := range m.settings.Data {
				c.config.Env = append(c.config.Env, name+"="+value)
			}
		}
	}
	for _, variable := range spec.Env {
		value := map[string]string{"metadata.name": "memrt-0", "metadata.namespace": "test"}[variable.ValueFrom.FieldRef.FieldPath]
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "$("+variable.Name+")", value)
		}
	}
	return c, args
}

// The steps are those of docs/reference/deployment.md, with a broker that speaks TLS.
func TestTheManifestsPodsRunInTheImage(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	defer certified.Close()
	pair := certified.TLS.Certificates[0]
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
	kafka := must(kfake.NewCluster(kfake.NumBrokers(1), kfake.TLS(&tls.Config{Certificates: []tls.Certificate{pair}})))(t)
	t.Cleanup(kafka.Close)
	m := readManifest(t)
	m.settings.Data["MEMRT_LOG"] = regexp.MustCompile(`//[^/]+/`).ReplaceAllString(m.settings.Data["MEMRT_LOG"], "//"+kafka.ListenAddrs()[0]+"/")

	setup, args := m.pod(t, m.setup.Spec.Template.Spec.Containers[0], certificate)
	known := setup.run("config", "--all")
	for name := range m.settings.Data {
		if !slices.Contains(strings.Fields(known), name) && name != "MEMRT_KAFKA_TLS" {
			t.Errorf("memrt has no variable %s", name)
		}
	}
	url, stop := setup.serve(args...)
	probe := m.setup.Spec.Template.Spec.Containers[0].ReadinessProbe.Exec.Command
	setup.run(append(probe[1:len(probe)-1], url)...)
	admin, scraper := setup.run("token", "create", "ops", "--all-tenants"), setup.run("token", "create", "prometheus", "--rights", "metrics")
	stop()

	spec := m.daemons.Spec.Template.Spec.Containers[0]
	daemon, args := m.pod(t, spec, certificate)
	secret := spec.VolumeMounts[slices.IndexFunc(spec.VolumeMounts, func(mount core.VolumeMount) bool { return mount.Name == "tls" })].MountPath
	daemon.put(secret+"/"+core.TLSCertKey, certificate)
	daemon.put(secret+"/"+core.TLSPrivateKeyKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))(t)}))
	url, stop = daemon.serve(args...)
	get := func(path, token string) (status int, body string) {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, url+path, nil))(t)
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := certified.Client().Do(request)
		check(t, err)
		defer response.Body.Close()
		return response.StatusCode, string(must(io.ReadAll(response.Body))(t))
	}
	deadline := time.Now().Add(2 * time.Minute)
	for _, probe := range []*core.Probe{spec.StartupProbe, spec.LivenessProbe, spec.ReadinessProbe} {
		for status, body := get(probe.HTTPGet.Path, ""); status != http.StatusOK || !strings.Contains(body, `"ok"`); status, body = get(probe.HTTPGet.Path, "") {
			if time.Now().After(deadline) {
				t.Fatalf("%s answers %d %s", probe.HTTPGet.Path, status, body)
			}
			time.Sleep(50 * time.Millisecond)
		}
		if probe.HTTPGet.Scheme != core.URISchemeHTTPS || probe.HTTPGet.Port.StrVal != spec.Ports[0].Name {
			t.Errorf("the probe is %+v", probe.HTTPGet)
		}
	}
	if _, body := get("/api/v1/status", admin); !strings.Contains(body, "https://memrt-0.memrt-peers.test.svc:7733") {
		t.Errorf("the status is %s", body)
	}
	if _, body := get("/metrics", scraper); !strings.Contains(body, "\nmemrt_ready 1\n") {
		t.Errorf("the metrics are %s", body)
	}
	stop()
}
