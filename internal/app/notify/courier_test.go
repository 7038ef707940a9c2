package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime"
	netmail "net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// mailbox is a Transport that keeps what it takes.
type mailbox struct {
	sync.Mutex
	fault error
	got   []Envelope
}

func (m *mailbox) Send(_ context.Context, envelope Envelope) error {
	m.Lock()
	defer m.Unlock()
	if m.fault == nil {
		m.got = append(m.got, envelope)
	}
	return m.fault
}

func (*mailbox) Close()         {}
func (*mailbox) String() string { return "mailbox" }

var sender = Sender{From: netmail.Address{Address: "slurm@example.org"}, Domain: "example.org"}

// newCourier stands for one process, some time after the start.
func newCourier(t *testing.T, dir string, box Transport, later time.Duration) *Courier {
	spool, err := OpenSpool(dir)
	must(t, err)
	t.Cleanup(func() { must(t, spool.Close()) })
	return &Courier{Post: Post{sender, box}, Spool: spool, GiveUp: DefaultGiveUp, Now: func() time.Time { return start.Add(later) }}
}

func (c *Courier) send(t *testing.T, to, subject string) {
	c.Deliver(t.Context(), c.Accept(SplitRecipients(to), Content{Subject: subject, Text: "text\n", HTML: "<p>text</p>"}))
}

func listed(t *testing.T, c *Courier, folder Folder) []Entry {
	entries, err := c.Spool.List(folder)
	must(t, err)
	return entries
}

