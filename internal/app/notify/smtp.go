package notify

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"os"
	"strconv"
	"strings"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
)

// Security is how a connection to a mail server is protected.
type Security string

// With StartTLS, a server that does not offer it is refused.
const (
	StartTLS    Security = "starttls"
	ImplicitTLS Security = "tls"
	NoTLS       Security = "none"
)

// SMTP delivers to a mail server, over one connection for many messages.
type SMTP struct {
	Host     string
	Port     int
	Security Security
	// CAFile has the certificates to trust, in place of the system's.
	CAFile             string
	User, PasswordFile string

	session *smtp.Client
}

func (s *SMTP) String() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }

// Connect greets the server, and logs in.
func (s *SMTP) Connect(ctx context.Context) error {
	options, err := s.options()
	if err != nil {
		return err
	}
	client, err := gomail.NewClient(s.Host, options...)
	if err == nil {
		s.session, err = client.DialToSMTPClientWithContext(ctx)
	}
	if err != nil {
		return fmt.Errorf("the mail server %s: %w", s, err)
	}
	return nil
}

func (s *SMTP) options() ([]gomail.Option, error) {
	secure := &tls.Config{ServerName: s.Host, MinVersion: tls.VersionTLS12}
	if s.CAFile != "" {
		certificates, err := os.ReadFile(s.CAFile)
		if err != nil {
			return nil, fmt.Errorf("mail.smtp_ca_file: %w", err)
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("mail.smtp_ca_file: %s has no certificate in PEM form", s.CAFile)
		}
	}
	policy := gomail.NoTLS
	if s.Security == StartTLS {
		policy = gomail.TLSMandatory
	}
	options := []gomail.Option{
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(secure), gomail.WithPort(s.Port), gomail.WithTimeout(sendLimit),
	}
	if s.Security == ImplicitTLS {
		options = append(options, gomail.WithSSL())
	}
	if s.User == "" {
		return options, nil
	}
	password, err := os.ReadFile(s.PasswordFile)
	if err != nil {
		return nil, fmt.Errorf("mail.smtp_password_file: %w", err)
	}
	return append(options, gomail.WithSMTPAuth(gomail.SMTPAuthAutoDiscover), gomail.WithUsername(s.User),
		gomail.WithPassword(strings.TrimRight(strings.TrimPrefix(string(password), "\ufeff"), "\r\n"))), nil
}

// Send implements Transport.
func (s *SMTP) Send(ctx context.Context, envelope Envelope) error {
	if !strings.Contains(envelope.To, "@") {
		return &Refusal{Reason: fmt.Sprintf("%q is only a login: set mail.domain, which completes it", envelope.To)}
	}
	if s.session == nil {
		if err := s.Connect(ctx); err != nil {
			return err
		}
	}
	err := s.session.UpdateDeadline(sendLimit)
	if err == nil {
		err = s.transact(envelope)
	}
	if err == nil {
		return nil
	}
	s.Close()
	if _, isRefusal := errors.AsType[*Refusal](err); isRefusal {
		return err
	}
	return fmt.Errorf("the mail server %s: %w", s, err)
}

func (s *SMTP) transact(envelope Envelope) error {
	// A refused sender, like a refused login, is a fault of the set-up, and no reason to give a message up.
	if err := s.session.Mail("<" + envelope.From + ">"); err != nil {
		return err
	}
	if err := s.session.Rcpt("<" + envelope.To + ">"); err != nil {
		return s.blame(err)
	}
	body, err := s.session.Data()
	if err != nil {
		return err
	}
	if _, err := body.Write(envelope.Data); err != nil {
		return err
	}
	return s.blame(body.Close())
}

// blame makes a Refusal of a reply that is about the recipient or the message.
func (s *SMTP) blame(err error) error {
	const closing, firstFinal, mustLogIn = 421, 500, 530
	reply, isReply := errors.AsType[*textproto.Error](err)
	if !isReply || reply.Code == closing || reply.Code == mustLogIn {
		return err
	}
	reason := fmt.Sprintf("the mail server %s said: %d %s", s, reply.Code, reply.Msg)
	return &Refusal{Reason: reason, IsFinal: reply.Code >= firstFinal}
}

// Close implements Transport.
func (s *SMTP) Close() {
	if s.session != nil && s.session.Quit() != nil {
		s.session.Close() //nolint:errcheck // every message has had its answer
	}
	s.session = nil
}
