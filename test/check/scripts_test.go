package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

type verdict struct {
	Accepted bool
	Problems []struct{ Code string }
	CPUTime  float64 `json:"cpu_allocated_seconds"`
	Places   []struct {
		Partition string
		StartsAt  *string `json:"starts_at"`
	}
}

// fate is what real sbatch makes of a script.
type fate int

const (
	runs fate = iota
	refused
	neverRuns
	waits
)

func header(lines ...string) string {
	return "#!/bin/sh\n#SBATCH " + strings.Join(lines, "\n#SBATCH ") + "\ntrue\n"
}

type script struct {
	text string
	fate fate
	// code is the first problem. A good script has none.
	code string
}

var scriptsOfAnyRelease = []script{
	{"#!/bin/sh\ntrue\n", runs, ""},
	{header("-J 'my job' # a note", "-c2 --mem=500 -t 1:30", "-o %x-%j.out", "--mail-type=END,FAIL"), runs, ""},
	{header("--part=gpu", "--gres=gpu:a100:2", "--mem=4GB", "--time=1-0"), runs, ""},
	{header("-N2 --ntasks-per-node=8 --mem=0 -t5"), runs, ""},
	{header("-p cpu,smt -t 5-0"), runs, ""},
	{header("-t 5-0 --time-min=10"), runs, ""},
	{header("-a 1-3%2 -q annual -t 10"), runs, ""},
	{header("-q tight"), runs, ""},
	{header("-n1 -t5 --mem=1G", "hetjob", "-n1 -t5 --mem=2G"), runs, ""},
	{header("--mem=16"), runs, "memory_without_unit"},
	{"#!/bin/sh\ntrue\n#SBATCH -c 99\n", runs, "directive_after_command"},
	{"#SBATCH -c 1\ntrue\n", refused, "no_shebang"},
	{"", refused, "no_shebang"},
	{"\ufeff#!/bin/sh\ntrue\n", refused, "byte_order_mark"},
	{"#!/bin/sh\r\ntrue\r\n", refused, "dos_line_ends"},
	{header("--partiton=cpu"), refused, "misspelt_option"},
	{header("--frobnicate"), refused, "unknown_option"},
	{header("-mem=4G"), refused, "single_dash"},
	{header("\u2013mem=4G"), refused, "wrong_dash"},
	{header("--time = 5"), refused, "spaced_equals"},
	{header("-J my job"), refused, "stray_word"},
	{header("-t 2h"), refused, "bad_value"},
	{header("-c $CORES"), refused, "shell_variable"},
	{header("--mem=1.5G"), refused, "memory_fraction"},
	{header("--mem=1G", "--mem-per-cpu=1G"), refused, "conflicting_options"},
	{header("-p big"), refused, "unknown_partition"},
	{header("-c 9"), refused, "larger_than_node"},
	{header("--mem=20G"), refused, "larger_than_node"},
	{header("--gres=gpu:1"), refused, "larger_than_node"},
	{header("-a 1-5000"), refused, "array_too_large"},
	{header("-A physics"), refused, "slurm_refuses"},
	{header("-C fast"), refused, "slurm_refuses"},
	{header("-p gpu --gres=gpu:t4:1"), refused, "slurm_refuses"},
	{header("-q strict -t 3:00:00"), refused, "over_limit"},
	{header("-t 3-0"), neverRuns, "over_partition_time"},
	{header("-N 3"), neverRuns, "over_partition_nodes"},
	{header("-n 20"), neverRuns, "larger_than_partition"},
	{header("-q tight -t 3:00:00"), neverRuns, "over_limit"},
	{header("-q tight -c 4 -t 5"), neverRuns, "over_limit"},
	{header("-q annual -c 8 -t 1-0"), neverRuns, "over_quota"},
	{header("-q annual"), neverRuns, "over_quota"},
}

func scriptsFor(t *testing.T) []script {
	noFolder := script{header("-o missing/%j.out"), neverRuns, "no_output_folder"}
	if lab.Release(t) >= 2302 { // it creates the folder
		noFolder.fate, noFolder.code = runs, ""
	}
	return append(slices.Clone(scriptsOfAnyRelease), noFolder)
}

