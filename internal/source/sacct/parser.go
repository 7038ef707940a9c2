package sacct

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// batch is what one chunk held.
type batch struct {
	jobs   []*job.Job
	report Report
	err    error
}

// parser folds rows into jobs. Its buffers are used again for each row.
type parser struct {
	table *table
	cells []string
	row   row
	days  dayCache
	words memo[struct{}]
	lists memo[job.Resources]

	batch batch
	// current is the job that step rows now belong to.
	current *job.Job
	// draft is what current points to, until the job has all its steps.
	draft job.Job
	// interrupted says that an unreadable row has come since, which may have been another job's.
	interrupted bool
	// currentNamesOwner says that its row had a user or partition, which step rows never have.
	currentNamesOwner bool
	steps             []job.Step
	strays            []strayStep
}

type strayStep struct {
	owner job.ID
	step  job.Step
	line  int
}

func newParser(t *table) *parser { return &parser{table: t} }

// keep copies text out of the chunk, whose memory is used again. Every text in a record must pass through it.
func (p *parser) keep(text string) string {
	switch text {
	case job.BatchStep:
		return job.BatchStep
	case job.ExternStep:
		return job.ExternStep
	}
	slot := p.words.slot(text)
	if slot.cell != text {
		slot.cell = strings.Clone(text)
	}
	return slot.cell
}

func (p *parser) parse(c chunk) batch {
	p.batch, p.current, p.steps, p.strays = batch{jobs: make([]*job.Job, 0, len(p.batch.jobs)*5/4)}, nil, p.steps[:0], nil
	for text, number := c.text(), c.line; text != ""; {
		end := lineEnd(text, 0)
		if end > MaxLine {
			p.batch.err = errLongLine(number)
			break
		}
		line := trimLineEnd(text[:end])
		err := p.table.layout.readLine(p, line)
		lines := 1
		if err != nil && (p.table.isFiller(line) || shellPrompt().MatchString(line)) {
			text, number = text[end:], number+1
			continue
		}
		if err != nil {
			end, err = p.table.layout.recover(p, text, err)
			lines = strings.Count(text[:end], "\n")
		}
		if err == nil {
			err = p.addRow(number)
		}
		if err != nil {
			p.reject(line, number, err)
		}
		text, number = text[end:], number+lines
	}
	p.finishJob()
	p.placeStrays()
	return p.batch
}

func (p *parser) addRow(line int) error {
	r := &p.row
	if err := p.resolveID(); err != nil {
		return err
	}
	if r.unclear != "" {
		p.batch.report.Unclear.add(line, r.unclear)
	}
	for _, name := range r.cut {
		p.batch.report.noteCut(name)
	}
	switch {
	case !r.isStep:
		p.finishJob()
		p.draft = *r.toJob()
		p.current, p.currentNamesOwner, p.interrupted = &p.draft, r.namesOwner(), false
	case p.current != nil && p.current.ID == r.ID:
		p.steps = append(p.steps, *r.toStep(p))
	default:
		p.strays = append(p.strays, strayStep{r.ID, *r.toStep(p), line})
	}
	return nil
}

// resolveID mends the ids that were damaged after Slurm made them, where the row above leaves no doubt.
func (p *parser) resolveID() error {
	r := &p.row
	if r.isStep {
		return nil
	}
	looksLikeStep := p.current != nil && !p.interrupted && !r.namesOwner() && (p.currentNamesOwner || r.Name == job.BatchStep || r.Name == job.ExternStep)
	switch {
	case r.cutID != "" && looksLikeStep && strings.HasPrefix(p.current.ID.String()+".", r.cutID[:min(len(r.cutID), len(p.current.ID.String())+1)]):
		r.ID, r.isStep, r.stepID = p.current.ID, true, fmt.Sprint(len(p.steps))
		if r.Name == job.BatchStep || r.Name == job.ExternStep {
			r.stepID = r.Name
		}
	case r.cutID != "":
		return fmt.Errorf("JobID %s is cut short: save with sacct -P, or widen it with JobID%%40", quote(r.cutID+"+"))
	case p.current != nil && p.current.ID == r.ID && (looksLikeStep || r.step.IsSampled() && len(p.current.Steps) == 0):
		r.isStep, r.stepID = true, "0" // a spreadsheet took 123.0 for the number 123
	}
	return nil
}

// reject counts an unreadable row. If it may have been a step, the use of the job above is no longer known.
func (p *parser) reject(line string, number int, err error) {
	if p.continuesLastText(line) {
		return
	}
	p.batch.report.Unreadable.add(number, err.Error())
	if p.current != nil && (strings.Contains(line, p.current.ID.String()+".") || !p.interrupted && p.row.cutID != "" && !p.row.namesOwner()) {
		p.current.StepsLost = true
	}
	p.interrupted = true
}

// continuesLastText recognises the further lines of a text that stands in the last column.
func (p *parser) continuesLastText(line string) bool {
	last := len(p.table.columns) - 1
	if _, isDelimited := p.table.layout.(*delimited); !isDelimited || p.current == nil || !p.table.isText[last] || len(p.cells) != 1 {
		return false
	}
	if c := p.table.columns[last]; c != nil && c.name == "JobName" && len(p.steps) == 0 && len(p.current.Name) < MaxLine>>8 {
		p.current.Name += "\n" + line
	}
	return true
}

func (p *parser) finishJob() {
	if p.current == nil {
		return
	}
	whole := job.New(p.current, p.steps)
	p.batch.jobs = append(p.batch.jobs, whole)
	p.batch.report.count(whole)
	p.current, p.steps = nil, p.steps[:0]
}

var errStrayStep = errors.New("a step has no readable job row above it: keep the rows in sacct's own order")

// placeStrays gives steps back to their jobs in a small file whose rows were sorted.
func (p *parser) placeStrays() {
	if len(p.strays) == 0 {
		return
	}
	byID := map[job.ID][]*job.Job{}
	for _, j := range p.batch.jobs {
		byID[j.ID] = append(byID[j.ID], j)
	}
	for _, stray := range p.strays {
		owners := byID[stray.owner]
		if len(owners) == 1 {
			owners[0].Steps = append(owners[0].Steps, stray.step)
			p.batch.report.Steps++
			p.batch.report.Moved++
			continue
		}
		for _, j := range owners {
			j.StepsLost = true
		}
		p.batch.report.Unreadable.add(stray.line, errStrayStep.Error())
	}
}
