package cli

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/letters"
)

// flushSpool prints nothing if nothing waits, which suits cron.
func flushSpool(ctx context.Context, a *program) error {
	post, err := a.post()
	if err != nil {
		return err
	}
	spool, err := a.openSpool()
	if err != nil {
		return err
	}
	courier := a.courier(post, spool)
	if err := courier.Retry(ctx, true); err != nil {
		return err
	}
	if sent := courier.Tally.Sent; sent > 0 {
		a.out.Linef("Sent %s through %s.", units.Plural(sent, "message"), post.Transport)
	}
	return failureOf(courier.Tally)
}

func (o *mailOptions) printSpool(a *program) error {
	spool, err := a.openSpool()
	if err != nil {
		return err
	}
	waiting, err := spool.List(notify.Queue)
	if err != nil {
		return err
	}
	aside, err := spool.List(notify.Aside)
	if err != nil {
		return err
	}
	if o.output.json {
		return a.writeJSON(field.Named("waiting", letters.EntryFields.List(waiting)), field.Named("set_aside", letters.EntryFields.List(aside)))
	}
	letters.PrintSpool(a.out, a.spoolDir(), waiting, aside)
	return nil
}
