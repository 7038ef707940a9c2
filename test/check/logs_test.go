package check_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

const sweep = `#!/bin/sh
#SBATCH -t 5 -a 1-5 -o %x_%A_%2a_%N.out -e %J_%r.err
echo working
case $SLURM_ARRAY_TASK_ID in
1 | 2 | 4) echo "FileNotFoundError: 'in/$SLURM_ARRAY_TASK_ID.csv'" >&2 && exit 1 ;;
3) printf '\033]0;title\007ValueError: <b>x</b>\n' >&2 && exit 1 ;;
esac
`

func (c cluster) testLogs(t *testing.T) {
	c.write(t, "ana", "sweep.sh", sweep)
	c.write(t, "bruno", "private", "Error: bruno's own\n")
	array := c.Output(t, "ana", "sbatch", "--parsable", "sweep.sh")
	plain := c.Submit(t, "ana", "echo Error: plain; exit 1")
	named := c.Output(t, "ana", "sbatch", "--parsable", "-a", "1", "-o", "%j.log", "-e", "%j.log", "sweep.sh")
	linked := c.Submit(t, "ana", "ln -sf private slurm-$SLURM_JOB_ID.out; exit 1")
	piped := c.Submit(t, "ana", "rm slurm-$SLURM_JOB_ID.out; mkfifo slurm-$SLURM_JOB_ID.out; exit 1")
	c.WaitEnded(t, array, plain, named, linked, piped)
	c.asRoot(t, "chmod 600 private")

	// A saved file stands for a controller that has forgotten the jobs.
	c.write(t, "ana", "saved", c.Output(t, "ana", "sacct", "-P", "-j", array+","+plain+","+named, "-o",
		"JobID,JobIDRaw,JobName,User,State,ExitCode,Start,End,NodeList,WorkDir,SubmitLine")+"\n")
	for _, source := range []string{"--no-store", "--from=saved"} {
		c.Sfit(t, "ana", "logs", array, source).
			Expect(t, 0, "3 tasks: FileNotFoundError", "1-2,4", "1 task: ValueError", "!\x1b")
		c.Sfit(t, "ana", "logs", array+"_5", source).Expect(t, 0, "sweep.sh_"+array+"_05_", "working", "The file is empty")
		c.Sfit(t, "ana", "logs", plain, source, "--json").Expect(t, 0, `"error": "Error: plain"`, "/slurm-"+plain+".out")
		c.Sfit(t, "ana", "logs", named, source).Expect(t, 0, named+".log", "working\nFileNotFoundError", "!Errors")
	}
	c.Sfit(t, "ana", plain).Expect(t, 0, "Error: plain")
	c.Sfit(t, "ana", array, "--html", "-").Expect(t, 0, "&lt;b&gt;x", "!<b>x")
	c.Sfit(t, "ana", "logs", linked).Expect(t, 1, "permission denied", "!bruno's own")
	c.Sfit(t, "ana", "logs", piped).Expect(t, 1, "not a plain file")
	for _, other := range []string{"bruno", "root"} {
		c.Sfit(t, other, "logs", plain).Expect(t, 1, "only to its owner", "!Error: plain")
		c.Sfit(t, other, plain).Expect(t, 0, "!Error: plain")
		c.Sfit(t, other, "mail", "--job", plain).Expect(t, 0, "!Error: plain")
	}
	c.mailAsRoot(t, plain, "ana").Expect(t, 0, "failed", "Error: plain")
	c.mailAsRoot(t, plain, "ana,bruno").Expect(t, 0, "failed", "!Error: plain")
	c.mailAsRoot(t, linked, "ana").Expect(t, 0, "failed", "!bruno")
	c.mailAsRoot(t, piped, "ana").Expect(t, 0, "failed")
	c.Sfit(t, "ana", array+".."+piped, "--fail").Expect(t, 4, "9 jobs", "1 completed, 8 failed", "Took")
}

// mailAsRoot calls sfit as Slurm would, and returns the mail that it sends.
func (c cluster) mailAsRoot(t *testing.T, id, to string) lab.Result {
	dir := lab.TempDir(t)
	sendmail := filepath.Join(dir, "sendmail")
	if err := os.WriteFile(sendmail, []byte("#!/bin/sh\n/bin/cat >>"+dir+"/sent\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	command := c.Command("root", lab.Binary(t), "-s", "Slurm Job_id="+id+" Name=wrap Failed, FAILED, ExitCode 1", to)
	command.Env = append(command.Env, "SFIT_MAIL_SENDMAIL="+sendmail, "SFIT_MAIL_SPOOL="+dir+"/spool")
	lab.Capture(t, command).Expect(t, 0)
	return lab.Capture(t, exec.Command("cat", dir+"/sent"))
}

const leak = `#!/bin/sh
#SBATCH -t 60 --mem=1G
exec awk 'BEGIN { for (block = "x"; length(block) < 200000;) block = block block
	for (i = 0; i < 1000; i++) { kept[i] = block i; system("sleep 0.1") } }'
`

func (c cluster) testRunning(t *testing.T) {
	c.write(t, "ana", "leak.sh", leak)
	leaking := c.Output(t, "ana", "sbatch", "--parsable", "leak.sh")
	steady := c.Submit(t, "ana", "echo one; until [ -e go ]; do sleep 0.2; done; printf 'two\\nthree'; exit 3")
	c.WaitState(t, steady, "RUNNING")
	follow := c.Command("ana", "sh", "-c", `"$0" logs -f $1 >followed; echo " $?" >>followed`, lab.Binary(t), steady)
	if err := follow.Start(); err != nil {
		t.Fatal(err)
	}
	followed := func() string { return c.Run(t, "ana", "cat", "followed").Stdout }
	lab.Eventually(t, "the first line is shown", func() bool { return followed() == "one\n" })
	c.write(t, "ana", "go", "")
	lab.Eventually(t, "ps warns of the leak", func() bool {
		return strings.Contains(c.Sfit(t, "ana", "ps", leaking).Stdout, "At its present growth")
	})
	c.Output(t, "ana", "scancel", leaking)
	if err := follow.Wait(); err != nil || followed() != "one\ntwo\nthree\n 0\n" {
		t.Errorf("got %q, %v", followed(), err)
	}
	c.Sfit(t, "ana", steady, "--wait", "--fail").Expect(t, 4, "FAILED")
	c.Sfit(t, "ana", steady, "--wait").Expect(t, 0, "FAILED")
}
