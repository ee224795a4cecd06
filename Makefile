GO ?= go
GOLANGCI_LINT ?= golangci-lint
export CGO_ENABLED ?= 0
# One kind of build, in tests' child processes too, so that each package is compiled once.
export GOFLAGS += -trimpath

.PHONY: build bundle generate demo test race fuzz lint bench dist kafka kafka-stop failover image clean

# bin/memrt, with the built-in plugins rebuilt first if their sources changed.
build: bundle
	$(GO) build -trimpath -o bin/memrt ./cmd/memrt

bundle:
	$(GO) run ./runtime/internal/bundle/build

# What is generated from the code, and committed.
generate:
	$(GO) generate ./runtime/internal/wire
	$(GO) test -vet=off -count=1 ./examples -run TestReferenceIsCurrent -update

demo: build
	bin/memrt demo

# It does not rebuild the bundle, so that a stale one fails. Go's test cache
# cannot see what tests build in child processes, so it is not used. Vetting
# is left to make lint.
test:
	$(GO) test -vet=off -count=1 -timeout 20m ./...

# The race detector, which needs a C compiler, on the packages that start goroutines, and on the
# hook as a process of its own, since some races come only at a first use.
RACY = agent broker delivery extract forget group inflight ingest log/kafka log/segment projection recall sources spooler tables vectors
race:
	CGO_ENABLED=1 $(GO) test -race -vet=off -count=1 -timeout 20m $(RACY:%=./runtime/internal/%) \
		./runtime/mcpserver ./runtime/owner ./runtime/provider/local ./runtime/provider/process ./runtime/server
	CGO_ENABLED=1 $(GO) test -race -vet=off -count=1 -timeout 20m ./runtime -run 'Soak|Concurrent|During|While|KafkaDaemons|KafkaAStandby|SinkWithTwoOwners|SinkIsPublishedBy'
	GORACE=atexit_sleep_ms=0 CGO_ENABLED=1 $(GO) test -race -vet=off -count=1 -timeout 20m ./cmd/memrt -run 'TestScripts/connect$$'

# Each fuzz target in turn. FUZZ narrows them, as in: make fuzz FUZZTIME=3m FUZZ=Rewritten
fuzz:
	GO=$(GO) scripts/fuzz '$(FUZZTIME)' '$(FUZZ)'

lint:
	$(GOLANGCI_LINT) run ./...
	GOOS=wasip1 GOARCH=wasm $(GOLANGCI_LINT) run --tests=false ./plugins/... ./sdk/...
	cd bench && $(GOLANGCI_LINT) run ./...
	cd packaging && $(GOLANGCI_LINT) run ./...

# BENCH holds its flags, as in: make bench BENCH='-rows append,search'
bench: bundle .cache/bench-venv/installed
	$(GO) build -C bench -o ../bin/bench .
	bin/bench $(BENCH)

.cache/bench-venv/installed: bench/requirements.txt
	python3 -m venv .cache/bench-venv
	.cache/bench-venv/bin/pip install --quiet -r $<
	touch $@

# A real broker on loopback. It prints the variable that points the tests at it.
kafka:
	@scripts/kafka start

kafka-stop:
	@scripts/kafka stop

# The log and a source on three brokers of its own, whose leaders are killed under load.
failover:
	MEMRT_TEST_BROKERS=1 $(GO) test -vet=off -count=1 -timeout 15m -v ./runtime -run TestThreeBrokers

# Archives and their checksums in dist/. PLATFORMS narrows them, as in: make dist PLATFORMS=linux/amd64
dist: bundle
	GO=$(GO) scripts/dist $(PLATFORMS)

# A wheel with the binary for each platform, in dist/. PLATFORMS narrows them, as for dist.
wheel: bundle
	for platform in $(or $(PLATFORMS),linux/amd64 linux/arm64 darwin/amd64 darwin/arm64); do \
		GO=$(GO) GOOS=$${platform%/*} GOARCH=$${platform#*/} python3 -m pip wheel --quiet --no-deps --wheel-dir dist . || exit; \
	done

# The TypeScript client's archive, in dist/.
npm: clients/typescript/node_modules/.package-lock.json
	mkdir -p dist
	cd clients/typescript && npm pack --silent --pack-destination ../../dist

# Both clients' types and operations, from the OpenAPI document. They are committed.
CLIENTS_VENV ?= .cache/clients-venv
clients: clients-tools
	$(GO) build -o bin/memrt ./cmd/memrt
	$(CLIENTS_VENV)/bin/python clients/generate.py bin/memrt

clients-tools: $(CLIENTS_VENV)/installed clients/typescript/node_modules/.package-lock.json

$(CLIENTS_VENV)/installed: clients/python/requirements.txt
	[ -x $(CLIENTS_VENV)/bin/pip ] || python3 -m venv $(CLIENTS_VENV)
	$(CLIENTS_VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

clients/typescript/node_modules/.package-lock.json: clients/typescript/package-lock.json
	cd clients/typescript && npm ci --silent --no-audit --no-fund --ignore-scripts

.PHONY: wheel npm clients clients-tools

# An OCI image in dist/, with no container engine. ARCH is amd64 or arm64, as in: make image ARCH=arm64
image: bundle
	GO=$(GO) scripts/image $(ARCH)

clean:
	rm -rf bin dist
