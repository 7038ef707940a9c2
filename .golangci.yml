version: "2"
run:
  timeout: 10m
  build-tags: [packages]
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, lll, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      check-blank: true
    lll:
      line-length: 120
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Data flows one way: model, analysis, sources, use cases, presentation, wiring. See docs/architecture.md.
      rules:
        one-place-runs-programs:
          files: ["**/internal/**", "!$test", "!**/internal/source/slurm/exec.go"]
          deny:
            - {pkg: os/exec, desc: run programs through slurm.Runner}
            - {pkg: os/user, desc: a static build misses LDAP accounts}
        model:
          files: ["**/internal/model/**", "!$test"]
          list-mode: lax
          allow: [&model github.com/sfit-hpc/sfit/internal/model]
          deny: &pure
            - &later {pkg: github.com/sfit-hpc/sfit/, desc: a layer imports only the layers before it}
            - {pkg: os$, desc: no I/O before the sources}
            - {pkg: net, desc: no I/O before the sources}
        analysis:
          files: ["**/internal/analysis/**", "!$test"]
          list-mode: lax
          allow: [*model, &analysis github.com/sfit-hpc/sfit/internal/analysis]
          deny: *pure
        source:
          files: ["**/internal/source/**", "!$test"]
          list-mode: lax
          allow:
            - *model
            - &source github.com/sfit-hpc/sfit/internal/source
            - github.com/sfit-hpc/sfit/internal/analysis/usage # the sums that the store holds
          deny: [*later]
        app:
          files: ["**/internal/app/**", "!$test"]
          list-mode: lax
          allow: [*model, *analysis, *source, &app github.com/sfit-hpc/sfit/internal/app]
          deny: [*later]
        view:
          files: ["**/internal/view/**", "!$test"]
          list-mode: lax
          allow:
            - *model
            - *analysis
            - *source
            - *app
            - github.com/sfit-hpc/sfit/internal/view
            # What a view makes, but nothing that draws it.
            - github.com/sfit-hpc/sfit/internal/output/doc
            - github.com/sfit-hpc/sfit/internal/output/field
            - github.com/sfit-hpc/sfit/internal/output/export
          deny: [*later]
        output:
          files: ["**/internal/output/**", "!$test"]
          list-mode: lax
          allow: [*model, github.com/sfit-hpc/sfit/internal/output]
          deny: [*later]
  exclusions:
    rules:
      # A test's table is easier to read with one case on each line.
      - {linters: [lll], path: _test\.go, source: '^.{0,160}$'}
      # Its first result is the error that was found, not one to handle.
      - {linters: [errcheck], source: 'errors\.AsType'}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
