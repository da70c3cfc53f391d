version: "2"

run:
  relative-path-mode: gomod
  build-tags: [chaos, cluster, proofbench, real, runners]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - sloglint
    - unconvert
    - usestdlibvars
    - wastedassign

  settings:
    # Imports point down: cmd, services, internal, gen. Each folder of internal names the folders that it may import.
    # Tests, and the packages named *test that serve them, may use any folder of internal.
    depguard:
      rules:
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**"]
          allow: [wheelhouse/services/hub/hubtest]
          deny:
            - {pkg: wheelhouse/services, desc: imports point down}
        support:
          list-mode: lax
          files: ["${base-path}/internal/support/**", "!$test", "!**/*test/**"]
          allow: [wheelhouse/internal/support]
          deny:
            - {pkg: wheelhouse/internal, desc: "support imports no other folder"}
        domain:
          list-mode: lax
          files: ["${base-path}/internal/domain/**", "!$test", "!**/*test/**"]
          allow: [wheelhouse/internal/domain, wheelhouse/internal/support]
          deny:
            - {pkg: wheelhouse/internal, desc: "domain imports only support"}
            - {pkg: wheelhouse/internal/support/netguard, desc: domain does no I/O}
            - {pkg: wheelhouse/internal/support/telemetry, desc: domain does no I/O}
            - {pkg: wheelhouse/gen/db, desc: domain does no I/O}
            - {pkg: github.com/jackc/pgx, desc: domain does no I/O}
            - {pkg: database/sql, desc: domain does no I/O}
            - {pkg: github.com/nats-io, desc: domain does no I/O}
            - {pkg: net/http, desc: domain does no I/O}
            - {pkg: connectrpc.com, desc: domain does no I/O}
        formats:
          list-mode: lax
          files: ["${base-path}/internal/formats/**", "!$test", "!**/*test/**"]
          allow: [wheelhouse/internal/formats, wheelhouse/internal/domain, wheelhouse/internal/support]
          deny:
            - {pkg: wheelhouse/internal, desc: "formats import only domain and support"}
        storage:
          list-mode: lax
          files: ["${base-path}/internal/storage/**", "!$test", "!**/*test/**"]
          allow: [wheelhouse/internal/storage, wheelhouse/internal/domain, wheelhouse/internal/support]
          deny:
            - {pkg: wheelhouse/internal, desc: "storage imports only domain and support"}
        wire:
          list-mode: lax
          files: ["${base-path}/internal/wire/**", "!$test", "!**/*test/**"]
          allow: [wheelhouse/internal/wire, wheelhouse/internal/support]
          deny:
            - {pkg: wheelhouse/internal, desc: "wire imports only support"}
        integrations:
          list-mode: lax
          files: ["${base-path}/internal/integrations/**", "!$test", "!**/*test/**"]
          allow: [wheelhouse/internal/integrations, wheelhouse/internal/storage, wheelhouse/internal/domain, wheelhouse/internal/support]
          deny:
            - {pkg: wheelhouse/internal, desc: "integrations import only storage, domain and support"}
        execution:
          list-mode: lax
          files: ["${base-path}/internal/execution/**", "!$test", "!**/*test/**"]
          allow: [wheelhouse/internal/execution, wheelhouse/internal/wire, wheelhouse/internal/domain, wheelhouse/internal/support]
          deny:
            - {pkg: wheelhouse/internal, desc: "execution imports only wire, domain and support"}
        storage-users:
          list-mode: lax
          files: ["${base-path}/services/{router,worker,ceo}/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: wheelhouse/internal/storage, desc: only the hub reaches the database}
            - {pkg: wheelhouse/gen/db, desc: only the hub reaches the database}
            - {pkg: github.com/jackc/pgx, desc: only the hub reaches the database}
        execution-users:
          list-mode: lax
          files: ["${base-path}/services/{hub,router,ceo}/**", "!$test", "!**/*test/**"]
          deny:
            - {pkg: wheelhouse/internal/execution, desc: only the worker service runs commands}
        hub:
          list-mode: lax
          files: ["${base-path}/services/hub/**"]
          allow: [wheelhouse/services/hub]
          deny: &other-services
            - {pkg: wheelhouse/services, desc: services meet only through events and commands}
        router:
          list-mode: lax
          files: ["${base-path}/services/router/**"]
          allow: [wheelhouse/services/router, wheelhouse/services/hub/hubtest]
          deny: *other-services
        worker:
          list-mode: lax
          files: ["${base-path}/services/worker/**"]
          allow: [wheelhouse/services/worker, wheelhouse/services/hub/hubtest]
          deny: *other-services
        ceo:
          list-mode: lax
          files: ["${base-path}/services/ceo/**"]
          allow: [wheelhouse/services/ceo, wheelhouse/services/hub/hubtest]
          deny: *other-services
        hubtest-is-for-tests:
          list-mode: lax
          files: ["!$test", "!**/*test/*.go"]
          deny:
            - {pkg: wheelhouse/services/hub/hubtest, desc: only tests may import it}
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback
    gocritic:
      disabled-checks: [appendAssign, ifElseChain, singleCaseSwitch]
    nolintlint:
      require-explanation: true
      require-specific: true
    sloglint:
      no-mixed-args: true
    staticcheck:
      # ST1003 objects to the names in generated protobuf interfaces; the rest ask for boilerplate comments.
      checks: [all, -ST1000, -ST1003, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]

  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [bodyclose]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [wheelhouse]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
