# Go and make are enough for build, demo and test. The other targets also need Node.js.

GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
TYPESCRIPT := typescript@5.9.3
NPM_INSTALL := npm ci --ignore-scripts --no-audit --no-fund

.PHONY: build browser demo test test-race test-components lint typecheck

build:
	CGO_ENABLED=0 go build -o bin/tabrein ./cmd/tabrein

browser: build
	bin/tabrein setup

demo: browser
	bin/tabrein demo

test: browser
	CGO_ENABLED=0 go test -timeout 20m ./...

# The race detector needs a C compiler. RACE_RUN picks tests by name.
RACE_RUN ?= .
test-race: browser
	go test -race -timeout 40m -run '$(RACE_RUN)' ./...

test-components: browser
	cd e2e/testdata/components && $(NPM_INSTALL)
	CGO_ENABLED=0 go test -tags components -run Component ./e2e

lint:
	go run $(GOLANGCI_LINT) run --build-tags components,soak ./...

typecheck:
	CGO_ENABLED=0 go vet -tags components,soak ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build ./...
	npx --yes --package $(TYPESCRIPT) tsc -p .
