package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
)

// RecordQuery is one call of sacct: by id, with no window, or else by filter.
type RecordQuery struct {
	IDs []job.ID
	// Filter gives the window, users, accounts, partitions and QOS. States and names are left to the caller,
	// since sacct's --state changes what the window means.
	Filter job.Filter
	Detail sacct.Detail
	// WithoutSteps leaves out the steps, whatever the Detail.
	WithoutSteps bool
	// EndedIn, if it is set, selects the jobs that ended in these states within the window, both its ends included.
	// Unlike a plain window, that has the jobs that were never eligible.
	EndedIn []job.State
	// Version is the release of sacct, which decides the columns that exist.
	Version cluster.Version
}

// Records yields each accounting record, the attempts of a requeued job apart. A window drops the steps that
// lie outside it: package history fetches those again.
func (c *Client) Records(ctx context.Context, query RecordQuery, report *sacct.Report) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		output, input := io.Pipe()
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			input.CloseWithError(c.runPatiently(ctx, c.SacctCommand(query), input))
		}()
		defer func() {
			cancel()
			output.CloseWithError(context.Canceled)
			<-ended
		}()
		for record, err := range sacct.Read(output, report) {
			if errors.Is(err, sacct.ErrEmpty) || !yield(record, err) {
				return
			}
		}
	}
}

// SacctCommand returns the call that Records makes.
func (c *Client) SacctCommand(query RecordQuery) Command {
	// sacct escapes nothing. No job name can hold a delimiter that is made up for this one call.
	args := []string{
		"--parsable", fmt.Sprintf("--delimiter=\x1f%d\x1f", rand.Uint32()), "--noconvert", "--duplicates",
		"--format=" + strings.Join(sacct.Format(query.Detail, query.Version), ","),
	}
	if query.Detail == sacct.Allocations || query.WithoutSteps {
		args = append(args, "--allocations")
	}
	list := func(flag string, values []string) {
		if len(values) > 0 {
			args = append(args, flag+"="+strings.Join(values, ","))
		}
	}
	moment := func(flag string, t time.Time) {
		const earliest = 1_000_000 // Slurm takes no smaller epoch
		if !t.IsZero() {
			args = append(args, fmt.Sprintf("%s=uts%d", flag, max(t.Unix(), earliest)))
		}
	}
	ids := make([]string, len(query.IDs))
	for i, id := range query.IDs {
		ids[i] = id.String()
	}
	list("--jobs", ids)
	if len(query.Filter.Users) == 0 {
		args = append(args, "--allusers")
	}
	list("--user", query.Filter.Users)
	list("--accounts", query.Filter.Accounts)
	list("--partition", query.Filter.Partitions)
	list("--qos", query.Filter.QOSs)
	moment("--starttime", query.Filter.Window.Since)
	moment("--endtime", query.Filter.Window.Until)
	states := make([]string, len(query.EndedIn))
	for i, state := range query.EndedIn {
		states[i] = string(state)
	}
	list("--state", states)
	if len(states) > 0 && query.Filter.Window.Until.IsZero() {
		args = append(args, "--endtime=now") // with states, a window would otherwise end at its start
	}
	return c.command("sacct", args...)
}
