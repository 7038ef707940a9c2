package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
)

// checkMail looks at the set-up as MailProg would find it. It sends nothing.
func checkMail(ctx context.Context, s *app.Session, facts *cluster.Facts) []Check {
	if !facts.IsKnown() {
		return nil
	}
	program, slurmUser := facts.Setting("MailProg"), admin.SlurmUser(facts)
	own := Check{Name: "Mail", Status: Note, Found: "MailProg is " + program}
	target, err := filepath.EvalSymlinks(program)
	me, meErr := s.Caller()
	switch {
	case s.Can(app.ReachHosts) && err != nil && slices.Contains([]string{"smail", "sfit"}, filepath.Base(program)):
		own.Meaning = "It is not on this host. To check it, run `sfit doctor` on the controller."
	case !s.Can(app.ReachHosts) || err != nil || !isSfit(target):
		own.Meaning = "That is not sfit, so mail at a job's end has no sfit report. " +
			"`sfit mail --help` tells administrators how to add it."
	case meErr != nil || me != "root" && me != slurmUser:
		own.Status, own.Meaning = OK, "Submit with --mail-type=END,FAIL to get a job's report. "+
			"Only root or "+slurmUser+" can check the delivery."
	default:
		own.Status = OK
		return append([]Check{own}, checkMailProg(ctx, s, facts, program)...)
	}
	return []Check{own}
}

func isSfit(path string) bool {
	file, fileErr := os.Stat(path)
	self, selfErr := os.Stat("/proc/self/exe")
	return filepath.Base(path) == "sfit" || fileErr == nil && selfErr == nil && os.SameFile(file, self)
}

func checkMailProg(ctx context.Context, s *app.Session, facts *cluster.Facts, path string) []Check {
	settings, err := config.LoadForMailProg(path)
	var post notify.Post
	if err == nil {
		post, err = notify.NewPost(s.Source, &settings.Mail)
	}
	if err != nil {
		return []Check{{"Mail settings", Failed, err.Error(), "Mail is spooled, and not sent, until this is mended."}}
	}
	_, uidText, _ := strings.Cut(strings.TrimSuffix(facts.Setting("SlurmUser"), ")"), "(")
	uid, err := strconv.Atoi(uidText)
	if err != nil {
		uid = os.Getuid()
	}
	return []Check{
		checkMailFigures(&settings.Mail, facts, path),
		checkDelivery(ctx, post, facts, uid),
		checkSpool(notify.SpoolDir(&settings.Mail), admin.SlurmUser(facts), uid),
	}
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func checkMailFigures(settings *config.Mail, facts *cluster.Facts, program string) Check {
	check := Check{Name: "Mail figures", Status: Failed}
	dirs := notify.SearchPath(settings, program)
	at := slices.IndexFunc(dirs, func(dir string) bool { return isProgram(filepath.Join(dir, "sacct")) })
	if at < 0 {
		check.Found = "sacct is in none of " + strings.Join(dirs, ", ")
		check.Meaning = "MailProg has no PATH: set mail.slurm_bin to sacct's directory."
		return check
	}
	check.Status, check.Found = OK, "from "+filepath.Join(dirs[at], "sacct")
	if _, err := os.Stat(settings.SlurmConf); err != nil && settings.SlurmConf != "" {
		check.Status, check.Meaning = Failed, "mail.slurm_conf: "+err.Error()
	} else if os.Getenv("SLURM_CONF") != "" && settings.SlurmConf == "" {
		check.Status = Note
		check.Meaning = "MailProg has no SLURM_CONF. If sacct needs it, set mail.slurm_conf to " +
			facts.Setting("SLURM_CONF") + "."
	}
	return check
}

func checkDelivery(ctx context.Context, post notify.Post, facts *cluster.Facts, uid int) Check {
	check := Check{Name: "Mail delivery", Status: Failed}
	server, isServer := post.Transport.(*notify.SMTP)
	if !isServer {
		check.Found = post.Transport.String() + " is not a program"
		check.Meaning = "Install a mail system, or set mail.sendmail or mail.smtp."
		if isProgram(post.Transport.String()) {
			check.Status, check.Found, check.Meaning = OK, "through "+post.Transport.String(), ""
		}
		return check
	}
	if err := server.Connect(ctx); err != nil {
		check.Found, check.Meaning = err.Error(), "Mail is spooled until the server takes it."
		return check
	}
	check.Found = fmt.Sprintf("%s answers (security: %s)", server, server.Security)
	owner, mode, hasPassword := ownerOf(server.PasswordFile)
	switch {
	case post.Sender.Domain == "" && facts.Setting("MailDomain") == "":
		check.Meaning = "Mail to a bare login, which is Slurm's default, cannot go: set mail.domain."
	case hasPassword && (mode&0o004 != 0 || uid != 0 && owner != uid && mode&0o040 == 0):
		check.Meaning = server.PasswordFile +
			" must be readable by SlurmUser, and not by everyone: give it to SlurmUser, with mode 600."
	default:
		check.Status = OK
	}
	return check
}

func ownerOf(path string) (uid int, mode uint32, exists bool) {
	var status syscall.Stat_t
	err := syscall.Stat(path, &status)
	return int(status.Uid), uint32(status.Mode), err == nil //nolint:unconvert // Mode is narrower on some systems
}

func checkSpool(dir, slurmUser string, uid int) Check {
	check := Check{Name: "Mail spool", Status: Failed}
	if owner, _, exists := ownerOf(dir); !exists || owner != uid && uid != 0 {
		check.Found = fmt.Sprintf("%s is missing, or does not belong to %s", dir, slurmUser)
		check.Meaning = fmt.Sprintf("Mail that cannot go at once would be lost. Run: install -d -m 700 -o %s %s",
			slurmUser, dir)
		return check
	}
	spooled, err := notify.ReadSpool(dir)
	if err != nil {
		check.Found = err.Error()
		return check
	}
	waiting, aside := spooled.Waiting, spooled.Aside
	check.Status = OK
	check.Found = fmt.Sprintf("%s has %s waiting, and %d set aside",
		dir, units.Plural(len(waiting), "message"), len(aside))
	if len(aside) > 0 || slices.ContainsFunc(waiting, func(e notify.Entry) bool { return e.Attempts > 0 }) {
		check.Status, check.Meaning = Note, "`sfit mail --status` says why, and `sfit mail --flush` tries again."
	}
	return check
}
