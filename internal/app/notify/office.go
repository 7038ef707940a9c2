package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Writer writes what one cluster's messages say.
type Writer interface {
	// Event has only Slurm's own words. For a job's end, why says what kept its figures out.
	Event(event Event, why error) Content
	// End has a report only if the records have their ends.
	End(Event, Records, review.Report) Content
	UserDigest(*Digest, *UserDigest) Content
	Summary(*Digest) Content
	LowQuota(*QuotaAlert) Content
	IdleJobs([]*IdleJob) Content
}

// Office writes and sends a session's mail.
type Office struct {
	*app.Session
	WriterFor func(cluster string) Writer
}

// newCourier has no spool yet.
func (o Office) newCourier() (*Courier, error) {
	post, err := NewPost(o.Source, &o.Settings.Mail)
	return &Courier{Post: post, GiveUp: cmp.Or(time.Duration(o.Settings.Mail.GiveUp), DefaultGiveUp), Now: o.Now}, err
}

func (o Office) openSpool() (*Spool, error) {
	spool, err := OpenSpool(SpoolDir(&o.Settings.Mail))
	if err == nil {
		o.CloseLater(spool)
	}
	return spool, err
}

// ServeSlurm handles one call of MailProg. Even with a fault in the set-up, the message is spooled.
func (o Office) ServeSlurm(ctx context.Context, subject, to string, setupErr error) error {
	// Slurm kills MailProg after 120 s. Old messages get what is left of that, and only a short turn of its 64 places.
	const lastStart, turn = 95 * time.Second, 15 * time.Second
	called, recipients := o.Now(), SplitRecipients(to)
	if len(recipients) == 0 {
		return app.Invalidf("there is no recipient: give one after the subject")
	}
	courier, err := o.newCourier()
	var spoolErr error
	courier.Spool, spoolErr = o.openSpool()
	event := ParseEvent(subject, os.Getenv)
	parcel := courier.Accept(recipients, o.WriterFor(event.Cluster).Event(event, nil))
	if err := cmp.Or(setupErr, err); err != nil {
		parcel.Release()
		if spoolErr == nil {
			o.Notes.Add("The message waits in " + SpoolDir(&o.Settings.Mail) + ".")
		}
		return err
	}
	if spoolErr != nil {
		o.Notes.Add(spoolErr.Error())
	} else if o.Accounting.CacheDir == "" {
		o.Accounting.CacheDir = filepath.Join(SpoolDir(&o.Settings.Mail), "cache")
	}
	parcel.Revise(o.writeEvent(ctx, event, recipients))
	courier.Deliver(ctx, parcel)
	ownFailure := courier.Tally.Err()
	courier.LastStart = called.Add(min(o.Now().Sub(called)+turn, lastStart))
	return errors.Join(ownFailure, courier.Retry(ctx, false))
}

// writeEvent asks Slurm itself, and never the store, which may not have the job's end yet.
func (o Office) writeEvent(ctx context.Context, event Event, readers []string) Content {
	if !event.IsEnd() {
		return o.WriterFor(event.Cluster).Event(event, nil)
	}
	limit := cmp.Or(time.Duration(o.Settings.Mail.Wait), DefaultWait)
	records := Waiter{Source: o.Accounting, Limit: limit, Now: time.Now, After: time.After}.Wait(ctx, event)
	o.addCauses(ctx, &records, readers)
	if records.Err != nil {
		o.Notes.Add("The mail has no figures: " + records.Err.Error())
	}
	return o.writeReport(ctx, event, records, new(o.Accounting.Facts(ctx)))
}

func (o Office) writeReport(ctx context.Context, event Event, records Records, facts *cluster.Facts) Content {
	const patience = 5 * time.Second
	var report review.Report
	if records.HaveEnds {
		report = review.Of(records.Jobs, facts)
		report.Price(o.Prices(ctx))
		advise.NextFor(o.Session, patience).AddTo(ctx, report)
	}
	return o.WriterFor(event.Cluster).End(event, records, report)
}

// Draft writes the mail for Slurm's subject or else for a job's end, to preview it or to try the set-up.
// With no recipient, it is to the job's owner.
func (o Office) Draft(ctx context.Context, subject, id, to string) (post Post, messages []Message, err error) {
	if post, err = NewPost(o.Source, &o.Settings.Mail); err != nil {
		return post, nil, err
	}
	event := ParseEvent(subject, os.Getenv)
	var content Content
	if id == "" {
		defer o.Working("Waiting for accounting")()
		content = o.writeEvent(ctx, event, o.draftReaders(to))
	} else if event, content, err = o.writeEnd(ctx, id, to); err != nil {
		return post, nil, err
	}
	for _, recipient := range SplitRecipients(cmp.Or(to, event.User, "nobody")) {
		if err := CheckAddress(recipient); err != nil {
			return post, nil, app.AsInvalid(err)
		}
		messages = append(messages, NewMessage(recipient, content, o.Now()))
	}
	if len(messages) == 0 {
		err = app.Invalidf("the list of recipients is empty: name one")
	}
	return post, messages, err
}

func (o Office) writeEnd(ctx context.Context, id, to string) (event Event, content Content, err error) {
	refs, err := app.ParseRefs([]string{id})
	if err != nil || len(refs) > 1 {
		return event, content, cmp.Or(err, app.Invalidf("--job takes one job or array: give one id"))
	}
	found, err := o.Find(ctx, refs)
	if err != nil {
		return event, content, err
	}
	event = EndOf(job.Ref{ID: found[0].Ref.ID}, found[0].Jobs)
	records := event.Records(found[0].Jobs)
	o.addCauses(ctx, &records, o.draftReaders(to))
	if !records.HaveEnds {
		return event, content, fmt.Errorf("job %s has not ended: choose one that has, from `sfit jobs`", refs[0])
	}
	return event, o.writeReport(ctx, event, records, o.Facts(ctx)), nil
}

// Flush tries every message that waits. Some may have been sent even if there is an error.
func (o Office) Flush(ctx context.Context) (sent int, through Transport, _ error) {
	courier, err := o.newCourier()
	if err = cmp.Or(o.Need(app.Act), err); err != nil {
		return 0, nil, err
	}
	if courier.Spool, err = o.openSpool(); err != nil {
		return 0, nil, err
	}
	err = courier.Retry(ctx, true)
	return courier.Tally.Sent, courier.Post.Transport, cmp.Or(err, courier.Tally.Err())
}

// Status tells what is in the spool.
func (o Office) Status() (Contents, error) {
	if err := o.Need(app.Act); err != nil {
		return Contents{}, err
	}
	return ReadSpool(SpoolDir(&o.Settings.Mail))
}
