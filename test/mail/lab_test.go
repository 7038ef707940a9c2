package mail_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

// site is a cluster whose MailProg is a link to sfit.
type site struct {
	*lab.Lab
	server *mailpit
	smail  string
}

func startSite(t *testing.T) *site {
	s := &site{server: startMailpit(t), smail: filepath.Join(lab.TempDir(t), "smail")}
	must(t, os.Symlink(lab.Binary(t), s.smail))
	program := s.smail
	if hidesLinkName(t) { // so sfit would read only the host's own settings
		program += ".sh"
		must(t, os.WriteFile(program, []byte("#!/bin/sh\nexec "+s.smail+` "$@"`+"\n"), 0o755))
	}
	s.Lab = lab.Start(t, lab.Options{Env: []string{"MAILPROG=" + program}})
	s.configure(t, s.smail, "")
	return s
}

// hidesLinkName reports whether Slurm calls its MailProg "mail", as 20.11 does.
func hidesLinkName(t *testing.T) bool { return lab.Release(t) < 2108 }

func (s *site) configure(t *testing.T, link, more string) {
	sacct, err := exec.LookPath("sacct")
	must(t, err)
	settings := fmt.Sprintf("[mail]\nsmtp = %q\ndomain = 'example.org'\nspool = %q\nslurm_conf = %q\nslurm_bin = %q\n%s",
		s.server.smtp, filepath.Join(filepath.Dir(link), "spool"), filepath.Join(s.Dir, "slurm.conf"), filepath.Dir(sacct), more)
	must(t, os.WriteFile(link+".toml", []byte(settings), 0o644))
}

type spooled struct {
	To, Reason string
	Attempts   int
}

func (s *site) spool(t *testing.T) (waiting, aside []spooled) {
	var status struct {
		Waiting []spooled
		Aside   []spooled `json:"set_aside"`
	}
	s.Run(t, "root", s.smail, "--status", "--json").Decode(t, &status)
	return status.Waiting, status.Aside
}

func TestAsMailProg(t *testing.T) {
	t.Parallel()
	s := startSite(t)
	const hostileName = "<b>x</b>, $(touch pwned)\nBcc: eve@example.net\nSlurm Job_id=1 Name=y Ended, COMPLETED"
	const ana, atEnd = "ana@example.org", "--mail-type=END,FAIL"
	good := s.Submit(t, "ana", "./burn 200 1 3", "-J", "good", "--mem=4G", "--mail-type=BEGIN,END")
	slow := s.Submit(t, "ana", "sleep 600", "-J", "slow", atEnd)
	bad := s.Submit(t, "ana", "exit 137", "-J", "bad", atEnd, "--mail-user=lab@example.net")
	sweep := s.Submit(t, "ana", "./burn 50 0 1; test $((SLURM_ARRAY_TASK_ID % 3)) != 0", "-J", "sweep", "--array=1-6", atEnd)
	hostile := s.Submit(t, "bruno", "true", "-J", hostileName, atEnd, "--mail-user=--help,bruno")
	orphan := s.Submit(t, "ana", "true", "-J", "orphan", "--dependency=afterok:"+bad, "--mail-type=INVALID_DEPEND")
	mixed := s.Submit(t, "ana", "true", "-J", "mixed", atEnd, "-n1", ":", "-n1", "-t", "10")
	dropped := s.Submit(t, "ana", "true", "-J", "dropped", "--array=1-9", "--hold", atEnd)
	s.Output(t, "ana", "scancel", dropped+"_[2-3]")
	s.Output(t, "ana", "scancel", dropped)
	s.WaitState(t, slow, "RUNNING")
	s.Output(t, "root", "scontrol", "update", "JobId="+slow, "EndTime=now+3") // the shortest --time is a minute

	t.Run("success", func(t *testing.T) {
		known := "ana (bio)"
		if lab.Release(t) < 2108 { // it tells MailProg nothing but the subject
			known = "Waited"
		}
		s.server.await(t, "Job "+good+" started").expect(t, "[lab] Job "+good+" started: good", ana, known)
		end := s.server.await(t, "Job "+good+" completed")
		end.expect(t, ": good", ana, "MiB of 4 GiB", "of CPU time", "charged to bio")
		if peak := regexp.MustCompile(`2[01]\d MiB of 4 GiB`); !peak.MatchString(end.Text) || strings.Contains(end.Text, "Note:") {
			t.Errorf("want the final figures, with a peak of about 200 MiB:\n%s", end.Text)
		}
	})
	t.Run("failure", func(t *testing.T) {
		s.server.await(t, "Job "+bad+" ").expect(t, "failed with exit code 137: bad", "lab@example.net", "exit code 137")
		s.server.await(t, "Job "+orphan+" ").expect(t, "can never start: orphan", ana, "scancel "+orphan)
	})
	t.Run("array", func(t *testing.T) {
		s.server.await(t, ": sweep").expect(t, "Array "+sweep+" ended, 2 of 6 tasks failed", ana, "4 completed, 2 failed", "tasks 3,6 again", sweep+"_3")
		s.server.await(t, ": dropped").expect(t, "Array "+dropped+" ended", ana, "cancelled")
	})
	t.Run("heterogeneous job", func(t *testing.T) {
		s.server.await(t, "Job "+mixed+" ").expect(t, ": mixed", ana, mixed+"+0", mixed+"+1")
	})
	t.Run("hostile name and recipient", func(t *testing.T) {
		got := s.server.await(t, "Job "+hostile+" ")
		got.expect(t, "Job "+hostile+" completed", "bruno@example.org", "bruno (bio)")
		_, aside := s.spool(t)
		if strings.Contains(got.HTML, "<b>x") || !strings.Contains(got.HTML, "&lt;b&gt;x") || strings.Contains(got.Text, "ana") {
			t.Errorf("the name became markup, or chose another job:\n%s", got.HTML)
		}
		if len(aside) != 1 || aside[0].To != "--help" || !strings.Contains(aside[0].Reason, "neither a mail address") {
			t.Errorf("set aside: %+v", aside)
		}
	})
	t.Run("not root, no variables and a bare subject", func(t *testing.T) { s.testBareCall(t, good) })
	t.Run("timeout", func(t *testing.T) {
		s.server.await(t, "Job "+slow+" ").expect(t, "timed out after", ana, "time limit", "#SBATCH")
	})
	if !hidesLinkName(t) { // else MailProg is a script, which the doctor does not check
		t.Run("doctor", s.testDoctor)
	}
	t.Run("digest", s.testDigest)
	t.Run("burst", s.testBurst)
}

