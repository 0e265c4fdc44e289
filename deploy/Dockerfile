# From the repository's root: docker build -f deploy/Dockerfile -t ksp:0.1.0 .
FROM rust:1.95-slim-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends libgpgme-dev pkg-config
WORKDIR /src
COPY . .
RUN cargo build --release --locked --bin ksp

FROM debian:bookworm-slim
# The binary links against gpgme, although the webhook decrypts nothing and holds no key.
RUN apt-get update && apt-get install -y --no-install-recommends libgpgme11 && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/target/release/ksp /usr/local/bin/ksp
USER 65532:65532
EXPOSE 9443
ENTRYPOINT ["ksp"]
