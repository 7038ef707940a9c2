package notify

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	netmail "net/mail"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/source/config"
)

const usualSendmail = "/usr/sbin/sendmail"

// NewPost turns the [mail] settings into a sender and a transport, which is closed with the source.
func NewPost(s *app.Source, settings *config.Mail) (post Post, err error) {
	if post.Sender, err = senderOf(settings); err != nil {
		return post, app.AsInvalid(err)
	}
	if time.Duration(settings.Wait) > LongestWait {
		return post, app.Invalidf("mail.wait: Slurm kills MailProg after 120s, so set at most %.0fs", LongestWait.Seconds())
	}
	if settings.SMTP == "" {
		post.Transport = Sendmail{Runner: s.Slurm.Runner, Path: cmp.Or(settings.Sendmail, usualSendmail)}
		return post, nil
	}
	server, err := serverOf(settings)
	if err != nil {
		return post, app.AsInvalid(err)
	}
	post.Transport = server
	s.CloseLater(hangUp{server})
	return post, nil
}

type hangUp struct{ server *SMTP }

func (h hangUp) Close() error {
	h.server.Close()
	return nil
}

func senderOf(settings *config.Mail) (Sender, error) {
	sender := Sender{ReplyTo: settings.ReplyTo, Domain: strings.TrimPrefix(settings.Domain, "@")}
	if sender.Domain != "" && CheckAddress("slurm@"+sender.Domain) != nil {
		return sender, fmt.Errorf("mail.domain: %q is not a domain: write it like example.org", settings.Domain)
	}
	host, err := os.Hostname()
	if err != nil {
		host = "localhost"
	}
	from, err := netmail.ParseAddress(cmp.Or(settings.From, "Slurm <slurm@"+cmp.Or(sender.Domain, host)+">"))
	if err != nil || CheckAddress(from.Address) != nil {
		return sender, fmt.Errorf("mail.from: %q is not an address: write it like \"Slurm <slurm@example.org>\"",
			settings.From)
	}
	sender.From = *from
	if _, err := netmail.ParseAddress(settings.ReplyTo); err != nil && settings.ReplyTo != "" {
		return sender, fmt.Errorf("mail.reply_to: %q is not an address: write it like help@example.org", settings.ReplyTo)
	}
	if settings.AddressFile == "" {
		return sender, nil
	}
	if sender.Addresses, err = config.ReadAddresses(settings.AddressFile); err != nil {
		return sender, fmt.Errorf("mail.address_file: %w", err)
	}
	return sender, nil
}

func serverOf(settings *config.Mail) (*SMTP, error) {
	const plainPort, tlsPort = 25, 465
	server := &SMTP{
		Host: settings.SMTP, Port: plainPort, Security: Security(strings.ToLower(settings.SMTPSecurity)),
		CAFile: settings.SMTPCAFile, User: settings.SMTPUser, PasswordFile: settings.SMTPPasswordFile,
	}
	if server.Security == ImplicitTLS {
		server.Port = tlsPort
	}
	if strings.Contains(settings.SMTP, ":") {
		host, port, err := net.SplitHostPort(settings.SMTP)
		number, portErr := strconv.ParseUint(port, 10, 16)
		if err != nil || portErr != nil || host == "" {
			return nil, fmt.Errorf("mail.smtp: %q is not a server: write it like mail.example.org:587", settings.SMTP)
		}
		server.Host, server.Port = host, int(number)
	}
	isLocal := server.Host == "localhost" || net.ParseIP(server.Host).IsLoopback()
	switch {
	case server.Security != "":
	case server.Port == tlsPort:
		server.Security = ImplicitTLS
	case isLocal && server.User == "":
		server.Security = NoTLS
	default:
		server.Security = StartTLS
	}
	switch {
	case !slices.Contains([]Security{StartTLS, ImplicitTLS, NoTLS}, server.Security):
		return nil, fmt.Errorf("mail.smtp_security: %q is not a choice: write starttls, tls or none", settings.SMTPSecurity)
	case (server.User == "") != (server.PasswordFile == ""):
		return nil, errors.New("mail.smtp_user and mail.smtp_password_file go together: set both, or neither")
	case settings.Sendmail != "":
		return nil, errors.New("mail.smtp and mail.sendmail are two ways to deliver: set one")
	}
	return server, nil
}

// SpoolDir is where messages wait.
func SpoolDir(settings *config.Mail) string { return cmp.Or(settings.Spool, DefaultSpool) }

// SearchPath is where MailProg looks for Slurm's commands. Its link often stands beside them.
func SearchPath(settings *config.Mail, program string) []string {
	dirs := []string{settings.SlurmBin, filepath.Dir(program), "/usr/local/bin", "/usr/bin", "/bin", "/opt/slurm/bin"}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// FillEnvironment supplies what slurmctld and cron leave out of a program's.
func FillEnvironment(settings *config.Mail, program string) error {
	path := os.Getenv("PATH")
	if path == "" {
		path = strings.Join(SearchPath(settings, program), ":")
	} else if settings.SlurmBin != "" {
		path += ":" + settings.SlurmBin
	}
	err := os.Setenv("PATH", path)
	if os.Getenv("SLURM_CONF") == "" && settings.SlurmConf != "" {
		err = errors.Join(err, os.Setenv("SLURM_CONF", settings.SlurmConf))
	}
	return err
}
