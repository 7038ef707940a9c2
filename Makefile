export CGO_ENABLED = 0
PREFIX ?= $(HOME)/.local

.PHONY: build install test lint check fuzz bench

build:
	go build -o bin/sfit ./cmd/sfit

install: build
	install -D bin/sfit $(DESTDIR)$(PREFIX)/bin/sfit

test:
	tools/test

lint:
	golangci-lint run ./...
	go vet ./...

check: test lint

# Runs each fuzzer for FUZZTIME.
FUZZTIME ?= 20s
fuzz:
	@grep -ro --include='*_test.go' '^func Fuzz[A-Za-z]*' internal | while IFS=: read -r file name; do \
		go test -run '^$$' -fuzz "^$${name#func }$$" -fuzztime $(FUZZTIME) "./$$(dirname $$file)" || exit 1; \
	done

# SCENARIOS picks some; see docs/performance.md.
bench:
	go run ./tools/bench $(SCENARIOS)
