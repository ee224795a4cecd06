version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      # The host calls these through go:wasmexport, which the linter does not know.
      - path: sdk/export_wasm\.go
        linters: [unused]
      # These types keep the names under which package runtime exports them.
      - path: runtime/internal/(recall|graph|forget|status|cluster|changes)/
        linters: [revive]
        text: stutters

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/memrt/memrt
