# Tabrein and Debian's headless Chromium. docs/install.md says how to run it.
FROM docker.io/library/golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /tabrein ./cmd/tabrein

FROM docker.io/library/debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends chromium-headless-shell chromium-sandbox ca-certificates fonts-liberation tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 10001 tabrein \
 && install -d -o tabrein -g tabrein /work
COPY --from=build /tabrein /usr/local/bin/tabrein
# By number, so that Kubernetes can tell that it is not root.
USER 10001
WORKDIR /work
# tini reaps the helpers that a browser leaves behind.
ENTRYPOINT ["tini", "--", "tabrein"]
CMD ["mcp"]
