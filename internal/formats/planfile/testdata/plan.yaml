tasks:
  - id: format
    description: Format the source.
    files: ["*.go"]
    run: gofmt -w .          # by the platform
    check: out=$(gofmt -l .) && test -z "$out"
    after: []
  - id: 007
    description: |
      Document the café.
      Keep it short.
    priority: 2
    files:
      - docs/
    after: [format]
    mechanical: true
