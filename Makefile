export CGO_ENABLED := 0

GENERATOR := dsp/vec/gen
PLATFORMS := linux/arm64 darwin/arm64 windows/amd64

GOLANGCI_VERSION := v2.15.0
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/unmix
GOLANGCI := $(CACHE)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
NFPM_VERSION := v2.48.0
NFPM := $(CACHE)/nfpm-$(NFPM_VERSION)/nfpm
FUZZTIME := 2m
NODE_MODULES := .ci/node_modules/.package-lock.json

.PHONY: build dist soak fuzz test test-race test-purego test-arm64 bench papers generate check-generated check-tidy cross linters lint lint-go lint-page

build:
	go build -trimpath ./cmd/unmix

dist: $(NFPM)
	packaging/build "$(NFPM)"

test:
	go test ./...

# The packages with goroutines. They drive dsp and ica, which have none.
test-race:
	CGO_ENABLED=1 go test -race -short ./hw/... ./stream/... ./web/... ./cmd/unmix/...

# The plain Go kernels, which processors with neither AVX2 nor NEON use, and a separation on them.
test-purego:
	go test -tags purego ./dsp ./dsp/vec ./dsp/channelize
	go test -tags purego ./ica -run 'StillChannelsReach|OutputDoesNotDependOnTheCuts'

# The NEON kernels against their Go twins, and a separation on them, under qemu-user.
test-arm64:
	GOARCH=arm64 go test -exec qemu-aarch64 ./dsp/vec
	GOARCH=arm64 go test -exec qemu-aarch64 ./ica -run StillChannelsReach

soak:
	go test ./cmd/unmix -v -count 1 -timeout 15m -run Soak -soak 10m

# Go fuzzes one target at a time.
fuzz:
	git grep -o '^func Fuzz\w*' -- '*_test.go' | while IFS=' ' read -r file target; do \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s || exit; \
	done

# One package at a time, so that they do not compete for cores.
bench:
	go test -p 1 -run '^$$' -bench . -benchmem ./...

# The tables and figures of docs/algorithms.md.
papers:
	go run ./cmd/papers

generate:
	go generate ./...

# Comparing before with after lets this pass in a tree with uncommitted work.
check-generated:
	@changes() { git status --porcelain && git diff; }; \
	before=$$(changes) && go generate ./... && after=$$(changes) || exit; \
	test "$$before" = "$$after" || { echo "Generated code was stale: commit what 'make generate' writes."; exit 1; }

check-tidy:
	go mod tidy -diff
	go -C $(GENERATOR) mod tidy -diff

# Nothing built here is run, and unoptimised code compiles sooner.
cross:
	for p in $(PLATFORMS); do GOOS=$${p%/*} GOARCH=$${p#*/} go build -gcflags='all=-N -l -dwarf=false' ./... || exit; done

linters: $(GOLANGCI) $(NODE_MODULES)

lint: lint-go lint-page

lint-go: $(GOLANGCI)
	"$(GOLANGCI)" run
	cd $(GENERATOR) && "$(GOLANGCI)" run

lint-page: $(NODE_MODULES)
	.ci/node_modules/.bin/eslint --config .ci/eslint.config.js --max-warnings 0 .
	.ci/node_modules/.bin/tsc --project .ci

$(GOLANGCI):
	GOBIN="$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(NFPM):
	GOBIN="$(@D)" go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)

$(NODE_MODULES): .ci/package-lock.json
	cd .ci && npm ci --ignore-scripts
