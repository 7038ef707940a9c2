package sacct

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

const (
	// batchSize is how many jobs are held before they are passed on. A file of fewer may have its rows in any order.
	batchSize = 512
	// maxSteps bounds the memory that one job can take.
	maxSteps = 1_000_000
)

// parser folds rows into jobs.
type parser struct {
	table  *table
	report *Report
	cells  []string
	row    row

	batch []*job.Job
	// current is the job that step rows now belong to, and steps has those so far.
	current *job.Job
	steps   []job.Step
	strays  []strayStep
	// interrupted says that an unreadable row has come since, which may have been another job's.
	interrupted bool
	// currentNamesOwner says that its row had a user or partition, which step rows never have.
	currentNamesOwner bool
}

type strayStep struct {
	owner job.ID
	step  job.Step
	line  int
}

// parse reads the rows below a header, and passes their jobs on in batches.
func (p *parser) parse(text *lines, yield func([]*job.Job) bool) error {
	for line, exists := text.at(0); exists; line, exists = text.at(0) {
		text.skip(p.readRow(text, line))
		if len(p.steps)+len(p.strays) > maxSteps {
			return fmt.Errorf("by line %d, the steps of one job pass sfit's limit of %d", text.number, maxSteps)
		}
		if len(p.batch) >= batchSize && !yield(p.takeBatch()) {
			return nil
		}
	}
	if text.err() == nil {
		p.finishJob()
	}
	yield(p.takeBatch())
	return text.err()
}

// readRow returns how many lines the row took.
func (p *parser) readRow(text *lines, line string) int {
	taken, err := 1, p.table.layout.readLine(p, line)
	if err != nil && (p.table.isFiller(line) || shellPrompt().MatchString(line)) {
		return 1
	}
	if err != nil {
		taken, err = p.table.layout.recover(p, text, err)
	}
	if err == nil {
		err = p.addRow(text.number)
	}
	if err != nil {
		p.reject(line, text.number, err)
	}
	return taken
}

func (p *parser) takeBatch() []*job.Job {
	p.placeStrays()
	batch := p.batch
	p.batch, p.strays = nil, nil
	return batch
}

func (p *parser) addRow(line int) error {
	r := &p.row
	if err := p.resolveID(); err != nil {
		return err
	}
	if r.unclear != "" {
		p.report.Unclear.add(line, r.unclear)
	}
	for _, name := range r.cut {
		p.report.noteCut(name)
	}
	switch {
	case !r.isStep:
		p.finishJob()
		p.current, p.currentNamesOwner, p.interrupted = r.toJob(), r.namesOwner(), false
	case p.current != nil && p.current.ID == r.ID:
		p.steps = append(p.steps, r.toStep())
	default:
		p.strays = append(p.strays, strayStep{r.ID, r.toStep(), line})
	}
	return nil
}

// resolveID restores the ids that were damaged after Slurm made them, where the row above leaves no doubt.
func (p *parser) resolveID() error {
	r := &p.row
	if r.isStep {
		return nil
	}
	hasStepName := r.Name == job.BatchStep || r.Name == job.ExternStep
	looksLikeStep := p.current != nil && !p.interrupted && !r.namesOwner() && (p.currentNamesOwner || hasStepName)
	switch {
	case r.cutID != "" && looksLikeStep && mayBeStepOf(p.current.ID, r.cutID):
		r.ID, r.isStep, r.stepID = p.current.ID, true, fmt.Sprint(len(p.steps))
		if hasStepName {
			r.stepID = r.Name
		}
	case r.cutID != "":
		return fmt.Errorf("JobID %s is cut short: save with sacct -P, or widen it with JobID%%40", quote(r.cutID+"+"))
	case p.current != nil && p.current.ID == r.ID && (looksLikeStep || r.step.IsSampled() && len(p.current.Steps) == 0):
		r.isStep, r.stepID = true, "0" // a spreadsheet took 123.0 for the number 123
	}
	return nil
}

func mayBeStepOf(id job.ID, cutID string) bool {
	prefix := id.String() + "."
	return strings.HasPrefix(prefix, cutID) || strings.HasPrefix(cutID, prefix)
}

// reject counts an unreadable row. If it may have been a step, the use of the job above is no longer known.
func (p *parser) reject(line string, number int, err error) {
	if p.continuesLastText(line) {
		return
	}
	p.report.Unreadable.add(number, err.Error())
	mayBeCutStep := !p.interrupted && p.row.cutID != "" && !p.row.namesOwner()
	if p.current != nil && (mayBeCutStep || strings.Contains(line, p.current.ID.String()+".")) {
		p.current.StepsLost = true
	}
	p.interrupted = true
}

// continuesLastText recognises the further lines of a text that stands in the last column.
func (p *parser) continuesLastText(line string) bool {
	last := len(p.table.columns) - 1
	_, isDelimited := p.table.layout.(*delimited)
	if !isDelimited || p.current == nil || !p.table.isText[last] || len(p.cells) != 1 {
		return false
	}
	const longestName = 16 << 10
	c := p.table.columns[last]
	if c != nil && c.name == "JobName" && len(p.steps) == 0 && len(p.current.Name) < longestName {
		p.current.Name += "\n" + line
	}
	return true
}

func (p *parser) finishJob() {
	if p.current == nil {
		return
	}
	if len(p.steps) > 0 {
		p.current.Steps = slices.Clone(p.steps)
	}
	p.batch = append(p.batch, p.current)
	p.report.count(p.current)
	p.current, p.steps = nil, p.steps[:0]
}

var errStrayStep = errors.New("a step has no readable job row above it: keep the rows in sacct's own order")

// placeStrays gives steps back to their jobs in a small file whose rows were sorted.
func (p *parser) placeStrays() {
	if len(p.strays) == 0 {
		return
	}
	byID := map[job.ID][]*job.Job{}
	for _, j := range p.batch {
		byID[j.ID] = append(byID[j.ID], j)
	}
	for _, stray := range p.strays {
		owners := byID[stray.owner]
		if len(owners) == 1 {
			owners[0].Steps = append(owners[0].Steps, stray.step)
			p.report.Steps++
			p.report.Moved++
			continue
		}
		for _, j := range owners {
			j.StepsLost = true
		}
		p.report.Unreadable.add(stray.line, errStrayStep.Error())
	}
}
