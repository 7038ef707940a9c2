package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/sfit-hpc/sfit/test/lab"
)

func init() { scenarios["size"] = benchSize }

func benchSize(b *bench) {
	b.run(exec.Command("make", "-C", lab.Root(), "build"))
	built, err := os.Stat(filepath.Join(lab.Root(), "bin", "sfit"))
	b.check(err)
	b.atMost("the binary of `make build`", float64(built.Size())/1e6, 35, " MB")
}
