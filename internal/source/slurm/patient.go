package slurm

import (
	"context"
	"errors"
	"io"
	"time"
)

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
