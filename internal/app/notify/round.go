package notify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
)

// DigestRequest asks for one round of the digest. With Users, it leaves out the summary.
type DigestRequest struct {
	Users  []string
	Period config.Duration
	Send   bool
}

// Digest finds who is due, and mails them if it is asked to. With an error in sending, there is still a digest.
func (o Office) Digest(ctx context.Context, request DigestRequest) (*Digest, error) {
	r, err := o.startRound(ctx, request)
	if err != nil {
		return nil, err
	}
	o.NoteHiddenJobs(ctx, request.Users)
	r.policy.Tariff = o.Prices(ctx)
	done := o.Working("Reading the period's jobs")
	r.digest, err = NewDigest(ctx, o.Jobs(), job.Filter{Users: request.Users}, r.policy, o.Now())
	done()
	if err != nil {
		return nil, err
	}
	r.ledger.Mark(r.digest)
	if len(r.digest.Users) == 0 {
		o.Notes.Add(fmt.Sprintf("No job that you asked about, and may see, ended %s.", r.digest.Window))
	}
	if request.Send {
		return r.digest, r.send(ctx, len(request.Users) == 0)
	}
	o.Notes.Add("Nothing was sent: --send mails the users who are due, and --user NAME shows a user's mail.")
	return r.digest, nil
}

func (o Office) startRound(ctx context.Context, request DigestRequest) (r *round, err error) {
	if slices.Contains(request.Users, "") || strings.Contains(o.Slurm.Cluster, ",") || o.Slurm.Cluster == "all" {
		return nil, app.Invalidf("a digest is of one cluster and of named users: check --cluster and --user")
	}
	r = &round{Office: o}
	if r.policy, err = policyOf(&o.Settings.Digest, request.Period); err != nil {
		return nil, app.AsInvalid(err)
	}
	if !request.Send {
		r.ledger, err = o.peekAtLedger()
		return r, err
	}
	if err := r.prepareToSend(); err != nil {
		return nil, err
	}
	// Slurm adds its MailDomain to the recipients of job mail, so a site may have set only that.
	sender := &r.courier.Post.Sender
	sender.Domain = cmp.Or(sender.Domain, r.Facts(ctx).Setting("MailDomain"))
	return r, nil
}

func policyOf(settings *config.Digest, period config.Duration) (Policy, error) {
	policy := Policy{
		Period: cmp.Or(time.Duration(period), time.Duration(settings.Period), DefaultPeriod), OptOut: settings.OptOut,
		Unused:      cmp.Or(units.Seconds(settings.UnusedCoreHours*time.Hour.Seconds()), DefaultUnused),
		UnusedShare: cmp.Or(units.Ratio(settings.UnusedShare), DefaultUnusedShare),
	}
	if !(policy.Unused > 0) {
		return policy, fmt.Errorf("digest.unused_core_hours: %v is not an amount: write a number above 0",
			settings.UnusedCoreHours)
	}
	for _, address := range settings.Admins {
		if err := CheckAddress(address); err != nil {
			return policy, fmt.Errorf("digest.admins: %w", err)
		}
	}
	if settings.OptOutFile == "" {
		return policy, nil
	}
	// Going on without the list would mail those who asked not to be mailed.
	list, err := config.ReadNames(settings.OptOutFile)
	if err != nil {
		return policy, fmt.Errorf("digest.opt_out_file: %w", err)
	}
	policy.OptOut = slices.Concat(policy.OptOut, list)
	return policy, nil
}

// ledgerDir is the spool. One who may not write there, as under scrontab, keeps the ledger at home, and has no spool.
func (o Office) ledgerDir() (dir string, isSpool bool) {
	dir = SpoolDir(&o.Settings.Mail)
	if o.Settings.Mail.Spool != "" || unix.Access(dir, unix.W_OK) == nil || config.DataDir() == "" {
		return dir, true
	}
	return config.DataDir(), false
}

func (o Office) peekAtLedger() (*Ledger, error) {
	if !o.Can(app.Act) { // then nothing has ever been sent
		return &Ledger{}, nil
	}
	dir, _ := o.ledgerDir()
	ledger, err := ReadLedger(dir)
	if err != nil && unix.Access(dir, unix.R_OK) != nil {
		o.Notes.Add("You may not read " + dir + ", so some of those who are due may have had their mail.")
		return &Ledger{}, nil //nolint:nilerr // a preview can do without it
	}
	return ledger, err
}

// round is one run of the digest. Only one that sends has a courier.
type round struct {
	Office
	policy  Policy
	digest  *Digest
	ledger  *Ledger
	courier *Courier
}

func (r *round) prepareToSend() (err error) {
	r.courier, err = r.newCourier()
	if err := cmp.Or(r.Need(app.Act), err); err != nil {
		return err
	}
	dir, isSpool := r.ledgerDir()
	if r.ledger, err = OpenLedger(dir); err != nil {
		return err
	}
	r.CloseLater(r.ledger)
	if isSpool {
		r.courier.Spool, err = r.openSpool()
	}
	return err
}

func (r *round) send(ctx context.Context, withSummary bool) error {
	d := r.digest
	var firstErr error
	for _, u := range d.Users {
		if u.Status != Due {
			continue
		}
		content, err := r.WriteDigest(ctx, d, u)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			u.Status, firstErr = NotSent, cmp.Or(firstErr, fmt.Errorf("the mail to %s cannot be written: %w", u.User, err))
		} else if u.Status, err = r.sendOne(ctx, u.User, u.User, content); err != nil {
			return err
		}
	}
	for _, address := range r.Settings.Digest.Admins {
		if name := SummaryFor(address); withSummary && len(d.Users) > 0 && !r.ledger.Has(d, name) {
			if _, err := r.sendOne(ctx, name, address, r.WriterFor(d.Cluster).Summary(d)); err != nil {
				return err
			}
		}
	}
	return cmp.Or(firstErr, r.courier.Tally.Err())
}

// deliver hangs up after each message: writing the next may take longer than a server waits.
func (r *round) deliver(ctx context.Context, address string, content Content) Status {
	defer r.courier.Post.Transport.Close()
	return r.courier.Send(ctx, address, content)
}

func (r *round) sendOne(ctx context.Context, name, address string, content Content) (Status, error) {
	status := r.deliver(ctx, address, content)
	if status == NotSent {
		return status, nil
	}
	return status, r.ledger.Record(r.digest, name)
}

// WriteDigest gathers a user's advice and quota, and writes their mail. That is worth sending without the quota.
func (o Office) WriteDigest(ctx context.Context, d *Digest, u *UserDigest) (Content, error) {
	defer o.Working("Reading the history of " + u.User)()
	advised, err := advise.Usual(ctx, o.Session, u.User)
	if err != nil {
		return Content{}, err
	}
	u.Changes = d.changesAmong(advised.Advice)
	wanted := scheduler.QuotaRequest{User: u.User, SparesQueue: true}
	if all, err := scheduler.Quotas(ctx, o.Session, wanted); err != nil {
		o.Notes.AddMissing(fmt.Sprintf("The mail to %s has no quota: %v", u.User, err))
	} else {
		u.Quotas = slices.DeleteFunc(all.Quotas, func(q *quota.Quota) bool { return !q.Kind.IsSpent() })
	}
	return o.WriterFor(d.Cluster).UserDigest(d, u), ctx.Err()
}
