// Package admin_test makes each of sfit's changes on a real Slurm, and undoes it with the commands that sfit prints.
package admin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

type site struct{ *lab.Lab }

// admin runs `sfit admin`, and checks its exit code and texts as clitest does.
func (s site) admin(t *testing.T, login, line string, code int, texts ...string) lab.Result {
	t.Helper()
	result := s.shell(t, login, "sfit admin "+line)
	result.Expect(t, code, texts...)
	return result
}

func (s site) shell(t *testing.T, login, script string) lab.Result {
	t.Helper()
	return s.Run(t, login, "sh", "-ec", "PATH="+filepath.Dir(lab.Binary(t))+":$PATH\n"+script)
}

// undo pastes the lines after "To undo:" into a shell.
func (s site) undo(t *testing.T, change lab.Result) {
	t.Helper()
	_, lines, found := strings.Cut(change.Stdout, "To undo:\n")
	if result := s.shell(t, "root", `sfit() { command sfit "$@" --yes; }`+"\n"+lines); !found || result.Code != 0 {
		t.Fatalf("undoing:\n%s\n%+v", change.Stdout, result)
	}
}

func (s site) expect(t *testing.T, want, script string) {
	t.Helper()
	if got := s.shell(t, "root", script); strings.TrimSpace(got.Stdout) != want {
		t.Errorf("%s: got %+v, want %q", script, got, want)
	}
}

func TestAdministration(t *testing.T) {
	t.Parallel()
	s := site{lab.Start(t, lab.Options{})}
	t.Run("refusals", s.testRefusals)
	t.Run("drain and resume", s.testDrainAndResume)
	t.Run("a node that is down", s.testDownNode)
	t.Run("max-time", s.testMaxTime)
	t.Run("a new project", s.testNewProject)
	t.Run("add-admin", s.testAddAdmin)
	t.Run("log", s.testLog)
}

const (
	showMaxTime = "sinfo -h -p cpu -o %l"
	showUser    = "sacctmgr -nP show user withassoc format=User,DefaultAccount,AdminLevel,Account name="
)

func (s site) testRefusals(t *testing.T) {
	s.Output(t, "root", "scontrol", "update", "NodeName=ht1", "State=DRAIN", "Reason=old")
	for _, change := range []string{"drain n1 --reason x", "resume ht1", "max-time cpu 1h", "add-admin ana --account bio"} {
		s.admin(t, "ana", change+" --yes", 1, "needs root, SlurmUser or AdminLevel=Administrator", "nothing was changed", "!To undo")
		s.admin(t, "root", change, 2, "no terminal", "--yes")
		s.admin(t, "root", change+" --dry-run --yes", 0, "Slurm's command", "dry run")
	}
	s.expect(t, "old ht1", "sinfo -hR -o '%E %N'")
	s.expect(t, "2-00:00:00", showMaxTime)
	s.expect(t, "ana|bio|None|bio", showUser+"ana")
	s.admin(t, "root", "drain 'n[1-3]' --reason x --yes", 1, "there is no node n3")
	s.admin(t, "root", "max-time cpus 1h --yes", 1, "choose from cpu, smt, gpu")
	s.admin(t, "root", "add-admin anna --account bio --yes", 1, `no login "anna"`)
	s.admin(t, "root", "add-admin ana --account chemistry --yes", 1, `no account "chemistry"`)
}

func (s site) testDrainAndResume(t *testing.T) {
	id := s.Submit(t, "ana", "until [ -e finish ]; do sleep 0.2; done", "-w", "n1", "-J", "survivor")
	s.WaitState(t, id, "RUNNING")
	const drain, reason = `drain 'n[1-2]' --yes --reason "it's \$(id) \"bad\""`, `it's $(id) "bad"`
	s.admin(t, "root", drain, 0, "survivor", "Empty by", "scontrol update NodeName='n[1-2]' State=DRAIN", "Done: n1 draining, n2 drained.")
	s.admin(t, "root", drain, 0, "Nothing to change")

	var listed struct {
		Nodes []struct {
			State, Reason, Since string
			SetBy                string `json:"set_by"`
		}
	}
	s.admin(t, "ana", "nodes n1 --json", 0).Decode(t, &listed)
	if n := listed.Nodes[0]; n.State != "draining" || n.Reason != reason || n.SetBy != "root" || n.Since == "" {
		t.Errorf("n1 is %+v", n)
	}

	s.undo(t, s.admin(t, "root", "resume 'n[1-2]' g1 --yes", 0, "NodeName='n[1-2]' State=RESUME", "!DOWN"))
	s.expect(t, reason, "sinfo -h -n n1 -o %E -p cpu")
	s.admin(t, "root", "resume 'n[1-2]' --yes", 0, "Done")
	s.admin(t, "root", "resume 'n[1-2]' --yes", 0, "Nothing to change: already in service.")
	s.expect(t, "RUNNING", "squeue -h -o %T -j "+id)

	// The job ends only after sfit has said that it waits.
	waited := s.shell(t, "root", `sfit admin drain n1 --reason x --yes --wait | while read -r line; do
		case $line in Waiting*) touch finish;; Empty:*) squeue -h -w n1; echo empty;; esac; done`)
	if waited.Stdout != "empty\n" {
		t.Errorf("--wait: %+v", waited)
	}
	s.WaitEnded(t, id)
	s.expect(t, "COMPLETED", "sacct -nPXD -o State -j "+id)
	s.admin(t, "root", "resume n1 --yes", 0, "Done")
}

