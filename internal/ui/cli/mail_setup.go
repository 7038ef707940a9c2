package cli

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
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/view/letters"
)

const usualSendmail = "/usr/sbin/sendmail"

// post turns the [mail] settings into a sender and a transport.
func (a *program) post() (post notify.Post, err error) {
	settings := &a.Settings.Mail
	if post.Sender, err = senderOf(settings); err != nil {
		return post, app.AsInvalid(err)
	}
	if time.Duration(settings.Wait) > notify.LongestWait {
		return post, app.Invalidf("mail.wait: Slurm kills MailProg after 120s, so set at most %.0fs", notify.LongestWait.Seconds())
	}
	if settings.SMTP == "" {
		post.Transport = notify.Sendmail{Runner: a.process.Runner, Path: cmp.Or(settings.Sendmail, usualSendmail)}
		return post, nil
	}
	server, err := serverOf(settings)
	if err != nil {
		return post, app.AsInvalid(err)
	}
	post.Transport = server
	a.CloseLater(closeFunc(func() error {
		server.Close()
		return nil
	}))
	return post, nil
}

func senderOf(settings *config.Mail) (notify.Sender, error) {
	sender := notify.Sender{ReplyTo: settings.ReplyTo, Domain: strings.TrimPrefix(settings.Domain, "@")}
	if sender.Domain != "" && notify.CheckAddress("slurm@"+sender.Domain) != nil {
		return sender, fmt.Errorf("mail.domain: %q is not a domain: write it like example.org", settings.Domain)
	}
	host, err := os.Hostname()
	if err != nil {
		host = "localhost"
	}
	from, err := netmail.ParseAddress(cmp.Or(settings.From, "Slurm <slurm@"+cmp.Or(sender.Domain, host)+">"))
	if err != nil || notify.CheckAddress(from.Address) != nil {
		return sender, fmt.Errorf("mail.from: %q is not an address: write it like \"Slurm <slurm@example.org>\"", settings.From)
	}
	sender.From = *from
	if _, err := netmail.ParseAddress(settings.ReplyTo); err != nil && settings.ReplyTo != "" {
		return sender, fmt.Errorf("mail.reply_to: %q is not an address: write it like help@example.org", settings.ReplyTo)
	}
	return sender, nil
}

func serverOf(settings *config.Mail) (*notify.SMTP, error) {
	const plainPort, tlsPort = 25, 465
	server := &notify.SMTP{
		Host: settings.SMTP, Port: plainPort, Security: notify.Security(strings.ToLower(settings.SMTPSecurity)),
		CAFile: settings.SMTPCAFile, User: settings.SMTPUser, PasswordFile: settings.SMTPPasswordFile,
	}
	if server.Security == notify.ImplicitTLS {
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
	switch isLocal := server.Host == "localhost" || net.ParseIP(server.Host).IsLoopback(); {
	case server.Security != "":
	case server.Port == tlsPort:
		server.Security = notify.ImplicitTLS
	case isLocal && server.User == "":
		server.Security = notify.NoTLS
	default:
		server.Security = notify.StartTLS
	}
	switch {
	case !slices.Contains([]notify.Security{notify.StartTLS, notify.ImplicitTLS, notify.NoTLS}, server.Security):
		return nil, fmt.Errorf("mail.smtp_security: %q is not a choice: write starttls, tls or none", settings.SMTPSecurity)
	case (server.User == "") != (server.PasswordFile == ""):
		return nil, errors.New("mail.smtp_user and mail.smtp_password_file go together: set both, or neither")
	case settings.Sendmail != "":
		return nil, errors.New("mail.smtp and mail.sendmail are two ways to deliver: set one")
	}
	return server, nil
}

func (a *program) spoolDir() string { return cmp.Or(a.Settings.Mail.Spool, notify.DefaultSpool) }

func (a *program) openSpool() (*notify.Spool, error) {
	spool, err := notify.OpenSpool(a.spoolDir())
	if err == nil {
		a.CloseLater(spool)
	}
	return spool, err
}

func (a *program) courier(post notify.Post, spool *notify.Spool) *notify.Courier {
	return &notify.Courier{Post: post, Spool: spool, GiveUp: cmp.Or(time.Duration(a.Settings.Mail.GiveUp), notify.DefaultGiveUp), Now: a.Now}
}

func (a *program) mailSite(cluster string) letters.Site {
	site := letters.Site{Cluster: cluster, Footer: a.Settings.Mail.Footer}
	if a.choice.Demo {
		site.Label = demo.Label
	}
	return site
}

// settingsBesideLink names the file that gives one MailProg its own settings, as Slurm passes it no variable.
func settingsBesideLink(program string) (path string, exists bool) {
	_, err := os.Stat(program + ".toml")
	return program + ".toml", filepath.IsAbs(program) && err == nil
}

// mailProgPath is where MailProg looks for Slurm's commands. Its link often stands beside them.
func mailProgPath(settings *config.Mail, program string) []string {
	dirs := []string{settings.SlurmBin, filepath.Dir(program), "/usr/local/bin", "/usr/bin", "/bin", "/opt/slurm/bin"}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// fillEnvironment supplies what slurmctld and cron leave out.
func (a *program) fillEnvironment() error {
	settings := &a.Settings.Mail
	path := os.Getenv("PATH")
	if path == "" {
		path = strings.Join(mailProgPath(settings, a.process.Args[0]), ":")
	} else if settings.SlurmBin != "" {
		path += ":" + settings.SlurmBin
	}
	err := os.Setenv("PATH", path)
	if os.Getenv("SLURM_CONF") == "" && settings.SlurmConf != "" {
		err = errors.Join(err, os.Setenv("SLURM_CONF", settings.SlurmConf))
	}
	return err
}
