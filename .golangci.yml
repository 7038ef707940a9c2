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
      line-length: 160
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Data flows one way: model, analysis, sources, use cases, presentation, wiring. See docs/architecture.md.
      rules:
        one-place-runs-programs:
          files: ["**/internal/**", "!$test", "!**/internal/slurm/exec.go"]
          deny:
            - {pkg: os/exec, desc: run programs through slurm.Runner}
            - {pkg: os/user, desc: a static build misses LDAP accounts}
        model:
          files: ["**/internal/{units,job,cluster,hostlist}/**", "!$test"]
          list-mode: lax
          deny: &pure
            - {pkg: github.com/sfit-hpc/sfit/, desc: a layer imports only the layers before it}
            - {pkg: os$, desc: no I/O before the sources}
            - {pkg: net, desc: no I/O before the sources}
          allow:
            - &units github.com/sfit-hpc/sfit/internal/units
            - &job github.com/sfit-hpc/sfit/internal/job
            - &cluster github.com/sfit-hpc/sfit/internal/cluster
            - &hostlist github.com/sfit-hpc/sfit/internal/hostlist
        analysis:
          files: ["**/internal/{findings,review,advice,scaling,queue,quota,share,usage,access}/**", "!$test"]
          list-mode: lax
          deny: *pure
          allow:
            - *units
            - *job
            - *cluster
            - *hostlist
            - github.com/sfit-hpc/sfit/internal/findings
            - github.com/sfit-hpc/sfit/internal/review
            - github.com/sfit-hpc/sfit/internal/advice
            - github.com/sfit-hpc/sfit/internal/scaling
            - github.com/sfit-hpc/sfit/internal/queue
            - github.com/sfit-hpc/sfit/internal/quota
            - github.com/sfit-hpc/sfit/internal/share
            - github.com/sfit-hpc/sfit/internal/usage
        sources:
          files: ["**/internal/{sacct,slurm,ctldlog,script,store,demo}/**", "!$test"]
          deny:
            - {pkg: github.com/sfit-hpc/sfit/internal/history, desc: a use case}
            - {pkg: github.com/sfit-hpc/sfit/internal/live, desc: a use case}
            - {pkg: github.com/sfit-hpc/sfit/internal/admin, desc: a use case}
            - {pkg: github.com/sfit-hpc/sfit/internal/notify, desc: a use case}
            - {pkg: github.com/sfit-hpc/sfit/internal/scheduler, desc: a use case}
            - {pkg: github.com/sfit-hpc/sfit/internal/report, desc: a use case}
            - {pkg: github.com/sfit-hpc/sfit/internal/browse, desc: a use case}
            - {pkg: github.com/sfit-hpc/sfit/internal/doctor, desc: a use case}
        before-presentation:
          files: ["**/internal/**", "!**/internal/{screen,field,render,tui,web,mail,export,config,cli}/**", "!$test"]
          deny:
            - {pkg: github.com/sfit-hpc/sfit/internal/screen, desc: presentation}
            - {pkg: github.com/sfit-hpc/sfit/internal/field, desc: presentation}
            - {pkg: github.com/sfit-hpc/sfit/internal/render, desc: presentation}
            - {pkg: github.com/sfit-hpc/sfit/internal/tui, desc: presentation}
            - {pkg: github.com/sfit-hpc/sfit/internal/web, desc: presentation}
            - {pkg: github.com/sfit-hpc/sfit/internal/mail, desc: presentation}
            - {pkg: github.com/sfit-hpc/sfit/internal/export, desc: presentation}
        before-wiring:
          files: ["**/internal/**", "!**/internal/{config,cli}/**", "!$test"]
          deny:
            - {pkg: github.com/sfit-hpc/sfit/internal/config, desc: wiring}
            - {pkg: github.com/sfit-hpc/sfit/internal/cli, desc: wiring}
  exclusions:
    rules:
      # Its first result is the error that was found, not one to handle.
      - {linters: [errcheck], source: 'errors\.AsType'}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