func (s site) testDownNode(t *testing.T) {
	s.Stop(t, "slurmd-g1")
	s.Output(t, "root", "scontrol", "update", "NodeName=g1", "State=DOWN", "Reason=no power")
	s.undo(t, s.admin(t, "root", "drain g1 --reason repair --yes", 0, "replaces the reason", "!admin resume"))
	s.expect(t, "down no power", "sinfo -h -p gpu -o '%T %E' | tr -d '*'")
}

func (s site) testMaxTime(t *testing.T) {
	s.Submit(t, "ana", "true", "--hold", "-t", "30", "-J", "short")
	s.Submit(t, "ana", "true", "--hold", "-t", "1-0", "-J", "daylong", "--array=1-3")
	s.Submit(t, "ana", "true", "--hold", "-t", "1-0", "-J", "elsewhere", "-p", "smt")
	s.Submit(t, "ana", "true", "--hold", "-t", "5-0", "-J", "weeklong")
	lowered := s.admin(t, "root", "max-time cpu 12h --yes", 0, "3 pending jobs would be blocked", "daylong", "!short", "!elsewhere", "!weeklong",
		"lasts only until slurmctld restarts", "slurm.conf:\n  MaxTime=12:00:00")
	s.expect(t, "12:00:00", showMaxTime)
	s.admin(t, "root", "max-time cpu 720 --yes", 0, "Nothing to change")
	s.undo(t, lowered)
	s.undo(t, s.admin(t, "root", "max-time cpu unlimited --yes", 0, "1 pending job would be freed", "weeklong", "!daylong"))
	s.expect(t, "2-00:00:00", showMaxTime)
}

func (s site) testAddAdmin(t *testing.T) {
	updated := s.admin(t, "root", "add-admin chloe --account Bio --yes", 0, "spans all clusters", "Done")
	s.expect(t, "chloe|bio|Administrator|bio\nchloe|bio|Administrator|physics", showUser+"chloe | sort")
	s.admin(t, "root", "add-admin chloe --account bio --yes", 0, "Nothing to change")
	created := s.admin(t, "chloe", "add-admin daemon --account physics --yes", 0, "will be created")
	s.expect(t, "daemon|physics|Administrator|physics", showUser+"daemon")
	s.undo(t, created)
	s.undo(t, updated)
	s.expect(t, "chloe|physics|None|physics", showUser+"chloe,daemon")
}

func (s site) testLog(t *testing.T) {
	log := filepath.Join(s.Dir, "log", "slurmctld.log")
	if err := os.Chmod(log, 0o600); err != nil {
		t.Fatal(err)
	}
	s.admin(t, "ana", "log --node n1", 1, "sudo -u root cat "+log+" | sfit admin log --file - --node=n1")
	s.admin(t, "root", "log --node ht1", 0, "node ht1 reason set to: old", "!node n1")

	// Rotate as logrotate does, while following. The reader leaves when it has seen a line of the new file.
	followed := s.shell(t, "root", `log=`+log+`; mkfifo lines
		sfit admin log --follow --node ht1 >lines & exec 3<lines; read -r first <&3
		mv $log $log.1; kill -USR2 $(cat `+s.Dir+`/slurmctld.pid); until [ -s $log ]; do scontrol update NodeName=ht1 Reason=between; sleep 0.2; done
		gzip $log.1; scontrol update NodeName=ht1 Reason=rotated; grep -m1 -c rotated <&3; kill $!`)
	if followed.Stdout != "1\n" {
		t.Errorf("--follow: %+v", followed)
	}
	id := s.Output(t, "root", "sacct", "-anPX", "-Snow-1day", "-oJobID", "--name=survivor") // 20.11 starts at 2
	only := s.admin(t, "root", "log --job "+id, 0, "submit_batch_job: JobId="+id+" ", "JobId="+id+" done").Stdout
	if strings.Count(only, "JobId=") != strings.Count(only, "JobId="+id) {
		t.Errorf("other jobs are in the log of job %s:\n%s", id, only)
	}
	s.admin(t, "root", "log --rotated=false --job "+id, 0, "No line", "!JobId")
}

func (s site) testNewProject(t *testing.T) {
	const showAccount = "sacctmgr -nP show assoc account=coral format=ParentName,User,GrpTRESMins"
	s.admin(t, "root", "add-user chloe -A coral --parent nowhere --yes", 1, `no account "nowhere"`)
	s.admin(t, "root", "set-quota coral 10 --yes", 1, `no account "coral"`)
	added := s.admin(t, "root", "add-user chloe -A Coral --parent bio --yes", 0, "made under bio", "stays physics", "Done")
	s.admin(t, "root", "add-user chloe -A coral --yes", 0, "Nothing to change")
	s.admin(t, "root", "set-quota coral 1024 --yes", 0, "from no limit to 1,024 core-hours", "cpu=61440", "Done")
	s.admin(t, "root", "set-quota coral 1024 --yes", 0, "Nothing to change")
	gpus := s.admin(t, "root", "set-quota coral 0.5 --resource gpu --yes", 0, "gres/gpu=30", "Done")
	removed := s.admin(t, "root", "set-quota coral none --yes", 0, "Done")
	s.expect(t, "bio||gres/gpu=30\n|chloe|", showAccount)
	s.undo(t, removed)
	s.undo(t, gpus)
	s.expect(t, "bio||cpu=61440\n|chloe|", showAccount)
	s.undo(t, added)
	s.expect(t, "", showAccount)
}