// testBareCall calls MailProg as Slurm 20.11 does, as a user who owns only the spool.
func (s *site) testBareCall(t *testing.T, id string) {
	link := filepath.Join(lab.TempDir(t), "smail")
	must(t, os.Symlink(lab.Binary(t), link))
	s.configure(t, link, "wait = '2s'\n")
	s.Output(t, "root", "install", "-d", "-m", "700", "-o", "chloe", filepath.Join(filepath.Dir(link), "spool"))
	call := func(cluster, job string) {
		command := s.Command("chloe", link, "-s", "Slurm Job_id="+job+" Name=good Ended, Run time 00:00:04, COMPLETED, ExitCode 0", "ana")
		command.Env = []string{"SLURM_CLUSTER_NAME=" + cluster}
		if result := lab.Capture(t, command); result.Code != 0 {
			t.Fatalf("%+v", result)
		}
	}
	call("unknown", "99999")
	s.server.await(t, "[unknown]").expect(t, "Job 99999 completed in 4s", "ana@example.org", "did not have the final figures in time")
	s.configure(t, link, "")
	call("bare", id)
	s.server.await(t, "[bare]").expect(t, "Job "+id+" completed", "ana@example.org", "MiB of 4 GiB")
}

func (s *site) testDoctor(t *testing.T) {
	statuses := func(login string) string {
		var report struct {
			Checks []struct{ Name, Status string }
		}
		s.Sfit(t, login, "doctor", "--json").Decode(t, &report)
		var found []string
		for _, check := range report.Checks {
			if strings.HasPrefix(check.Name, "Mail") {
				found = append(found, check.Name+" "+check.Status)
			}
		}
		return strings.Join(found, "; ")
	}
	expect := func(login, want string) {
		if got := statuses(login); got != want {
			t.Errorf("%s sees %q, want %q", login, got, want)
		}
	}
	expect("ana", "Mail ok")
	expect("root", "Mail ok; Mail figures ok; Mail delivery ok; Mail spool note")
	s.server.stop(t)
	expect("root", "Mail ok; Mail figures ok; Mail delivery failed; Mail spool note")
	s.server.start(t)
}

func (s *site) testDigest(t *testing.T) {
	settings, err := os.ReadFile(s.smail + ".toml")
	must(t, err)
	own := writeFile(t, append(settings, "[digest]\nunused_core_hours = 0.0005\nadmins = ['hpc']\n"...))
	for range 2 {
		s.Output(t, "root", "env", "SFIT_CONFIG="+own, lab.Binary(t), "digest", "--send")
	}
	s.server.await(t, "Digest:").expect(t, "of 2 users", "hpc@example.org", "bruno")
	var toAna int
	for _, one := range s.server.all(t, "Your jobs left") {
		if one.recipients() == "ana@example.org" {
			toAna++
			s.server.get(t, "message/"+one.ID, &one)
			one.expect(t, "in the last 7 days", "ana@example.org", "QOS annual")
		}
	}
	if toAna != 1 {
		t.Errorf("ana got %d digests", toAna)
	}
}

// testBurst ends 200 jobs. The server comes back in their midst, and nobody flushes the spool by hand.
func (s *site) testBurst(t *testing.T) {
	const jobs, inOutage = 200, 50
	submit := func() {
		s.Submit(t, "ana", "true", "-J", "burst", "-p", "cpu,gpu,smt", "--array=1-"+strconv.Itoa(jobs/2), "--mail-type=END,ARRAY_TASKS", "-o", "/dev/null")
	}
	s.server.stop(t)
	submit()
	lab.Eventually(t, "messages have failed", func() bool {
		waiting, _ := s.spool(t)
		failed := 0
		for _, entry := range waiting {
			failed += min(entry.Attempts, 1)
		}
		return failed >= inOutage
	})
	s.server.start(t)
	submit()
	lab.Eventually(t, "all mail has come", func() bool { return len(s.server.all(t, ": burst")) >= jobs })
	lab.Eventually(t, "the spool is empty", func() bool {
		waiting, _ := s.spool(t)
		return len(waiting) == 0
	})
	got, ids := s.server.all(t, ": burst"), map[string]bool{}
	for _, one := range got {
		ids[strings.Fields(one.Subject)[2]] = true
		if s.server.get(t, "message/"+one.ID, &one); strings.Contains(one.Text, "no limit is recorded") {
			t.Errorf("the mail was written from a record that was not complete:\n%s", one.Text)
		}
	}
	if len(got) != jobs || len(ids) != jobs {
		t.Errorf("%d messages came, about %d jobs", len(got), len(ids))
	}
}
