package script_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/source/script"
)

func TestMistakesHaveTheirLineAndFix(t *testing.T) {
	for body, want := range map[string]string{
		"#SBATCH --mem=1.5G":                                         "2 memory_fraction --mem=1536M",
		"#SBATCH --mem 16":                                           "2 memory_without_unit --mem=16G",
		"#SBATCH -mem=4G -c 2":                                       "2 single_dash --mem=4G",
		"#SBATCH \u2013mem=4G":                                       "2 wrong_dash --mem=4G",
		"#SBATCH --time = 5":                                         "2 spaced_equals --time=5",
		"#SBATCH --cpus_per_task=2":                                  "2 misspelt_option --cpus-per-task=2",
		"#SBATCH --memory=2G":                                        "2 misspelt_option --mem=2G",
		"#SBATCH -t 2h":                                              "2 bad_value --time=02:00:00",
		"#SBATCH -J my job":                                          "2 stray_word ",
		"#SBATCH -o $HOME/x":                                         "2 shell_variable ",
		"#SBATCH --mem=1G\n#SBATCH --mem-per-cpu=1G":                 "3 conflicting_options ",
		"true\n#SBATCH -c 2":                                         "3 directive_after_command ",
		" #SBATCH -c 2":                                              "2 malformed_directive #SBATCH -c 2",
		"#SBATCH -c 2\r\n":                                           "2 dos_line_ends ",
		"#SBATCH -J 'x\n#SBATCH --tme=3":                             "2 open_quote ; 3 misspelt_option --time=3",
		"#SBATCH --mem=500 -c4 -N 1-2 --part=a # note":               "",
		"#SBATCH --mem=0\n##SBATCH -x\n# SBATCH -y":                  "",
		"#SBATCH --mem=1G\n#SBATCH --mem=2G --nice":                  "",
		"cat >b <<EOF\n#SBATCH -c 2\nEOF":                            "",
		"#SBATCH --mem=1G\n#SBATCH hetjob\n#SBATCH --mem-per-cpu=1G": "",
	} {
		var got []string
		for _, m := range script.ParseDraft("a.sh", "#!/bin/sh\n"+body).Mistakes {
			got = append(got, fmt.Sprint(m.Line, " ", m.Code, " ", m.Fix))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestTheSizeOfARequest(t *testing.T) {
	for options, want := range map[string]string{
		"-n 8 -c 2 --mem-per-cpu=1G":                  "1 16 2 2 GiB 0 ",
		"-N 2 -n 7 --mem=3G --gres=tmp:1,gpu:a100:2":  "2 7 4 3 GiB 4 a100",
		"-N 2-4 -n 8 -G v100:3":                       "2 8 1 0 B 3 v100",
		"-n 10 --ntasks-per-node=4 --gpus-per-node=1": "3 10 4 0 B 3 ",
	} {
		r := script.ParseDraft("a.sh", "#!/bin/sh\n#SBATCH "+options).Request
		s := r.Size()
		got := fmt.Sprintf("%d %d %d %s %d %s", s.Nodes, s.CPUs, s.CPUsPerNode, s.MemoryPerNode.Or(0), s.GPUs, r.GPUModel())
		if got != want {
			t.Errorf("%s: got %q, want %q", options, got, want)
		}
	}
}

func FuzzDraft(f *testing.F) {
	f.Add("#!/bin/sh\n#SBATCH -Hc4 --mem = 1.5G - -- \u2013x hetjob --gres=gpu:a:1 -t\n")
	f.Fuzz(func(t *testing.T, text string) {
		draft := script.ParseDraft("a.sh", text)
		if size := draft.Request.Size(); size.CPUs < 1 {
			t.Errorf("the size is %+v", size)
		}
		for _, m := range draft.Mistakes {
			if m.Line < 1 || m.Line > strings.Count(text, "\n")+1 {
				t.Errorf("%+v is on no line", m)
			}
		}
	})
}