func (c cluster) testScripts(t *testing.T) {
	c.asRoot(t, "sacctmgr -i add qos tight MaxTRESPerUser=cpu=3 MaxWall=2:00:00")
	c.asRoot(t, "sacctmgr -i add qos strict MaxWall=2:00:00 Flags=DenyOnLimit")
	c.asRoot(t, "sacctmgr -i modify user ana set QOS+=tight,strict")
	c.write(t, "ana", "a.sh", header("-c 2 -t 30 -a 1-5"))
	lab.Eventually(t, "the QOS may be used", func() bool {
		return c.Run(t, "ana", "sbatch", "--test-only", "-q", "strict", "a.sh").Code == 0
	})
	var got verdict
	c.Sfit(t, "ana", "check", "a.sh", "--json").Decode(t, &got)
	if got.CPUTime != 5*2*1800 || len(got.Places) != 3 || got.Places[0].Partition != "cpu" ||
		got.Places[2].StartsAt == nil {
		t.Errorf("got %+v", got)
	}
	scripts := scriptsFor(t)
	for i, s := range scripts {
		c.write(t, "ana", fmt.Sprint(i, ".sh"), s.text)
		c.expectCheck(t, fmt.Sprint(i, ".sh"), s.fate, s.code)
	}
	if queue := c.Output(t, "root", "squeue", "-h", "-t", "all"); queue != "" {
		t.Fatalf("check has submitted:\n%s", queue)
	}
	ids := map[int]string{}
	for i, s := range scripts {
		result := c.Run(t, "ana", "sbatch", "--parsable", fmt.Sprint(i, ".sh"))
		if (result.Code != 0) != (s.fate == refused) {
			t.Errorf("sbatch says %+v of:\n%s", result, s.text)
		} else if result.Code == 0 {
			ids[i] = strings.TrimSpace(result.Stdout)
		}
	}
	for i, id := range ids {
		wanted := map[fate][]string{runs: {"COMPLETED"}, neverRuns: {"PENDING Partition", "PENDING QOS", "FAILED"}}
		lab.Eventually(t, "this has met its fate:\n"+scripts[i].text, func() bool {
			state := c.Output(t, "root", "squeue", "-h", "-t", "all", "-j", id, "-o", "%T %r")
			return slices.ContainsFunc(wanted[scripts[i].fate], func(s string) bool { return strings.HasPrefix(state, s) })
		})
	}
}

func (c cluster) expectCheck(t *testing.T, name string, want fate, code string) {
	t.Helper()
	result := c.Sfit(t, "ana", "check", name, "--json", "--no-advice")
	var got verdict
	result.Decode(t, &got)
	first := ""
	if len(got.Problems) > 0 {
		first = got.Problems[0].Code
	}
	exit := map[fate]int{refused: 4, neverRuns: 4}[want]
	if got.Accepted != (want != refused) || result.Code != exit || first != code {
		t.Errorf("exit code %d, %+v, want %q, for:\n%s", result.Code, got, code, c.Output(t, "ana", "cat", name))
	}
}

func (c cluster) expectFree(t *testing.T, want string) {
	t.Helper()
	c.Sfit(t, "ana", "free", "--csv", "-o", "partition,cpus_free,memory_free_bytes,gpus_free,largest_cpus").
		Expect(t, 0, want)
}

// Slurm's trial fails where the nodes are away, though sbatch accepts the job.
func (c cluster) testNodesAway(t *testing.T) {
	const node = 16000 << 20
	id := c.Submit(t, "ana", "sleep 500", "-p", "gpu", "-c", "3", "--mem=4000", "--gres=gpu:1")
	c.WaitState(t, id, "RUNNING")
	c.expectFree(t, fmt.Sprintf("cpu,16,%d,0,8\nsmt,8,%d,0,8\ngpu,5,%d,1,5\n", 2*node, node, 60000<<20))
	c.Sfit(t, "ana", "free").Expect(t, 0, "1 of 2 a100", "-c 5 --mem=58G -G 1")
	c.WaitState(t, c.Submit(t, "ana", "sleep 500", "-p", "gpu", "-c", "5", "--mem=58G", "-G", "1"), "RUNNING")

	c.asRoot(t, "scontrol update NodeName=g1,n1 State=DRAIN Reason=test")
	c.asRoot(t, "scontrol create reservation ReservationName=whole Users=chloe StartTime=now Duration=60 Nodes=ht1")
	c.asRoot(t, "scontrol create reservation Reservation=part Users=chloe StartTime=now Duration=60 Nodes=n2 CoreCnt=2")
	c.expectFree(t, fmt.Sprintf("cpu,6,%d,0,6\nsmt,0,0,0,0\ngpu,0,0,0,0\n", node))
	for _, options := range []string{"-p gpu -G 1 -t 5", "-p smt -t 5", "-w n1 -t 5"} {
		c.write(t, "ana", "a.sh", header(options))
		c.expectCheck(t, "a.sh", waits, "nodes_unavailable")
		c.Output(t, "ana", "sbatch", "a.sh")
	}
	c.asRoot(t, "scontrol update NodeName=g1,n1 State=RESUME")
	c.asRoot(t, "scontrol delete Reservation=whole")
	c.asRoot(t, "scontrol delete Reservation=part")
}
