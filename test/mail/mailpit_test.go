// Package mail_test runs sfit as a real Slurm's MailProg, with Mailpit as the real mail server.
package mail_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mailpit is a mail server on loopback, whose messages outlast a restart.
type mailpit struct {
	smtp, web string
	args      []string
	process   *exec.Cmd
}

func startMailpit(t *testing.T, args ...string) *mailpit {
	lab.Need(t, "mailpit")
	port := lab.Ports(t)
	m := &mailpit{smtp: fmt.Sprint("127.0.0.1:", port), web: fmt.Sprint("127.0.0.1:", port+1)}
	m.args = append(slices.Clone(args), "--smtp", m.smtp, "--listen", m.web, "--database", filepath.Join(t.TempDir(), "mail.db"), "--max", "0",
		"--disable-version-check", "--smtp-disable-rdns")
	t.Cleanup(func() { m.stop(t) })
	m.start(t)
	return m
}

func (m *mailpit) start(t *testing.T) {
	m.process = exec.Command("mailpit", m.args...)
	must(t, m.process.Start())
	for _, address := range []string{m.smtp, m.web} {
		lab.Eventually(t, "Mailpit listens", func() bool {
			connection, err := net.Dial("tcp", address)
			return err == nil && connection.Close() == nil
		})
	}
}

func (m *mailpit) stop(t *testing.T) {
	if m.process == nil {
		return
	}
	must(t, m.process.Process.Signal(syscall.SIGTERM))
	if err := m.process.Wait(); err != nil {
		t.Logf("Mailpit: %v", err)
	}
	m.process = nil
}

type message struct {
	ID, Subject, Text, HTML string
	To, Cc, Bcc             []struct{ Address string }
}

// recipients includes those of the envelope alone, which Mailpit lists as Bcc.
func (m message) recipients() string {
	var addresses []string
	for _, recipient := range slices.Concat(m.To, m.Cc, m.Bcc) {
		addresses = append(addresses, recipient.Address)
	}
	return strings.Join(addresses, ",")
}

func (m *mailpit) get(t *testing.T, path string, into any) {
	t.Helper()
	answer, err := http.Get("http://" + m.web + "/api/v1/" + path)
	must(t, err)
	must(t, errors.Join(json.NewDecoder(answer.Body).Decode(into), answer.Body.Close()))
}

// all returns every message whose subject holds a text, without its body.
func (m *mailpit) all(t *testing.T, inSubject string) (found []message) {
	t.Helper()
	var list struct{ Messages []message }
	m.get(t, "messages?limit=1000", &list)
	for _, one := range list.Messages {
		if strings.Contains(one.Subject, inSubject) {
			found = append(found, one)
		}
	}
	return found
}

// await returns the one message whose subject holds a text.
func (m *mailpit) await(t *testing.T, inSubject string) message {
	t.Helper()
	lab.Eventually(t, "there is mail about "+inSubject, func() bool { return len(m.all(t, inSubject)) > 0 })
	found := m.all(t, inSubject)
	if len(found) > 1 {
		t.Errorf("%d messages are about %q", len(found), inSubject)
	}
	var whole message
	m.get(t, "message/"+found[0].ID, &whole)
	return whole
}

// expect checks the subject and the recipient, and that both forms of the message have each text.
func (m message) expect(t *testing.T, inSubject, to string, texts ...string) {
	t.Helper()
	if !strings.Contains(m.Subject, inSubject) || m.recipients() != to {
		t.Errorf("%q went to %s; want %q to %s", m.Subject, m.recipients(), inSubject, to)
	}
	for _, text := range texts {
		for _, body := range []string{m.Text, html.UnescapeString(m.HTML)} {
			if !strings.Contains(strings.Join(strings.Fields(body), " "), text) {
				t.Errorf("%q is not in:\n%s", text, body)
			}
		}
	}
}
