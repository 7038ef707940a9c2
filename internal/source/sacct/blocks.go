package sacct

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// block is some lines of a table. Most hold only whole jobs in plain rows, and are parsed side by side.
type block struct {
	lines []string
	// jobs gives those, or nil where the block has to be read in turn with its neighbours.
	jobs chan []*job.Job
}

// cutBlocks sends the rest of the text in blocks, and starts to parse each.
func cutBlocks(text *lines, t *table, blocks chan<- block, stop <-chan struct{}) {
	defer close(blocks)
	for {
		length, endsJob := nextCut(text, t)
		if length == 0 {
			return
		}
		b := block{slices.Clone(text.ahead[:length]), make(chan []*job.Job, 1)}
		text.skip(length)
		select {
		case blocks <- b:
		case <-stop:
			return
		}
		if endsJob {
			go func() { b.jobs <- parseAlone(t, b.lines) }()
		} else {
			close(b.jobs)
		}
	}
}

// nextCut prefers to end a block above the row of another job.
func nextCut(text *lines, t *table) (length int, endsJob bool) {
	const shortest, longest = 500, 1000
	for length = shortest; length < longest; length++ {
		line, exists := text.at(length)
		if !exists {
			return len(text.ahead), false
		}
		above, _ := text.at(length - 1)
		idAbove, _, isAboveARow := t.leadingID(above)
		if id, isStep, isRow := t.leadingID(line); isRow && !isStep && isAboveARow && id != idAbove {
			return length, true
		}
	}
	return length, false
}

// parseAlone returns nil if the lines hold anything to report, or another header.
func parseAlone(t *table, rows []string) []*job.Job {
	p := &parser{table: t}
	var jobs []*job.Job
	_, err := p.readRows(&lines{ahead: rows, more: func() []string { return nil }}, func(batch []*job.Job) bool {
		jobs = append(jobs, batch...)
		return true
	})
	p.finishJob()
	jobs = append(jobs, p.takeBatch()...)
	if r := &p.report; err != nil || p.table != t || r.Unreadable.Count+r.Unclear.Count+r.Moved+len(r.Cut) > 0 {
		return nil
	}
	return jobs
}

// parse reads the rows below a header, and passes their jobs on in batches, in the input's order.
func (p *parser) parse(input *lines, yield func([]*job.Job) bool) error {
	const blocksAhead = 4 // more gain little, and a login node's cores are shared
	blocks, stop := make(chan block, blocksAhead), make(chan struct{})
	defer close(stop)
	first, text := p.table, &lines{number: input.number, more: func() []string { return (<-blocks).lines }}
	go cutBlocks(input, first, blocks, stop)

	for b := range blocks {
		if jobs := <-b.jobs; jobs != nil && p.table == first {
			p.finishJob()
			p.batch, p.hasJobs, p.interrupted = append(p.batch, jobs...), true, false
			text.number += len(b.lines)
		} else {
			text.ahead = b.lines
		}
		if goesOn, err := p.readRows(text, yield); !goesOn {
			return err
		}
	}
	if input.err() == nil {
		p.finishJob()
	}
	yield(p.takeBatch())
	return input.err()
}
