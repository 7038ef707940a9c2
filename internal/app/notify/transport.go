package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// sendLimit bounds the delivery of one message.
const sendLimit = 20 * time.Second

// Transport hands mail to the mail system.
type Transport interface {
	// Send returns a Refusal where the fault lies with this message. Any other error would stop every message.
	Send(ctx context.Context, envelope Envelope) error
	// Close ends any connection. Send may be called again.
	Close()
	fmt.Stringer
}

// Refusal is why one message was not taken.
type Refusal struct {
	Reason string
	// IsFinal says that it never will be.
	IsFinal bool
}

func (r *Refusal) Error() string { return r.Reason }

// Post seals and sends messages.
type Post struct {
	Sender    Sender
	Transport Transport
}

// Send sends one message.
func (p Post) Send(ctx context.Context, message Message) error {
	envelope, err := p.Sender.Seal(message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, sendLimit, errors.New("no answer in time"))
	defer cancel()
	return p.Transport.Send(ctx, envelope)
}

// Sendmail delivers through the host's own mail program.
type Sendmail struct {
	Runner slurm.Runner
	Path   string
}

func (s Sendmail) String() string { return s.Path }

// Close implements Transport.
func (Sendmail) Close() {}

// The exit codes of sysexits.h that blame the message.
const (
	exitBadData    = 65
	exitNoSuchUser = 67
	exitNoSuchHost = 68
)

// Send implements Transport. The recipient is an argument after "--", and is never read from the message (-t).
func (s Sendmail) Send(ctx context.Context, envelope Envelope) error {
	stderr, err := s.Runner.Run(ctx, slurm.Command{
		Name: s.Path, Args: []string{"-i", "-f", envelope.From, "--", envelope.To}, DropEnv: []string{"SLURM_"},
		Stdin: bytes.NewReader(bytes.ReplaceAll(envelope.Data, []byte("\r\n"), []byte("\n"))),
	}, io.Discard)
	if err == nil {
		return nil
	}
	said, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	err = fmt.Errorf("%s: %w %s", s.Path, err, said)
	if code, _ := slurm.ExitCodeOf(err); code == exitBadData || code == exitNoSuchUser || code == exitNoSuchHost {
		return &Refusal{Reason: err.Error(), IsFinal: true}
	}
	return err
}
