package slurm

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// RecordsStreams is the release from which accounting keeps where a job's output went.
const RecordsStreams cluster.Version = 2405

// RecordedStreams returns, by raw id, where accounting says that the jobs of a number wrote.
func (c *Client) RecordedStreams(
	ctx context.Context, number job.Number, version cluster.Version,
) (map[job.Number]job.Streams, error) {
	columns, separator := []string{"JobIDRaw", "StdOut", "StdErr"}, newSeparator()
	if version >= printsSLUIDs {
		columns = append(columns, "SLUID")
	}
	text, err := c.output(ctx, "sacct", "--noheader", "--allocations", "--parsable", "--delimiter="+separator,
		"--format="+strings.Join(columns, ","), "--jobs="+number.String())
	return parseStreams(text, separator, len(columns)), err
}

// QueuedStreams is RecordedStreams for the jobs that the controller still holds, in any release.
func (c *Client) QueuedStreams(ctx context.Context, number job.Number) (map[job.Number]job.Streams, error) {
	separator := newSeparator()
	text, err := c.output(ctx, "squeue", "--all", "--noheader", "--states=all", "--jobs="+number.String(),
		fmt.Sprintf("--Format=JobID:0%s,STDOUT:0%[1]s,STDERR:0%[1]s", separator))
	if errors.Is(err, ErrUnknownJob) {
		return nil, nil
	}
	return parseStreams(text, separator, 3), err
}

// newSeparator is made up for one call, so that no path can hold it.
func newSeparator() string { return fmt.Sprintf("\x1f%d\x1f", rand.Uint32()) }

func parseStreams(text, separator string, width int) map[job.Number]job.Streams {
	all := map[job.Number]job.Streams{}
	for cells := strings.Split(text, separator); len(cells) > width; cells = cells[width:] {
		streams := job.Streams{Output: cells[1], Errors: cells[2]}
		if width > 3 {
			streams.SLUID = job.ParseSLUID(cells[3])
		}
		if raw, known := queueCount(cells[0][strings.LastIndexByte(cells[0], '\n')+1:]).Get(); known {
			all[job.Number(raw)] = streams
		}
	}
	return all
}

// UIDOf is the reverse of LoginOf.
func (c *Client) UIDOf(ctx context.Context, login string) (int, error) {
	uidIn := func(passwd string) (int, error) {
		for line := range strings.Lines(passwd) {
			if cells := strings.Split(line, ":"); len(cells) > 2 && cells[0] == login {
				return strconv.Atoi(cells[2])
			}
		}
		return 0, fmt.Errorf("there is no user %s on this host", login)
	}
	if local, err := os.ReadFile("/etc/passwd"); err == nil {
		if uid, err := uidIn(string(local)); err == nil {
			return uid, nil
		}
	}
	answer, err := c.Ask(ctx, Command{Name: "getent", Args: []string{"passwd", "--", login}})
	if err != nil {
		return 0, err
	}
	return uidIn(answer.Stdout)
}
