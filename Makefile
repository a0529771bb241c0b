# Go and make are enough for build, demo and test. docs/architecture.md says what the others need.

GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
TYPESCRIPT := typescript@5.9.3
NODE_TYPES := @types/node@20.19.0
INSTALLED := node_modules/.package-lock.json

.PHONY: build browser demo test test-long test-race test-components test-clients test-full-browser lint typecheck dist generate bench

build:
	CGO_ENABLED=0 go build -o bin/tabrein ./cmd/tabrein

browser: build
	bin/tabrein setup

demo: browser
	bin/tabrein demo

# The end-to-end tests build the binary themselves, so Go's test cache cannot see it change.
# Two packages run two tests each, so four browsers at a time. The timeout is for one package on a busy machine.
TEST := go test -count=1 -vet=off -p 2 -parallel 2 -timeout 40m

test: browser
	CGO_ENABLED=0 $(TEST) ./...

# What takes too long for every change: the soak, huge pages, 200 scenarios, runs killed at every step.
test-long: browser
	CGO_ENABLED=0 $(TEST) -p 1 -timeout 90m -tags soak ./e2e/...
	CGO_ENABLED=0 $(TEST) ./e2e/faults -run EveryCDPCall -fault-stride 1
	CGO_ENABLED=0 $(TEST) ./e2e/targets -run 'ChangingList|RedrawnList' -list-runs 500

# The race detector needs a C compiler. PACKAGES picks unit tests, E2E_PACKAGES folders of e2e, and E2E their tests by name.
PACKAGES ?= $$(go list ./... | grep -v /e2e)
E2E_PACKAGES ?= ./e2e/...
E2E ?= .
test-race: browser
	go test -race -vet=off $(PACKAGES)
	$(TEST) -race -p 1 -run '$(E2E)' $(E2E_PACKAGES)

test-components: browser e2e/components/testdata/$(INSTALLED) e2e/mcp/testdata/$(INSTALLED) e2e/debug/testdata/app/$(INSTALLED) \
		e2e/playwright/testdata/$(INSTALLED)
	CGO_ENABLED=0 $(TEST) -tags components -run Component ./e2e/components ./e2e/debug ./e2e/mcp ./e2e/playwright ./e2e/profiles ./e2e/watch

# Five real MCP clients, 1 GB from npm, each against a stand-in for its model. Needs Node.js 22.19.
test-clients: browser e2e/clients/testdata/$(INSTALLED)
	cd e2e/clients/testdata && npm rebuild @anthropic-ai/claude-code opencode-ai
	CGO_ENABLED=0 $(TEST) -tags clients ./e2e/clients

# Needs the full Chromium on PATH, beside the headless shell, and Xvfb and xwininfo.
test-full-browser: browser
	CGO_ENABLED=0 $(TEST) -tags fullbrowser ./supervisor/internal/browser
	CGO_ENABLED=0 $(TEST) -p 1 -tags fullbrowser -run 'Desktop|UsersTab' ./e2e/attach ./e2e/profiles ./e2e/runs

# The code is loaded as it ships, which also reuses what the tests compiled.
lint:
	go run -exec 'env CGO_ENABLED=0' $(GOLANGCI_LINT) run --build-tags clients,components,fullbrowser,soak ./...
	! git --no-pager grep -nE '^.{141}' -- '*.js' '*.mjs' ':!*/dist/*' ':!*/testdata/*'

typecheck:
	CGO_ENABLED=0 go vet -tags clients,components,fullbrowser,soak ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build ./...
	npx --yes --package $(TYPESCRIPT) tsc -p .
	npx --yes --package $(TYPESCRIPT) --package $(NODE_TYPES) --call \
	  'tsc --allowJs --checkJs --strict --noEmit --module node16 --typeRoots "$$(dirname "$$(command -v tsc)")/../@types" packaging/launcher.js'

# Archives, Linux and npm packages and checksums, in dist/. TARGETS picks platforms, such as linux/amd64.
dist:
	CGO_ENABLED=0 go run ./packaging $(if $(MAINTAINER),-maintainer "$(MAINTAINER)") $(TARGETS)

# Rewrites the page scripts' bundle and stubs, the JSON Schemas, and the part of docs/tools.md that comes from the tools.
generate:
	CGO_ENABLED=0 go generate ./worker/internal/inject
	CGO_ENABLED=0 go test -count=1 ./supervisor/internal/config ./supervisor/internal/front/scenario -run Schema -update
	CGO_ENABLED=0 go test -count=1 ./supervisor/internal/catalog -run TestManualIsUpToDate -rewrite-manual

# Needs Linux and Node.js. BENCH takes options, such as '--rounds 1 --parts alone'; '--help' lists them.
bench: browser bench/$(INSTALLED)
	node bench/run.mjs $(BENCH)

%/$(INSTALLED): %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