func TestManyCallsThroughAnOutageLoseNoneAndDoubleNone(t *testing.T) {
	const calls = 60
	dir, box := t.TempDir(), &mailbox{fault: errors.New("connection refused")}
	for half := range 2 {
		var running sync.WaitGroup
		for i := range calls / 2 {
			c := newCourier(t, dir, box, 0)
			running.Go(func() {
				c.send(t, fmt.Sprintf("user%d-%d", half, i), "ended")
				if err := c.Retry(t.Context(), false); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
		box.fault = nil
	}
	recipients := map[string]bool{}
	for _, envelope := range box.got {
		recipients[envelope.To] = true
	}
	if left := listed(t, newCourier(t, dir, box, 0), Queue); len(box.got) != calls || len(recipients) != calls || len(left) > 0 {
		t.Errorf("%d messages went to %d recipients, and %d are left", len(box.got), len(recipients), len(left))
	}
}

func TestAMessageOutlivesItsProcess(t *testing.T) {
	dir, box := t.TempDir(), &mailbox{}
	parcel := newCourier(t, dir, box, 0).Accept([]string{"ana"}, Content{Subject: "bare"})
	other := newCourier(t, dir, box, 0)
	if must(t, other.Retry(t.Context(), true)); len(box.got) > 0 {
		t.Fatal("a message was taken from a process that still held it")
	}
	parcel.Release()
	if must(t, other.Retry(t.Context(), false)); len(box.got) != 1 {
		t.Errorf("%d messages were sent", len(box.got))
	}
}

func TestWhatCanNeverGoIsSetAside(t *testing.T) {
	dir, box := t.TempDir(), &mailbox{fault: &Refusal{Reason: "550 no such user", IsFinal: true}}
	c := newCourier(t, dir, box, 0)
	c.send(t, "gone", "refused")
	box.fault = &Refusal{Reason: "450 greylisted"}
	c.send(t, "slow", "deferred")
	must(t, os.WriteFile(filepath.Join(dir, "queue", "0-damaged.json"), []byte("{"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "queue", "0-newer.json"), []byte(`{"version": 2}`), 0o600))
	if must(t, c.Retry(t.Context(), false)); listed(t, c, Queue)[1].Attempts != 1 {
		t.Error("a deferred message was tried again at once")
	}
	must(t, newCourier(t, dir, box, 6*units.Day).Retry(t.Context(), false))
	var reasons []string
	for _, entry := range listed(t, c, Aside) {
		reasons = append(reasons, entry.Reason)
	}
	want := []string{"550 no such user", "given up after 5d: 450 greylisted", "its file cannot be read: unexpected EOF"}
	if slices.Sort(reasons); !slices.Equal(reasons, want) {
		t.Errorf("set aside: %q", reasons)
	}
	if left := listed(t, c, Queue); len(left) != 1 || left[0].ID != "0-newer" {
		t.Errorf("still waiting: %+v", left)
	}
}

func TestOnlyPlainAddressesGetMail(t *testing.T) {
	box := &mailbox{}
	c := newCourier(t, t.TempDir(), box, 0)
	bad := []string{"-oQ/tmp", "|sh", "/etc/passwd", "a@b.org\r\nBcc: c@d.org", "a b", "a%b@c.org", "a@b@c", "<a@b.org>", "$(id)", "a@-b"}
	c.send(t, strings.Join(bad, ",")+",ana, o'neil+x@lab.example.org,ana,", "ended")
	if len(box.got) != 2 || box.got[0].To != "ana@example.org" || box.got[1].To != "o'neil+x@lab.example.org" || c.Tally.SetAside != len(bad) {
		t.Errorf("%d messages were sent, and %d set aside", len(box.got), c.Tally.SetAside)
	}
	var crowd []string
	for i := range MostRecipients + 1 {
		crowd = append(crowd, fmt.Sprint("user", i))
	}
	if c.send(t, strings.Join(crowd, ","), "ended"); len(box.got) != 2+MostRecipients {
		t.Errorf("%d of a crowd got mail", len(box.got)-2)
	}
}

func FuzzASubjectAddsNoHeader(f *testing.F) {
	for _, subject := range []string{"x\r\nBcc: eve@example.org\r\n\r\nbody", "=?utf-8?q?=0ABcc:_eve?=", "Größe " + strings.Repeat("é", 500)} {
		f.Add(subject)
	}
	f.Fuzz(func(t *testing.T, subject string) {
		envelope, err := sender.Seal(NewMessage("ana", Content{Subject: subject, Text: "text", HTML: "<p>text</p>"}, start))
		must(t, err)
		parsed, err := netmail.ReadMessage(bytes.NewReader(envelope.Data))
		must(t, err)
		shown, err := new(mime.WordDecoder).DecodeHeader(parsed.Header.Get("Subject"))
		must(t, err)
		const headers = 8 // Date, From, To, Subject, Message-ID, Auto-Submitted, MIME-Version and Content-Type
		if len(parsed.Header) != headers || parsed.Header.Get("To") != "ana@example.org" || strings.ContainsAny(shown, "\r\n") {
			t.Errorf("the headers are %q", parsed.Header)
		}
	})
}

func TestSendmail(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\necho \"$@\" >" + dir + "/args\ncat >" + dir + "/message\ncase $5 in gone) exit 67;; busy) exit 75;; esac\n"
	must(t, os.WriteFile(filepath.Join(dir, "sendmail"), []byte(script), 0o700))
	c := newCourier(t, t.TempDir(), Sendmail{Runner: slurm.System{}, Path: filepath.Join(dir, "sendmail")}, 0)
	c.Post.Sender.Domain = ""
	c.send(t, "gone,ana,busy", "ended")
	args, argsErr := os.ReadFile(filepath.Join(dir, "args"))
	message, messageErr := os.ReadFile(filepath.Join(dir, "message"))
	must(t, errors.Join(argsErr, messageErr))
	if string(args) != "-i -f slurm@example.org -- busy\n" || !bytes.Contains(message, []byte("\nTo: busy\n")) {
		t.Errorf("sendmail %s got:\n%s", args, message)
	}
	if c.Tally.Sent != 1 || c.Tally.SetAside != 1 || c.Tally.Waiting != 1 {
		t.Errorf("%+v", c.Tally)
	}
}
