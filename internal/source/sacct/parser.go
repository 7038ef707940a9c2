package sacct

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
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
	report Reading
	cells  []string
	row    row

	batch   []*job.Job
	hasJobs bool
	// current is the job that step rows now belong to, and steps has those so far.
	current *job.Job
	steps   []job.Step
	strays  []strayStep
	// interrupted says that an unreadable row has come since, which may have been another job's.
	interrupted bool
	// isRepeated says that the row above was a job row with the same id, as sorting leaves them.
	isRepeated bool
	// currentNamesOwner says that its row had a user or partition, which step rows never have.
	currentNamesOwner bool
}

// newParser reads the text up to its header.
func newParser(text *lines) (*parser, error) {
	t, err := readHeader(text)
	if err != nil {
		return nil, err
	}
	return &parser{table: t, report: Reading{Headers: Headers{t.names()}}}, nil
}

// readRows reads the lines that have been looked at, and any that their last row needs. It passes on each full batch.
func (p *parser) readRows(text *lines, yield func([]*job.Job) bool) (goesOn bool, err error) {
	for {
		if len(p.batch) >= batchSize && !yield(p.takeBatch()) {
			return false, nil
		}
		if len(text.ahead) == 0 {
			return true, nil
		}
		line, _ := text.at(0)
		taken, err := p.readRow(text, line)
		if err == nil {
			err = p.addRow(text.number)
		}
		if err != nil && !errors.Is(err, errNoRow) {
			p.reject(line, text.number, err)
		}
		text.skip(taken)
		if len(p.steps)+len(p.strays) > maxSteps {
			return false, fmt.Errorf("by line %d, the steps of one job pass sfit's limit of %d", text.number, maxSteps)
		}
	}
}

var errNoRow = errors.New("the line is no row")

// readRow reads a row into p.row, and returns how many lines it took.
func (p *parser) readRow(text *lines, line string) (int, error) {
	err := p.table.layout.readLine(p, line)
	if err == nil {
		if text.isOpenEnded() {
			p.doubtLastCell()
		}
		return 1, nil
	}
	if p.table.isFiller(line) || shellPrompt().MatchString(line) || p.takeHeader(text) {
		return 1, errNoRow
	}
	// Joined to a dump that has no final line end, a header shares the line of that one's last row.
	if row, isJoined := strings.CutSuffix(line, p.table.header); isJoined && p.table.layout.readLine(p, row) == nil {
		p.doubtLastCell()
		return 1, nil
	}
	return p.table.layout.recover(p, text, err)
}

// takeHeader lets another header govern the rows below it.
func (p *parser) takeHeader(text *lines) bool {
	if p.table.isSecret() {
		return false
	}
	t, err := tableAt(text)
	if t == nil || err != nil || len(t.names()) < 2 || strings.ContainsAny(t.header[:1], "0123456789") {
		return false
	}
	p.finishJob()
	p.table, p.interrupted = t, false
	if !slices.ContainsFunc(p.report.Headers, func(names []string) bool { return slices.Equal(names, t.names()) }) {
		p.report.Headers = append(p.report.Headers, t.names())
	}
	return true
}

// doubtLastCell deals with a row that has no line end. Most are whole, as an editor or the clipboard left them, so
// the value is dropped only where it shows a cut.
func (p *parser) doubtLastCell() {
	at := len(p.cells) - 1
	cell, c := p.cells[at], p.table.columns[at]
	if _, isDelimited := p.table.layout.(*delimited); !isDelimited || c == nil || cell == "" {
		return
	}
	endsInDigit := strings.ContainsAny(cell[len(cell)-1:], "0123456789.")
	switch {
	case c.name == "State":
		if _, err := job.ParseState(string(p.row.State)); err == nil {
			return
		}
		p.row.State = job.StateStartingWith(cell)
	case c.name == "MaxRSS" && endsInDigit: // in bytes, it is a whole number of KiB
		p.row.lostEnd = p.row.step.MaxRSS.Or(0)%units.KiB != 0
	case strings.HasPrefix(c.name, "TRESUsage") && endsInDigit:
		last := cell[strings.LastIndexByte(cell, ',')+1:]
		p.row.lostEnd = strings.HasPrefix(last, "mem=") && p.row.step.TotalRSS.Or(0)%units.KiB != 0
	case !p.table.isText[at] && (!endsInDigit && !c.is(jobsOnly) || strings.Count(cell, ":") == 2):
		return // it ends in its unit, or is a whole time
	}
	p.report.OpenEnd = c.name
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
		p.report.Unclear.Add(line, r.unclear)
	}
	if r.lostEnd && r.isStep && p.current != nil {
		p.current.StepsLost = true
	}
	for _, name := range r.cut {
		p.report.noteCut(name)
	}
	switch {
	case !r.isStep:
		p.isRepeated = p.current != nil && p.current.ID == r.ID && len(p.steps) == 0
		p.finishJob()
		p.current, p.currentNamesOwner, p.interrupted = r.toJob(), r.namesOwner(), false
	case p.current != nil && p.current.ID == r.ID && !p.interrupted && !p.isRepeated:
		p.steps = append(p.steps, r.toStep())
	default:
		p.strays = append(p.strays, strayStep{r.ID, r.toStep(), line, p.current, p.interrupted})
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
	p.report.Unreadable.Add(number, err.Error())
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
	p.hasJobs = true
	p.current, p.steps = nil, p.steps[:0]
}
