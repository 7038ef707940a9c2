// Package releases_test replays what several releases of Slurm printed after tools/slurm-lab-workload through sfit's
// commands, and checks the figures that are known. It needs no Slurm. To record a release again, put it first on PATH
// and run, as root: go test ./test/releases -run Capture -capture
package releases_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/outcome"
	"github.com/sfit-hpc/sfit/test/truth"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestReleases(t *testing.T) {
	for _, release := range []string{"20.11", "22.05", "24.11", "26.05"} {
		r, err := load("testdata/" + release + ".json.gz")
		if err != nil {
			t.Fatal(err)
		}
		t.Run(release, func(t *testing.T) { replay(t, release, r) })
	}
}

type session struct {
	*testing.T
	*recording
	release string
}

func replay(t *testing.T, release string, r *recording) {
	for name, test := range map[string]func(session){
		"ended jobs": session.endedJobs, "store": session.stored, "queue": session.waitingJobs,
		"running job": session.runningJob, "limits": session.limits, "reports": session.reports,
		"SLUIDs": session.sluids, "other commands": session.otherCommands,
	} {
		t.Run(name, func(t *testing.T) { test(session{t, r, release}) })
	}
}

// sfit runs a command line, in which $name is the id of the workload's job of that name.
func (s session) sfit(line string) outcome.Result {
	var stdout, stderr strings.Builder
	args := strings.Fields(os.Expand(line, func(name string) string { return s.IDs[strings.ReplaceAll(name, "_", "-")] }))
	code := cli.Run(s.Context(), cli.Process{
		Args: append([]string{"sfit"}, args...), Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr,
		Runner: s.recording, Now: func() time.Time { return s.At },
	})
	return outcome.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

func (s session) expect(line string, texts ...string) {
	s.Helper()
	s.sfit(line).Expect(s.T, 0, append(texts, "!was not captured")...)
}

// expectRows checks a list in a command's JSON. The figures of each row are joined, and each wanted row must be there.
func (s session) expectRows(line, list, fields string, want ...string) {
	s.Helper()
	result := s.sfit(line + " --json")
	result.Expect(s.T, 0, "!was not captured")
	var answer map[string]any
	result.Decode(s, &answer)
	rows, _ := answer[list].([]any)
	var got []string
	for _, row := range rows {
		object, _ := row.(map[string]any)
		var cells []string
		for field := range strings.FieldsSeq(fields) {
			cells = append(cells, fmt.Sprint(object[field]))
		}
		got = append(got, strings.Join(cells, " "))
	}
	for _, row := range want {
		if !slices.Contains(got, row) {
			s.Errorf("sfit %s: %q is not among %q", line, row, got)
		}
	}
}

func (s session) report(line string) (report truth.Report) {
	s.Helper()
	s.sfit(line+" --json").Decode(s, &report)
	return report
}

func (s session) endedJobs() {
	truth.Check(s.T, s.report("jobs -a -S 1d --tasks").Jobs)
	s.expectRows("$sweep", "arrays", "job_count rerun", "6 4")
	s.expectRows("$requeued", "jobs", "state attempts", "COMPLETED 2")
	s.expectRows("$het", "jobs", "cpus", "1", "2")
	s.expectRows("$held", "arrays", "job_count", "16")
	if j := s.report("$lopsided").Jobs[0]; !j.Has("uneven_tasks") || truth.Value(j.MemoryPerNode) < 800*truth.MiB {
		s.Errorf("lopsided: %+v", j)
	}
	s.expect("seff $fails", "User/Group: ana/", "\nState: FAILED (exit code 3)\nCores: 1\n")
	s.expect("mail --job $timeout", "timeout")
}

func (s session) stored() {
	store := " --store " + filepath.Join(s.TempDir(), "jobs.db")
	s.expect("sync -a -S 1d" + store)
	truth.Check(s.T, s.report("jobs -a -S 1d --tasks --offline"+store).Jobs)
}

func (s session) waitingJobs() {
	s.expectRows("queue -a", "rows", "name user state job_count cpus time_limit_seconds",
		"held chloe PENDING 16 1 600", "over-quota ana PENDING 1 8 86400", "live bruno RUNNING 1 2 3600")
	s.expectRows("why -a", "jobs", "name reason will_start",
		"held JobHeldUser false", "later BeginTime true", "over-quota QOSGrpCPUMinutesLimit false")
	s.expect("why $over_quota", "QOS annual", "15.7 core-hours", "192 core-hours (8 CPUs for 1d)", "QOS=normal")
	s.expect("why $crowded --verbose", "2 whole nodes", "Idle nodes: 1 of 2", "fairshare")
}

func (s session) runningJob() {
	// Only a job's owner may look inside it, so bruno's jobs become the caller's.
	s.recording = s.withRenamed("bruno", "root")
	j := s.report("$live").Jobs[0]
	peak := truth.Value(j.MemoryPeak) / truth.MiB
	if !j.SoFar || peak < 500 || peak > 530 || truth.Value(j.CPUUsed) < 4 {
		s.Errorf("live has used %v s and %v MiB, want 6 and 500", truth.Value(j.CPUUsed), peak)
	}
	if overview := s.sfit(""); !strings.Contains(overview.Stdout, "1 running") { // the caller may have no quota there
		s.Errorf("the overview: %+v", overview)
	}
	s.expectRows("top --once", "jobs", "name state", "live RUNNING")
	s.expect("ps $live", "work/./burn 250 3 1800", "n1")
}

func (s session) limits() {
	s.expectRows("quota -u ana", "quotas", "scope name resource limit_seconds",
		"qos annual cpu 56640", "qos annual gres/gpu 120000")
	s.expectRows("share", "rows", "user account shares", "ana bio 1", "bruno bio 1", "chloe physics 1")
	s.expect("share ana", "ana in bio has a fairshare factor")
}

func (s session) reports() {
	s.expectRows("report utilization -S 6h -E 2h", "rows",
		"resource allocated_seconds down_seconds planned_down_seconds idle_seconds planned_seconds reported_seconds",
		"cpu 50000 10000 20000 30000 5200 115200")
	allocated := 0.0
	for _, j := range s.report("jobs -u chloe -S 1d").Jobs {
		allocated += max(truth.Value(j.CPUAllocated), 0)
	}
	s.expectRows("report users -S 1d", "rows", "user account cpu_allocated_seconds",
		fmt.Sprint("chloe physics ", allocated))
	s.expectRows("report accounts -S 1d", "rows", "account cpu_allocated_seconds", fmt.Sprint("physics ", allocated))
	s.expect("report sizes -S 1d", "bio", "physics")
	s.expect("report waste -S 1d", "bruno")
	s.expect("wait -S 1d", "cpu", "gpu", "smt")
}

func (s session) sluids() {
	jobs := s.Tables["sacct"]
	if s.release < "24.11" {
		s.sfit("s6SXMB02K3EE00").Expect(s.T, 1, "give the job's number")
		return
	}
	sluidOf := func(name string) string {
		at := slices.IndexFunc(jobs, func(row []string) bool { return row[jobs.column("JobID")] == s.IDs[name] })
		return jobs[at][jobs.column("SLUID")]
	}
	s.expectRows(sluidOf("single"), "jobs", "id name", s.IDs["single"]+" single")
	s.expect("seff "+sluidOf("fails"), "exit code 3")
	s.expectRows("why "+sluidOf("over-quota"), "jobs", "name", "over-quota")
	s.expect("top --once "+sluidOf("over-quota"), "over-quota", "!later")
	s.sfit("s6SXMB02K3EE0Z").Expect(s.T, 1, "s6SXMB02K3EE0Z")

	file := filepath.Join(s.TempDir(), "saved.txt")
	saved := jobs.answer(slurm.Command{Name: "sacct", Args: []string{"--format=JobID,SLUID,State,Elapsed"}}, s.At)
	if err := os.WriteFile(file, []byte(saved.Stdout), 0o600); err != nil {
		s.Fatal(err)
	}
	s.expectRows(sluidOf("fails")+" --from "+file, "jobs", "id state", s.IDs["fails"]+" FAILED")
}

func (s session) otherCommands() {
	s.expect("advise -u ana", "sweep")
	s.expect("export -a -S 1d", "lopsided", "side-by-side")
	s.expect("digest -u ana", "ana")
	s.expect("doctor", s.release, "every 1s", "hardware threads in: smt")
	s.expectRows("admin nodes", "nodes", "name cpus", "n1 8", "n2 8", "ht1 8", "g1 8")
	s.expect("admin drain n[1-2] --reason fan --dry-run", "live", "State=DRAIN")
	s.expect("admin max-time cpu 12h --dry-run", "over-quota", "MaxTime=")
	s.expect("admin add-admin ana --account bio --dry-run", "AdminLevel")
	s.expect("scaling sweep -u ana", "Every run had one CPU")
}

// Slurm 26.05 shows the client's PrivateData in the place of slurmdbd's.
func TestJobsThatOnlyAccountingHidesAreNoticed(t *testing.T) {
	r, err := load("testdata/26.05.json.gz")
	if err != nil {
		t.Fatal(err)
	}
	client, jobs := &slurm.Client{Runner: r}, r.Tables["sacct"]
	for at, row := range r.Tables["squeue"] {
		if at > 0 && row[r.Tables["squeue"].column("State")] == "RUNNING" {
			row[r.Tables["squeue"].column("TimeUsed")] = "5:00"
		}
	}
	for _, isHidden := range []bool{false, true} {
		if isHidden {
			r.Tables["sacct"] = jobs[:1]
		}
		if facts, err := client.AccountingPrivacy(t.Context()); err != nil || facts.Hides("jobs") != isHidden {
			t.Errorf("hidden is %v, but PrivateData is %q, %v", isHidden, facts.Setting("PrivateData"), err)
		}
	}
}
