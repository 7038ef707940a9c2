package script_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/script"
)

var smaller = []sbatch.Option{{Name: sbatch.CPUsPerTask, Value: "1"}, {Name: sbatch.Mem, Value: "500M"},
	{Name: sbatch.Time, Value: "00:10:00"}}

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestReadsAsSbatchDoes(t *testing.T) {
	s := must[*script.Script](t)(script.Parse("dir/job.sh", `#!/bin/bash
#SBATCH -J "two words" -Hc4   # --mem=1T
##SBATCH --ntasks=9

#SBATCH --exclusive --mem-per-c 2048 --time=1-2 -N 2-4
  #SBATCH --ntasks=9
#SBATCH --gres=tmp:5,gpu:a100:2 -o a\ #b --time 90
mpirun ./a
#SBATCH --ntasks=9
`))
	r := s.Request
	if r.Name != "two words" || r.CPUsPerTask.Or(0) != 4 || r.Tasks.IsKnown() || r.Nodes.Or(0) != 2 || !r.Exclusive ||
		!r.UsesMPI ||
		r.MemoryOption != sbatch.MemPerCPU || r.Memory.Or(0) != 2*units.GiB || r.GPUs.Or(0) != 2 {
		t.Errorf("got %+v", r)
	}
	if r.TimeLimit.Or(0) != 26*time.Hour {
		t.Errorf("an option after a comment mark was read: got %v", r.TimeLimit)
	}
	if len(s.Warnings) != 2 || !strings.Contains(s.Warnings[0], "line 6") || !strings.Contains(s.Warnings[1], "line 9") {
		t.Errorf("got the warnings %q", s.Warnings)
	}
}

