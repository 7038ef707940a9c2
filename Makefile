export CGO_ENABLED = 0
PREFIX ?= $(HOME)/.local

.PHONY: build install dist test test-packages lint check fuzz bench

build:
	go build -trimpath -ldflags "-s -w -X github.com/sfit-hpc/sfit/internal/ui/cli.version=$$(tools/version)" -o bin/sfit ./cmd/sfit

install: build
	install -D bin/sfit $(DESTDIR)$(PREFIX)/bin/sfit

dist:
	tools/dist

test:
	tools/test

# Installs the packages in dist/ on this machine, as root, and removes them again.
test-packages:
	go test -count=1 -tags packages ./test/packages

# Each checkout has its own cache: one that is shared replays findings under another checkout's paths, where the
# //nolint comments cannot be read.
lint:
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/.lint-cache golangci-lint run ./...
	go vet -tags packages ./...

check: test lint

# Runs each fuzzer for FUZZTIME.
FUZZTIME ?= 20s
fuzz:
	@grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' internal | while IFS=: read -r file name; do \
		go test -run '^$$' -fuzz "^$${name#func }$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x "./$$(dirname $$file)" || exit 1; \
	done

# SCENARIOS picks some; see docs/performance.md.
bench:
	go run ./tools/bench $(SCENARIOS)
