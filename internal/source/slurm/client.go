// Package slurm calls Slurm's commands and returns typed records, with one file for each command.
// Every call has a deadline and a controlled environment, and every failure says what to do about it.
package slurm

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"
)

// DefaultTimeout is how long a daemon may take over a small question.
const DefaultTimeout = 10 * time.Second

// Client asks one cluster.
type Client struct {
	Runner Runner
	// Cluster names another cluster than the local one.
	Cluster string
	// Timeout replaces DefaultTimeout.
	Timeout time.Duration
}

// Answer is what a command printed.
type Answer struct{ Stdout, Stderr string }

// Ask runs a command that should answer at once, within the client's timeout.
// On an error, which is an *Error, the answer has what was printed before it.
func (c *Client) Ask(ctx context.Context, command Command) (Answer, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout(), ErrNoAnswer)
	defer cancel()
	var stdout strings.Builder
	stderr, err := c.Runner.Run(ctx, command, &stdout)
	return Answer{stdout.String(), stderr}, failure(command, stderr, err)
}

// output is Ask for a Slurm command that takes -M, when only stdout matters.
func (c *Client) output(ctx context.Context, name string, args ...string) (string, error) {
	answer, err := c.Ask(ctx, c.command(name, args...))
	return answer.Stdout, err
}

// command aims a Slurm command that takes -M at the client's cluster.
func (c *Client) command(name string, args ...string) Command {
	if c.Cluster != "" {
		args = append([]string{"--clusters=" + c.Cluster}, args...)
	}
	return Command{Name: name, Args: args}
}

func (c *Client) timeout() time.Duration {
	if c.Timeout > 0 {
		return c.Timeout
	}
	return DefaultTimeout
}

const (
	// longestQuery bounds a query that slurmdbd is known to be working on. A month of steps takes over a minute.
	longestQuery = time.Hour
	firstCheck   = 2 * time.Second
	laterChecks  = time.Minute
)

// runPatiently runs a query of the accounting database, which may rightly take minutes. A hung slurmdbd would
// keep it waiting for 900 s, so a slow query is checked on with a small question that must be answered in time.
func (c *Client) runPatiently(ctx context.Context, command Command, stdout io.Writer) error {
	ctx, cancel := context.WithTimeoutCause(ctx, longestQuery, ErrNoAnswer)
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for pause := min(firstCheck, c.timeout()); ; pause = laterChecks {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			if errors.Is(c.PingAccounting(ctx), ErrNoAnswer) {
				giveUp(ErrNoAnswer)
			}
		}
	}()
	stderr, err := c.Runner.Run(ctx, command, stdout)
	giveUp(nil)
	<-watched
	return failure(command, stderr, err)
}

// PingAccounting asks slurmdbd a question that costs it nothing.
func (c *Client) PingAccounting(ctx context.Context) error {
	_, err := c.Ask(ctx, Command{Name: "sacctmgr", Args: []string{"-nP", "show", "tres", "format=ID"}})
	return err
}
