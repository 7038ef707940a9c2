package cli

import (
	"context"
	"errors"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

// print shows each panel as soon as it and those above it are in.
func (o *overview) print(a *program) error {
	const otherLines, fewestRows, mostQuotas = 17, 4, 3
	room := max(terminalHeight(a.process.Stdout)-otherLines, fewestRows)
	return errors.Join(
		printPanel(a, now.QueueLabel, o.queue, func(snapshot *live.Snapshot) {
			scope := "Jobs " + a.scope(job.Filter{Users: []string{o.me}})
			now.PrintQueue(a.out, live.Arrange(snapshot.Rows, live.Order{}, live.Search{}), scope, snapshot.At, room)
		}),
		printPanel(a, now.EndedLabel, o.ended, func(rows []*review.Line) { now.PrintEnded(a.out, rows, defaultJobsWindow) }),
		printPanel(a, now.QuotaLabel, o.quotas, func(quotas []quota.Quota) {
			now.PrintQuotas(a.out, quotas[:min(len(quotas), max(room/fewestRows, 1), mostQuotas)])
		}),
		printPanel(a, now.AdviceLabel, o.advice, func(best *advice.Advice) { now.PrintAdvice(a.out, best) }),
	)
}

func printPanel[T any](a *program, label string, panel *live.Panel[T], show func(T)) error {
	value, err := panel.Wait()
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case err != nil:
		now.PrintFailure(a.out, label, err)
	default:
		show(value)
	}
	return a.out.Flush()
}

// writeJSON has null for a panel that failed.
func (o *overview) writeJSON(a *program) error {
	return a.writeJSON(
		panelJSON("jobs", o.queue, func(snapshot *live.Snapshot) field.Value {
			return now.JobFields.List(live.Unfold(live.Arrange(snapshot.Rows, live.Order{}, live.Search{})))
		}),
		panelJSON("ended", o.ended, view.JobFields.List),
		panelJSON("quotas", o.quotas, func(quotas []quota.Quota) field.Value {
			return field.List(quotas, func(q quota.Quota) field.Value { return view.QuotaFields.Object(&q) })
		}),
		panelJSON("advice", o.advice, func(best *advice.Advice) field.Value {
			if best == nil {
				return view.AdviceFields.List(nil)
			}
			return view.AdviceFields.List([]advice.Advice{*best})
		}),
		field.Named("failures", field.Object(o.failures()...)),
	)
}

func panelJSON[T any](name string, panel *live.Panel[T], export func(T) field.Value) field.Member {
	value, err := panel.Wait()
	if err != nil {
		return field.Named(name, field.Value{})
	}
	return field.Named(name, export(value))
}
