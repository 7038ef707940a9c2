package script_test

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/source/script"
)

func TestWithFirstCommand(t *testing.T) {
	for text, want := range map[string]string{
		"#!/bin/bash -l\n#SBATCH -c 2\n\n # why\nwork\nmore\n": "#!/bin/bash -l\n#SBATCH -c 2\n\n # why\nfirst; work\nmore\n",
		"#!/usr/bin/env zsh\nwork":                             "#!/usr/bin/env zsh\nfirst; work",
		"#!/usr/bin/env python3\nwork()\n":                     "",
		"#!/bin/tcsh\nwork\n":                                  "",
	} {
		if got, err := script.WithFirstCommand(text, "first"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
