package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// serveSlurm handles one call of MailProg. Even with settings that are wrong, the message is spooled.
func (o *mailOptions) serveSlurm(ctx context.Context, a *program, setupErr error) error {
	// Slurm kills MailProg after 120 s. Old messages get what is left of that, and only a short turn of its 64 places.
	const lastStart, turn = 95 * time.Second, 15 * time.Second
	called := a.Now()
	recipients := notify.SplitRecipients(o.recipients)
	if len(recipients) == 0 {
		return app.Invalidf("there is no recipient: give one after the subject")
	}
	post, err := a.post()
	spool, spoolErr := a.openSpool()
	courier := a.courier(post, spool)
	event := notify.ParseEvent(o.subject, os.Getenv)
	parcel := courier.Accept(recipients, a.mailSite(event.Cluster).Event(event, nil))
	if err = cmp.Or(setupErr, err); err != nil {
		if parcel.Release(); spoolErr == nil {
			a.Notes.Add("The message waits in " + a.spoolDir() + ".")
		}
		return err
	}
	if spoolErr != nil {
		a.Notes.Add(spoolErr.Error())
	} else if a.Accounting.CacheDir == "" {
		a.Accounting.CacheDir = filepath.Join(a.spoolDir(), "cache")
	}
	parcel.Revise(a.writeEvent(ctx, event))
	courier.Deliver(ctx, parcel)
	own := courier.Tally
	courier.LastStart = called.Add(min(a.Now().Sub(called)+turn, lastStart))
	return errors.Join(failureOf(own), courier.Retry(ctx, false))
}

// writeEvent asks Slurm itself, and never the store, which may not have the job's end yet.
func (a *program) writeEvent(ctx context.Context, event notify.Event) notify.Content {
	site := a.mailSite(event.Cluster)
	if !event.IsEnd() {
		return site.Event(event, nil)
	}
	waiter := notify.Waiter{Source: a.Accounting, Limit: cmp.Or(time.Duration(a.Settings.Mail.Wait), notify.DefaultWait), Now: time.Now, After: time.After}
	records := waiter.Wait(ctx, event)
	if records.Err != nil {
		a.Notes.Add("The mail has no figures: " + records.Err.Error())
	}
	facts := a.Accounting.Facts(ctx)
	return site.End(event, records, &facts)
}

// failureOf is nil if every message has gone. Slurm logs any other outcome of MailProg.
func failureOf(tally notify.Tally) error {
	var outcomes []string
	add := func(count int, outcome string) {
		if count > 0 {
			outcomes = append(outcomes, units.Plural(count, "message")+" "+outcome)
		}
	}
	add(tally.Waiting, "will be tried again")
	add(tally.SetAside, "had to be set aside")
	add(tally.Lost, "could be neither sent nor spooled")
	if len(outcomes) == 0 && len(tally.Problems) == 0 {
		return nil
	} else if len(outcomes) == 0 {
		outcomes = []string{"the mail has gone, but the spool has a fault"}
	}
	return fmt.Errorf("%s (see `sfit mail --status`):\n  %s", strings.Join(outcomes, ", and "), strings.Join(tally.Problems, "\n  "))
}

// writeByHand previews an event's mail, or writes that of a job's end to try the set-up.
func (o *mailOptions) writeByHand(ctx context.Context, a *program) error {
	post, err := a.post()
	if err != nil {
		return err
	}
	content, owner, err := o.content(ctx, a)
	if err != nil {
		return err
	}
	var messages []notify.Message
	for _, recipient := range notify.SplitRecipients(cmp.Or(o.recipients, owner, "nobody")) {
		if err := notify.CheckAddress(recipient); err != nil {
			return app.AsInvalid(err)
		}
		messages = append(messages, notify.NewMessage(recipient, content, a.Now()))
	}
	if len(messages) == 0 {
		return app.Invalidf("the list of recipients is empty: name one")
	} else if o.isPreview(a) {
		return o.preview(a, post.Sender, messages[0])
	}
	for _, message := range messages {
		if err := post.Send(ctx, message); err != nil {
			return fmt.Errorf("the mail to %s was not sent: %w", message.To, err)
		}
		a.out.Linef("Sent to %s through %s.", message.To, post.Transport)
	}
	return nil
}

func (o *mailOptions) content(ctx context.Context, a *program) (content notify.Content, owner string, err error) {
	if o.job == "" {
		event := notify.ParseEvent(o.subject, os.Getenv)
		defer a.Working("Waiting for accounting")()
		return a.writeEvent(ctx, event), event.User, nil
	}
	refs, err := app.ParseRefs([]string{o.job})
	if err != nil || len(refs) > 1 {
		return content, "", cmp.Or(err, app.Invalidf("--job takes one job or array: give one id"))
	}
	found, err := a.Find(ctx, refs)
	if err != nil {
		return content, "", err
	}
	event := notify.EndOf(refs[0], found[0].Jobs)
	records, facts := event.Records(found[0].Jobs), a.Jobs().Facts(ctx)
	if !records.HaveEnds {
		return content, "", fmt.Errorf("job %s has not ended: choose one that has, from `sfit jobs`", refs[0])
	}
	return a.mailSite(event.Cluster).End(event, records, &facts), event.User, nil
}

func (o *mailOptions) preview(a *program, sender notify.Sender, message notify.Message) error {
	envelope, err := sender.Seal(message)
	switch {
	case err != nil:
	case o.html.wanted():
		err = o.html.writeMail(a, message.Content)
	case o.raw:
		_, err = a.out.Write(envelope.Data)
	default:
		a.out.Linef("From: %s", sender.From.String())
		err = printMail(a.out, envelope.To, message.Content)
	}
	return err
}

// printMail shows a message as text. Package mail has made its body safe for a terminal.
func printMail(s *screen.Screen, to string, content notify.Content) error {
	s.Linef("To: %s", to)
	s.Linef("Subject: %s", content.Subject)
	_, err := io.WriteString(s, "\n"+content.Text)
	return err
}
