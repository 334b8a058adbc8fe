version: "2"

run:
  tests: true
  # Several checkouts may be linted at once.
  allow-parallel-runners: true

linters:
  default: none
  enable:
    - errcheck
    - errorlint
    - forbidigo
    - govet
    - ineffassign
    - misspell
    - nilerr
    - nolintlint
    - staticcheck
    - unconvert
    - unused
  settings:
    forbidigo:
      forbid:
        - pattern: ^(os\.Exit|log\.Fatal(f|ln)?)$
          msg: only main exits; return an error
    misspell:
      # ELF's word for a relocation with an addend.
      ignore-rules: [rela]
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks: [all]
  exclusions:
    presets:
      # Closing a file, printing and removing.
      - std-error-handling
    rules:
      - path: (^|/)main(_test)?\.go$
        linters: [forbidigo]
      - source: os\.Exit\(.*\bm(\.Run\(\)|\))
        linters: [forbidigo]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
  uniq-by-line: false
