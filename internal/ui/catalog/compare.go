package catalog

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/view"
)

// CompareOption sets a report beside that of the period before.
const CompareOption = "compare"

// orCompared declares --compare, and answers with a report alone or with its comparison.
func orCompared[R any, P report.Asking[R], T any](
	f *Form, request P, of report.Of[R, T],
	alone func(report.Answer[T]) (view.Forms, error), both func(report.Comparison[T]) (view.Forms, error),
) Ask {
	f.BoolVar(&f.compares, CompareOption, false, "set each figure beside that of the period before")
	f.Controls = append(f.Controls, Control{Option: CompareOption, Label: "Compare with before", IsSwitch: true})
	return func(ctx context.Context, s *app.Session) (view.Forms, error) {
		if f.compares {
			c, err := report.Compare[R, P](ctx, s, *request, of)
			if err != nil {
				return view.Forms{}, err
			}
			return both(c)
		}
		answer, err := of(ctx, s, *request)
		if err != nil {
			return view.Forms{}, err
		}
		return alone(answer)
	}
}

// with gives a view its options, as they are once the form has been filled in.
func with[Answer, Options any](
	show func(Answer, Options) (view.Forms, error), options *Options,
) func(Answer) (view.Forms, error) {
	return func(answer Answer) (view.Forms, error) { return show(answer, *options) }
}

// plain is for a view that takes no options.
func plain[Answer any](show func(Answer) view.Forms) func(Answer) (view.Forms, error) {
	return func(answer Answer) (view.Forms, error) { return show(answer), nil }
}
