# Two targets share one build: `vault-skills` for the daemon, the fetcher and the bot, and `agent`.
ARG BUILDER_IMAGE=rust:1.95.0-slim-bookworm
ARG AGENT_IMAGE=debian:12.11-slim

FROM ${BUILDER_IMAGE} AS build
WORKDIR /source
COPY . .
# With a named target, RUSTFLAGS leaves build scripts and macros alone, which cannot be static.
# Cargo trusts file times, and those of a fresh checkout say nothing about the cache: hence touch.
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,target=/source/target,sharing=locked \
    target=$(rustc --print host-tuple) \
    && touch build.rs \
    && RUSTFLAGS='-C target-feature=+crt-static' cargo build --locked --release --all-features --target "$target" \
    && install -D "target/$target/release/vault-skills" /image/usr/local/bin/vault-skills
# A new named volume takes the owner and mode of the folder that it covers.
RUN install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
    && mkdir /vault && cd /vault \
    && install -d -m 755 inbound origins certified public \
    && install -d -m 700 quarantine state /bot/state /fetcher

FROM scratch AS vault-skills
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /vault /vault
COPY --from=build --chown=65532:65532 /bot /bot
COPY --from=build --chown=65532:65532 /fetcher /fetcher
USER 65532:65532
ENV PATH=/usr/local/bin VAULT_SKILLS_VAULT=/vault
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["vault-skills", "health"]
ENTRYPOINT ["vault-skills"]
CMD ["watch"]

FROM ${AGENT_IMAGE} AS agent
COPY --from=build /image/usr/local/bin/vault-skills /usr/local/bin/vault-skills
