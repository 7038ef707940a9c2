package sbatch_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

func TestARecordedLineIsRestored(t *testing.T) {
	for recorded, want := range map[string]string{
		"sbatch job.sh": "job.sh",
		"/usr/bin/sbatch -Hc4 -t 10 --exclusive job.sh -v in": "--hold|--cpus-per-task=4|--time=10|--exclusive|job.sh|-v|in",
		"sbatch -J my big run --mem 4G job.sh":                "--job-name=my big run|--mem=4G|job.sh",
		"sbatch --job-name=my job.sh big run":                 "--job-name=my|job.sh|big|run",
		"sbatch -p gpu --wrap echo  a\nsleep 1 # a":           "--partition=gpu|--wrap=echo  a\nsleep 1 # a",
		"sbatch --wrap=python run.py --size 4 in":             "--wrap=python run.py --size 4 in",
		"sbatch --dependency= -- -odd.sh":                     "--dependency=|./-odd.sh",
		"sbatch --parsable":                                   "--parsable",
	} {
		line, err := sbatch.RestoreLine(recorded, "my big run")
		if got := strings.Join(line.Words(), "|"); got != want || err != nil {
			t.Errorf("%q: got %q, %v", recorded, got, err)
		}
	}
	for recorded, want := range map[string]error{
		"srun hostname": sbatch.ErrNotSbatch, "": sbatch.ErrNotSbatch,
		"sbatch --wrap sleep 5 --mem=1G": sbatch.ErrUnquoted, "sbatch --wrap gzip big -v": sbatch.ErrUnquoted,
	} {
		if _, err := sbatch.RestoreLine(recorded); !errors.Is(err, want) {
			t.Errorf("%q: got %v", recorded, err)
		}
	}
}

func TestOptionsAfterANameWithSpacesAreRead(t *testing.T) {
	for _, start := range []string{"sbatch -J run -v 2", "srun -l --job-name=run -v 2", "sbatch --comment a  b -HJrun -v 2"} {
		r := sbatch.FromSubmitLine(start+" --mem-per-cpu=1G x.sh in", "run -v 2", "a  b")
		if r.MemoryOption != sbatch.MemPerCPU || strings.Join(r.Command, "|") != "x.sh|in" {
			t.Errorf("%q: memory by %q, command %q", start, r.MemoryOption, r.Command)
		}
	}
}

func TestAnOptionTakesThePlaceOfItsRivals(t *testing.T) {
	line := sbatch.Line{Options: []sbatch.Option{{Name: sbatch.MemPerCPU, Value: "1G"}, {Name: sbatch.Time, Value: "5"}}}
	with := line.With(sbatch.Option{Name: sbatch.Mem, Value: "2G"})
	if got := sbatch.Join(with.Options) + "; " + sbatch.Join(line.Options); got !=
		"--time=5 --mem=2G; --mem-per-cpu=1G --time=5" {
		t.Error(got)
	}
}

func FuzzRestoreLine(f *testing.F) {
	f.Add("-J a b --wrap x -- y", "a b")
	f.Add("-Hc 4 --wrap", "")
	f.Fuzz(func(t *testing.T, words, name string) {
		line, err := sbatch.RestoreLine("sbatch "+words, name)
		if err == nil && !strings.HasSuffix(words, line.Value(sbatch.Wrap)) {
			t.Errorf("the command %q does not end the line", line.Value(sbatch.Wrap))
		}
	})
}
