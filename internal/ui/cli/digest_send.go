package cli

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/source/config"
)

// digestRun has the record of what was sent and, unless it is a preview, the means to send more.
type digestRun struct {
	*program
	ledger  *notify.Ledger
	courier *notify.Courier
}

// startDigest keeps the record in the spool. One who may not write there, as under scrontab, keeps it at home, and has no spool.
func (a *program) startDigest(sends bool) (*digestRun, error) {
	run, dir := &digestRun{program: a}, a.spoolDir()
	hasSpool := a.Settings.Mail.Spool != "" || unix.Access(dir, unix.W_OK) == nil || config.DataDir() == ""
	if !hasSpool {
		dir = config.DataDir()
	}
	var err error
	switch {
	case a.choice.Demo:
		run.ledger = &notify.Ledger{}
		return run, nil
	case !sends:
		if run.ledger, err = notify.ReadLedger(dir); err != nil && unix.Access(dir, unix.R_OK) != nil {
			a.Notes.Add("You may not read " + dir + ", so some of those who are due may have had their mail.")
			run.ledger, err = &notify.Ledger{}, nil
		}
		return run, err
	}
	post, err := a.post()
	if err != nil {
		return nil, err
	}
	if run.ledger, err = notify.OpenLedger(dir); err != nil {
		return nil, err
	}
	a.CloseLater(run.ledger)
	run.courier = a.courier(post, nil)
	if hasSpool {
		run.courier.Spool, err = a.openSpool()
	}
	return run, err
}

func (r *digestRun) send(ctx context.Context, d *notify.Digest, withSummary bool) error {
	// Slurm adds its MailDomain to the recipients of job mail, so a site may have set only that.
	facts, sender := r.Jobs().Facts(ctx), &r.courier.Post.Sender
	sender.Domain = cmp.Or(sender.Domain, facts.Setting("MailDomain"))
	var firstErr error
	for _, u := range d.Users {
		if u.Status != notify.Due {
			continue
		}
		content, err := r.writeDigest(ctx, d, u)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			u.Status, firstErr = notify.NotSent, cmp.Or(firstErr, fmt.Errorf("the mail to %s cannot be written: %w", u.User, err))
		} else if u.Status, err = r.sendOne(ctx, d, u.User, u.User, content); err != nil {
			return err
		}
	}
	for _, address := range r.Settings.Digest.Admins {
		if name := notify.SummaryFor(address); withSummary && len(d.Users) > 0 && !r.ledger.Has(d, name) {
			if _, err := r.sendOne(ctx, d, name, address, r.mailSite(d.Cluster).Summary(d)); err != nil {
				return err
			}
		}
	}
	return cmp.Or(firstErr, failureOf(r.courier.Tally))
}

// sendOne hangs up after each message: writing the next may take longer than a server waits.
func (r *digestRun) sendOne(ctx context.Context, d *notify.Digest, name, address string, content notify.Content) (notify.Status, error) {
	defer r.courier.Post.Transport.Close()
	status := r.courier.Send(ctx, address, content)
	if status == notify.NotSent {
		return status, nil
	}
	return status, r.ledger.Record(d, name)
}
