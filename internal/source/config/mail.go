package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Mail is the [mail] section.
type Mail struct {
	From    string `toml:"from"`
	ReplyTo string `toml:"reply_to"`
	// Domain completes a recipient that is only a login.
	Domain string `toml:"domain"`
	// AddressFile has the address of each login that is not at that domain.
	AddressFile string `toml:"address_file"`
	Footer      string `toml:"footer"`

	// Sendmail is the program that takes the mail, unless SMTP names a server as host or host:port.
	Sendmail         string `toml:"sendmail"`
	SMTP             string `toml:"smtp"`
	SMTPSecurity     string `toml:"smtp_security"`
	SMTPUser         string `toml:"smtp_user"`
	SMTPPasswordFile string `toml:"smtp_password_file"`
	SMTPCAFile       string `toml:"smtp_ca_file"`

	Spool string `toml:"spool"`
	// Wait is how long to wait for accounting, and GiveUp how long to try a message.
	Wait   Duration `toml:"wait"`
	GiveUp Duration `toml:"give_up"`

	// SlurmBin and SlurmConf stand in for PATH and SLURM_CONF, which Slurm does not give to MailProg.
	SlurmBin  string `toml:"slurm_bin"`
	SlurmConf string `toml:"slurm_conf"`
}

// LoadForMailProg reads the settings as MailProg finds them: with no home and no variables, from the site's file and
// then from the one beside its link, if that exists.
func LoadForMailProg(link string) (Settings, error) {
	var settings Settings
	if err := settings.readFile(SitePath, false); err != nil {
		return settings, err
	}
	err := settings.readFile(link+".toml", false)
	return settings, err
}

// UseBesideLink has Load take the file that gives one MailProg its own settings, as Slurm passes it no variable.
func UseBesideLink(link string) error {
	if !filepath.IsAbs(link) || !isVisible(link+".toml") || os.Getenv("SFIT_CONFIG") != "" {
		return nil
	}
	return os.Setenv("SFIT_CONFIG", link+".toml")
}

// Digest is the [digest] section.
type Digest struct {
	Period Duration `toml:"period"`
	// A user gets mail whose jobs left at least so many core-hours unused, and at least this share of those they held.
	UnusedCoreHours float64 `toml:"unused_core_hours"`
	UnusedShare     Ratio   `toml:"unused_share"`

	OptOut     []string `toml:"opt_out"`
	OptOutFile string   `toml:"opt_out_file"`
	// Admins get the summary.
	Admins []string `toml:"admins"`

	// QuotaThresholds are the shares at which --quotas writes. Leaders has, by account or QOS, who is written to.
	QuotaThresholds []Ratio             `toml:"quota_thresholds"`
	Leaders         map[string][]string `toml:"leaders"`
	// IdleAfter is how long a job must have been idle for --idle, and IdleSamples how many jobs one run looks at.
	IdleAfter   Duration `toml:"idle_after"`
	IdleSamples int      `toml:"idle_samples"`
}

// ReadNames reads a file of logins, set apart by lines, spaces or commas. A # starts a comment.
func ReadNames(path string) ([]string, error) {
	text, err := readText(path)
	var names []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		names = append(names, strings.Fields(strings.ReplaceAll(line, ",", " "))...)
	}
	return names, err
}

// ReadAddresses reads a file with a login and its address on each line. A # starts a comment.
func ReadAddresses(path string) (map[string]string, error) {
	text, err := readText(path)
	addresses := map[string]string{}
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(strings.NewReplacer(",", " ", ":", " ").Replace(line)); len(words) {
		case 0:
		case 2:
			addresses[words[0]] = words[1]
		default:
			return nil, fmt.Errorf("line %d of %s: write a login and one address, like ana ana@example.org", i+1, path)
		}
	}
	return addresses, err
}
