package cli_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

// postOffice is the demo's cluster, with a sendmail that notes each recipient.
type postOffice struct {
	spool      string
	isDown     bool
	recipients []string
}

func newPostOffice(t *testing.T) *postOffice {
	p := &postOffice{spool: t.TempDir()}
	t.Setenv("SFIT_MAIL_SPOOL", p.spool)
	return p
}

func (p *postOffice) run(t *testing.T, args ...string) clitest.Result {
	cluster := demo.New(func() time.Time { return demo.Start })
	return clitest.Call{Runner: clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
		switch {
		case !strings.HasSuffix(command.Name, "sendmail"):
			return cluster.Run(t.Context(), command, stdout)
		case p.isDown:
			return "the queue is full", errors.New("exit status 75")
		}
		p.recipients = append(p.recipients, command.Args[len(command.Args)-1])
		return "", nil
	})}.Run(args...)
}

func (p *postOffice) expect(t *testing.T, recipients ...string) {
	t.Helper()
	if slices.Sort(p.recipients); !slices.Equal(p.recipients, recipients) {
		t.Errorf("mail went to %q, want %q", p.recipients, recipients)
	}
	p.recipients = nil
}

func TestMailHasTheReportInBothForms(t *testing.T) {
	for _, form := range []string{"--dry-run", "--html=-"} {
		clitest.Run("mail", "--demo", form, "--job", "48120").Expect(t, 0,
			"Job 48120 completed in 2h 10m: align", "2.2 GiB of 32 GiB", "One core did all the work", "#SBATCH ", "made up")
		clitest.Run("mail", "--demo", form, "--job", "48050").Expect(t, 0, "4 of 60 tasks failed", "sfit retry 48050", "timed out after 2h")
		clitest.Run("mail", "--demo", form, "--job", "48020").Expect(t, 0, "Job 48020 ran out of memory after 26m: merge")
	}
	clitest.Run("mail", "--demo", "--raw", "--job", "48120").Expect(t, 0, "multipart/alternative", "Auto-Submitted: auto-generated")
	clitest.Run("mail", "--demo", "--job", "48130").Expect(t, 1, "has not ended")
}

func TestMailTellsEveryEvent(t *testing.T) {
	for event, subject := range map[string]string{
		"Began, Queued time 00:01:00":                  "Job 7 started: x",
		"Requeued, Run time 00:01:00":                  "Job 7 was put back in the queue: x",
		"Invalid dependency":                           "Job 7 can never start: x",
		"StageOut/Teardown time 00:00:01":              "Job 7 has had its burst buffer's files copied out: x",
		"Reached time limit, Run time 00:01:00":        "Job 7 reached its time limit: x",
		"Reached 90% of time limit, Run time 00:01:00": "Job 7 has used 90% of its time limit: x",
		"Something new":                                "Slurm Job_id=7 Name=x Something new",
	} {
		clitest.Call{Program: "smail"}.Run("--dry-run", "-s", "Slurm Job_id=7 Name=x "+event, "ana").Expect(t, 0, "To: ana\nSubject: "+subject+"\n")
	}
	clitest.Run("mail", "--dry-run", "-s", "Slurm Job_id=7 Name=\x1b[2J Failed, Run time 00:00:09, NODE_FAIL", "ana").Expect(t, 0,
		`Job 7 was lost when a node failed: \x1b[2J`, "could not be asked", "sacct was not found", "!\x1b")
}

func TestMailIsKeptUntilItCanGo(t *testing.T) {
	const began = "Slurm Job_id=7 Name=x Began"
	p := newPostOffice(t)
	t.Setenv("SFIT_MAIL_FROM", "not an address")
	p.run(t, "mail", "-s", began, "ana").Expect(t, 2, "mail.from", "waits in "+p.spool)
	t.Setenv("SFIT_MAIL_FROM", "")
	p.isDown = true
	p.run(t, "mail", "-s", began, "bruno").Expect(t, 1, "will be tried again", "the queue is full")
	p.run(t, "mail", "--status").Expect(t, 0, "Waiting: 2 messages")
	p.expect(t)
	p.isDown = false
	p.run(t, "mail", "-s", began, "chloe").Expect(t, 0)
	p.expect(t, "ana", "bruno", "chloe")
	p.run(t, "mail", "-s", began, "--flush").Expect(t, 1, "set aside")
	p.run(t, "mail", "--flush").Expect(t, 0, "!Sent")
	p.expect(t)
}

func TestMailGoesWithoutASpool(t *testing.T) {
	p := newPostOffice(t)
	t.Setenv("SFIT_MAIL_SPOOL", "/dev/null/spool")
	p.run(t, "mail", "-s", "Slurm Job_id=7 Name=x Began", "ana").Expect(t, 0, "install -d")
	p.expect(t, "ana")
	p.isDown = true
	p.run(t, "mail", "-s", "Slurm Job_id=7 Name=x Began", "ana").Expect(t, 1, "neither sent nor spooled")
}

func TestMailRefusesWrongUse(t *testing.T) {
	newPostOffice(t)
	for _, args := range [][]string{{}, {"--flush", "--status"}, {"--flush", "--dry-run"}, {"--flush", "--demo"}, {"-s", "x"}, {"--json", "-j", "1"}, {"--what"}} {
		clitest.Run(append([]string{"mail"}, args...)...).Expect(t, 2)
	}
	for name, value := range map[string]string{"WAIT": "2m", "SMTP": "host:port", "DOMAIN": "a b", "REPLY_TO": "nobody"} {
		t.Setenv("SFIT_MAIL_"+name, value)
		clitest.Run("mail", "--flush").Expect(t, 2, "mail."+strings.ToLower(name))
		t.Setenv("SFIT_MAIL_"+name, "")
	}
}

func TestDigestMailsEachUserOverTheThresholdOnce(t *testing.T) {
	p := newPostOffice(t)
	list := filepath.Join(t.TempDir(), "opt-out")
	t.Setenv("SFIT_DIGEST_OPT_OUT_FILE", list)
	p.run(t, "digest", "--send").Expect(t, 2, "digest.opt_out_file")
	if err := os.WriteFile(list, []byte("\ufeffhana # not ana\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SFIT_DIGEST_OPT_OUT", "emre")
	t.Setenv("SFIT_DIGEST_ADMINS", "hpc@example.org")
	p.run(t, "digest").Expect(t, 0, "due", "opted out", "below threshold", "Nothing was sent")
	p.expect(t)
	p.run(t, "digest", "--send", "--user", "bruno").Expect(t, 0, "sent")
	p.expect(t, "bruno")

	p.isDown = true
	p.run(t, "digest", "--send").Expect(t, 1, "spooled", "already sent")
	p.isDown = false
	p.run(t, "digest", "--send").Expect(t, 0, "!due")
	p.expect(t)
	p.run(t, "mail", "--flush").Expect(t, 0)
	p.expect(t, "ana", "dev", "hpc@example.org")

	if err := os.WriteFile(filepath.Join(p.spool, "digest.json"), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	p.run(t, "digest", "--send").Expect(t, 1, "cannot be read")
	p.expect(t)
}

func TestDigestHasThreeChangesAndTheQuota(t *testing.T) {
	clitest.Run("digest", "--demo", "--user", "ana").Expect(t, 0, "Change 1: align", "--cpus-per-task=1", "Change 3", "!Change 4", "QOS grant", "!bruno")
	onDemo("digest --json -u ana").Expect(t, 0, `"scope": {`, `"since": "2026-03-11T`, `"user": "ana"`)
	clitest.Run("digest", "--demo", "--send").Expect(t, 2, "made up")
}
