# `make run` shares the dev build with `make test`. Other targets use the release build.
# PROFILE=dev or PROFILE=release chooses for any target that builds the binary.
ifndef PROFILE
PROFILE := release
run: PROFILE := dev
endif
TARGET := $(or $(CARGO_TARGET_DIR),target)
BINARY = $(TARGET)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))/vault-skills
# Naming an example makes Cargo turn on the features of the dev-dependencies, as it does for tests.
# Without them the tests would compile this crate a second time.
DEV_FLAGS := --all-features --bin vault-skills --example scan
BUILD = cargo build --locked --profile $(PROFILE) $(if $(filter dev,$(PROFILE)),$(DEV_FLAGS),--features fast-path)
# What `verify-all` looks below.
SKILLS ?= examples/release-notes examples/meeting-summary

.DEFAULT_GOAL := build
.PHONY: build dist run scan scan-strict verify-all verify test test-tools test-install test-dist test-models test-perimeter test-platforms soak bench fuzz lint help

build: ## Build the release binary
	$(BUILD)

dist: ## Put a wheel, a static binary in a tarball, and their checksums in dist/
	scripts/dist

run: ## Send the example skills through the daemon, and show each outcome
	$(BUILD)
	@rm -rf "$(TARGET)/demo-vault"
	@scripts/demo "$(BINARY)" "$(TARGET)/demo-vault"

scan: build ## Inspect SKILL=path; fail on what the firewall would stop
	@"$(BINARY)" scan "$(or $(SKILL),$(error give SKILL=path))"

scan-strict: build ## The same, under OpenTrApp's name for it
	@"$(BINARY)" scan --strict "$(or $(SKILL),$(error give SKILL=path))"

verify-all: build ## Run the line verifier on every skill below SKILLS=path
	@"$(BINARY)" verify $(SKILLS)

verify: build ## Run every rule against its own examples
	@"$(BINARY)" rules test

test: ## Run the tests that need no Docker, model or outside tool
	cargo test --locked --all-features

test-tools: ## Drive each integration with the outside program that its users have
	scripts/test-tools

test-install: ## Install from git and from the crate file, and run each outside the checkout
	scripts/test-install

test-dist: dist ## Install the wheel with pipx and uv, unpack the tarball, and run each outside the checkout
	scripts/test-dist

test-models: ## Rebuild and review a skill through real Ollama and real llama-server
	scripts/test-models

test-perimeter: ## Bring up compose.yaml on a real Docker engine, and test its walls
	scripts/test-perimeter

test-platforms: ## Run the main job under Debian 12, Debian 13 and the image's static build
	$(MAKE) build PROFILE=dev
	TEST_BINARY="$(abspath $(TARGET))/debug/vault-skills" scripts/test-perimeter --pattern platforms.py

soak: ## Kill the daemon 2,000 times, fail each step of a publication, and drop 5,000 skills at once
	cargo test --locked --release --all-features --test product -- --ignored --nocapture faults:: operation::

bench: build ## Time scan on CORPUS=path beside two other scanners, then certify, the daemon, the limits, the hooks and a fleet
	scripts/bench "$(BINARY)" "$(or $(CORPUS),$(error give CORPUS=path, a folder of skills))"

fuzz: ## Run each fuzz target for ten minutes
	scripts/fuzz

lint: ## Check formatting, and run every linter and type checker
	scripts/lint

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16
