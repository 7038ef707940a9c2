# tools/dist sets ARCH and VERSION, and lays out dist/stage.
name: sfit
arch: ${ARCH}
version: ${VERSION}
section: admin
maintainer: The sfit authors
license: MIT
description: |
  What Slurm jobs really used, and what to request next time
  sfit reports on jobs, arrays, queues, quotas and accounts, mails a report
  at a job's end, and makes routine administration safe. It needs no daemon.
scripts:
  postinstall: packaging/postinstall
contents:
  - {src: dist/stage/bin/sfit, dst: /usr/bin/sfit}
  # rpm removes only the directories that a package lists.
  - {dst: /etc/sfit, type: dir, file_info: {mode: 0755}}
  - {dst: /usr/libexec/sfit, type: dir, file_info: {mode: 0755}}
  # Slurm's own packages own /usr/bin/seff and /usr/bin/smail.
  - {src: ../../bin/sfit, dst: /usr/libexec/sfit/seff, type: symlink, file_info: {mode: 0777}}
  - {src: ../../bin/sfit, dst: /usr/libexec/sfit/smail, type: symlink, file_info: {mode: 0777}}
  - {src: packaging/config.toml, dst: /etc/sfit/config.toml, type: config|noreplace, file_info: {mode: 0644}}
  - {src: dist/stage/share/doc/sfit/systemd/*, dst: /usr/lib/systemd/system/}
  - {src: dist/stage/share/man/man1/*, dst: /usr/share/man/man1/}
  - {src: dist/stage/share/doc/sfit, dst: /usr/share/doc/sfit, type: tree}
  - {src: dist/stage/share/completions/sfit.bash, dst: /usr/share/bash-completion/completions/sfit}
  - {src: dist/stage/share/completions/sfit.fish, dst: /usr/share/fish/vendor_completions.d/sfit.fish}
  - {src: dist/stage/share/completions/_sfit, dst: /usr/share/zsh/vendor-completions/_sfit, packager: deb}
  - {src: dist/stage/share/completions/_sfit, dst: /usr/share/zsh/site-functions/_sfit, packager: rpm}