func TestSetChangesNoOtherByte(t *testing.T) {
	const added = "#SBATCH --cpus-per-task=1\n#SBATCH --mem=500M\n#SBATCH --time=00:10:00\n"
	for _, c := range [][2]string{
		{
			"#!/bin/sh\n#SBATCH\t-c16  --mem '8G' -t 1 # 16 8G é\xff \n./a --mem=8G",
			"#!/bin/sh\n#SBATCH\t-c1  --mem '500M' -t 00:10:00 # 16 8G é\xff \n./a --mem=8G",
		},
		{
			"#!/bin/sh\n#SBATCH --mem=1 -c 2\n#SBATCH --mem=\"2\" --time=5\n",
			"#!/bin/sh\n#SBATCH --mem=1 -c 1\n#SBATCH --mem=\"500M\" --time=00:10:00\n",
		},
		{
			"\ufeff#!/bin/sh\r\n#SBATCH -c2 -t5\r\n./a\r\n",
			"\ufeff#!/bin/sh\r\n#SBATCH -c1 -t00:10:00\r\n#SBATCH --mem=500M\r\n./a\r\n",
		},
		{"#!/bin/sh\n# about\n./a\n#SBATCH --mem=9G\n", "#!/bin/sh\n" + added + "# about\n./a\n#SBATCH --mem=9G\n"},
		{"#!/bin/sh\n#SBATCH --time-min=5", "#!/bin/sh\n#SBATCH --time-min=5\n" + added},
		{"#!/bin/sh\n#SLURM -Hc2 --mem 1G -t\n#SBATCH 5\n", "#!/bin/sh\n#SLURM -Hc1 --mem 500M -t\n#SBATCH 00:10:00\n"},
	} {
		before, want := c[0], c[1]
		if got := must[*script.Script](t)(script.Parse("job.sh", before)).Set(smaller).Text(); got != want {
			t.Errorf("%q\n got %q\nwant %q", before, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"#!/bin/sh\n#SBATCH --mem=lots\n":          `line 2: "--mem=lots"`,
		"#!/bin/sh\n#SBATCH --time=$T\n":           "not a time limit",
		"#!/bin/sh\n\n#SBATCH --mem = 4G\n":        `line 3: "4G" is not an option`,
		"#!/bin/sh\n#SBATCH -n1\n#SBATCH hetjob\n": "heterogeneous",
		"#!/bin/sh\n#SBATCH -J ana's\n":            "line 2: a quote is not closed",
		"\x7fELF\x00#SBATCH":                       "not a batch script",
		"":                                         "not a batch script",
	} {
		if _, err := script.Parse("job.sh", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

const original = "#!/bin/sh\n#SBATCH --mem=8G\n./a\n"

func written(t *testing.T, mode os.FileMode) string {
	t.Helper()
	path := filepath.Join(must[string](t)(filepath.EvalSymlinks(t.TempDir())), "job.sh")
	if err := errors.Join(os.WriteFile(path, []byte(original), mode), os.Chmod(path, mode)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSaveKeepsTheLinkTheModeAndEveryBackup(t *testing.T) {
	path := written(t, 0o751)
	if err := errors.Join(os.Symlink(path, path+".link"), os.WriteFile(path+".bak", []byte("older"), 0o600)); err != nil {
		t.Fatal(err)
	}
	edit := must[*script.Script](t)(script.Read(path + ".link")).Set(smaller)
	backup := must[string](t)(edit.Save())
	for name, want := range map[string]string{path: edit.Text(), path + ".link": edit.Text(), backup: original,
		path + ".bak": "older"} {
		if got := string(must[[]byte](t)(os.ReadFile(name))); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if mode := must[os.FileInfo](t)(os.Stat(path)).Mode(); mode != 0o751 {
		t.Errorf("the mode became %v", mode)
	}
	if files := must[[]os.DirEntry](t)(os.ReadDir(filepath.Dir(path))); len(files) != 4 {
		t.Errorf("left behind: %v", files)
	}
}

func TestSaveLosesNothing(t *testing.T) {
	for want, spoil := range map[string]func(string) error{
		"changed while": func(path string) error { return os.WriteFile(path, []byte(original+"./b\n"), 0o644) },
		"read-only":     func(path string) error { return os.Chmod(path, 0o444) },
	} {
		path := written(t, 0o644)
		edit := must[*script.Script](t)(script.Read(path)).Set(smaller)
		if err := spoil(path); err != nil {
			t.Fatal(err)
		}
		_, err := edit.Save()
		if text := string(must[[]byte](t)(os.ReadFile(path))); err == nil || !strings.Contains(err.Error(), want) ||
			!strings.HasPrefix(text, original) {
			t.Errorf("got %v, want %q; the script is now %q", err, want, text)
		}
	}
}

func TestWhatOverridesTheScriptIsTold(t *testing.T) {
	for text, want := range map[string]string{
		"#!/bin/sh\n#SBATCH -t 5\n./a\n#PBS -l walltime=00:09:00\n": "#PBS lines such as line 4",
		"#!/bin/sh\n#BSUB -W 8\n":                                   "#BSUB lines such as line 2",
		"#!/bin/sh\n#SBATCH --ignore-pbs\n#BSUB -W 8\n":             "",
		"#!/bin/sh\n#SBATCH --mem=8G\n#SBATCH --mem-per-cpu=1G\n":   "--mem on line 2 together with --mem-per-cpu on line 3",
		"#!/bin/sh\n#SBATCH -c2 --tres-per-task=cpu=2\n":            "together with --tres-per-task",
		"#!/bin/sh\n#SBATCH -c2 --cpus-per-gpu=2\n":                 "together with --cpus-per-gpu",
		"#!/bin/sh\n#SBATCH -c2 --tres-per-task=gres/gpu=1\n":       "",
		"#!/bin/sh\n#SBATCH --mem=8G --mem=9G\n":                    "",
		"#!/bin/sh\n#SBATCH --mem=1.5G\n":                           "write 1536M",
		"#!/bin/sh\n#PBS was our last scheduler\n":                  "",
	} {
		s := must[*script.Script](t)(script.Parse("a.sh", text))
		if got := strings.Join(s.Warnings, ""); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q: got %q", text, got)
		}
	}
	t.Setenv("SBATCH_TIMELIMIT", "11")
	t.Setenv("SBATCH_HINT", "nomultithread")
	s := must[*script.Script](t)(script.Read(written(t, 0o600)))
	if !strings.Contains(strings.Join(s.Warnings, ""), "unset SBATCH_TIMELIMIT") || s.Request.ThreadsPerCore.Or(0) != 1 {
		t.Errorf("got %q and %+v", s.Warnings, s.Request)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("#!/bin/sh\n#SBATCH -Hc4 --mem '8G' --tres-per-task=cpu:2,gres/gpu=1 -N 2-8:2 --signal=B:USR1@60\n")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := script.Parse("job.sh", text)
		if err == nil && s.Set(nil).Text() != text {
			t.Errorf("no change gave %q", s.Set(nil).Text())
		}
	})
}
