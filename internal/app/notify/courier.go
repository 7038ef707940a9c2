package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	// DefaultGiveUp is how long a message is tried for, as is usual for mail servers.
	DefaultGiveUp = 5 * units.Day
	// refusalPause outlasts greylisting.
	refusalPause = 5 * time.Minute
)

// Courier delivers messages by way of the spool.
type Courier struct {
	Post Post
	// Spool may be nil. A message then has one attempt.
	Spool  *Spool
	GiveUp time.Duration
	Now    func() time.Time
	// LastStart, if set, is the time after which no old message is begun: one cut short might arrive twice.
	LastStart time.Time

	Tally Tally
}

// Tally is what became of the messages that a courier had in hand.
type Tally struct {
	Sent, Waiting, SetAside, Lost int
	// Problems has the first few reasons.
	Problems []string
	// outage is the error that stops every message.
	outage error
}

// Err is nil if every message has gone. Slurm logs any other outcome of MailProg.
func (t *Tally) Err() error {
	var outcomes []string
	add := func(count int, outcome string) {
		if count > 0 {
			outcomes = append(outcomes, units.Plural(count, "message")+" "+outcome)
		}
	}
	add(t.Waiting, "will be tried again")
	add(t.SetAside, "had to be set aside")
	add(t.Lost, "could be neither sent nor spooled")
	if len(outcomes)+len(t.Problems) == 0 {
		return nil
	}
	outcome := cmp.Or(strings.Join(outcomes, ", and "), "the mail has gone, but the spool has a fault")
	return fmt.Errorf("%s (see `sfit mail --status`):\n  %s", outcome, strings.Join(t.Problems, "\n  "))
}

func (t *Tally) report(problem string) {
	const mostProblems = 5
	if len(t.Problems) < mostProblems && (len(t.Problems) == 0 || t.Problems[len(t.Problems)-1] != problem) {
		t.Problems = append(t.Problems, problem)
	}
}

// Parcel is the messages about one event.
type Parcel struct{ claims []*claim }

// Accept spools a message for each recipient, and holds them. If this process is killed while it waits for
// better content, a later one sends these.
func (c *Courier) Accept(recipients []string, content Content) *Parcel {
	parcel := &Parcel{}
	for _, recipient := range recipients {
		message := NewMessage(recipient, content, c.Now())
		held := &claim{Entry: Entry{Message: message}}
		if c.Spool != nil {
			var err error
			if held, err = c.Spool.add(message); err != nil {
				c.Tally.report("a message cannot be spooled: " + err.Error())
			}
		}
		parcel.claims = append(parcel.claims, held)
	}
	return parcel
}

// Revise replaces what the messages say.
func (p *Parcel) Revise(content Content) {
	for _, held := range p.claims {
		held.Content = content
	}
}

// Release leaves the messages in the spool, untried.
func (p *Parcel) Release() {
	for _, held := range p.claims {
		held.release()
	}
}

// Deliver tries each message of a parcel once.
func (c *Courier) Deliver(ctx context.Context, parcel *Parcel) {
	for _, held := range parcel.claims {
		c.attempt(ctx, held)
	}
}

// Retry tries the waiting messages that are due, or all of them, oldest first. It stops at an outage.
func (c *Courier) Retry(ctx context.Context, all bool) error {
	if c.Spool == nil {
		return nil
	}
	names, err := c.Spool.names(Queue)
	for _, name := range names {
		isLate := !c.LastStart.IsZero() && c.Now().After(c.LastStart)
		if ctx.Err() != nil || !all && c.Tally.outage != nil || isLate {
			break
		}
		held, err := c.Spool.claim(name)
		switch {
		case errors.Is(err, errTaken):
		case err != nil:
			c.passOver(name, held, err)
		case all || !c.Now().Before(held.NotBefore):
			c.attempt(ctx, held)
		default:
			held.release()
		}
	}
	return err
}

// passOver deals with a file that cannot be read. Only a damaged one is set aside.
func (c *Courier) passOver(name string, held *claim, err error) {
	c.Tally.report(fmt.Sprintf("%s cannot be read: %v", name, err))
	if held != nil {
		defer held.release()
	}
	if held != nil && !errors.Is(err, errNewer) && held.setAside() == nil {
		c.Tally.SetAside++
	} else {
		c.Tally.Waiting++
	}
}

func (c *Courier) attempt(ctx context.Context, held *claim) {
	defer held.release()
	err := c.Tally.outage
	if err == nil || CheckAddress(held.To) != nil {
		err = c.Post.Send(ctx, held.Message)
	}
	if err == nil {
		c.Tally.Sent++
		if held.file != nil {
			c.note(held.remove())
		}
		return
	}
	held.Attempts, held.Reason = held.Attempts+1, err.Error()
	refusal, isRefusal := errors.AsType[*Refusal](err)
	if isRefusal {
		held.NotBefore = c.Now().Add(refusalPause)
	} else {
		c.Tally.outage = err
	}
	isFinal := isRefusal && refusal.IsFinal
	if !isFinal && c.Now().Sub(held.Date) > c.GiveUp {
		isFinal, held.Reason = true, fmt.Sprintf("given up after %s: %v", units.FormatDuration(c.GiveUp), err)
	}
	c.Tally.report(held.Reason)
	c.keep(held, isFinal)
}

func (c *Courier) keep(held *claim, isFinal bool) {
	if held.file == nil {
		c.Tally.Lost++
		return
	}
	c.note(held.save())
	if isFinal {
		c.Tally.SetAside++
		c.note(held.setAside())
	} else {
		c.Tally.Waiting++
	}
}

func (c *Courier) note(spoolErr error) {
	if spoolErr != nil {
		c.Tally.report("the mail spool: " + spoolErr.Error())
	}
}

// Send spools and tries one message, and tells what became of it: Sent, Spooled or NotSent.
func (c *Courier) Send(ctx context.Context, recipient string, content Content) Status {
	before := c.Tally
	c.Deliver(ctx, c.Accept([]string{recipient}, content))
	switch {
	case c.Tally.Sent > before.Sent:
		return Sent
	case c.Tally.Waiting > before.Waiting:
		return Spooled
	}
	return NotSent
}
