version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, lll, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    lll:
      line-length: 140
    misspell:
      ignore-rules: [cancelled, cancelling]
  exclusions:
    presets: [std-error-handling]
    rules:
      # The harness is the tests' own vocabulary: they import it with a dot, and most of its names say all.
      - {path: ^e2e/, linters: [revive], text: "^(dot-imports|exported):"}
      # Roots are deprecated in MCP, and clients still have nothing else.
      - {linters: [staticcheck], text: "SA1019: .*the roots feature"}
formatters:
  enable: [gofmt]
