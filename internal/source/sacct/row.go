package sacct

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// cutMark follows a cell that sacct cut short. No argument of sbatch can hold it.
const cutMark = "\x00"

// row is one line of sacct's table. Job and step rows share most columns, which are read into the Job;
// step has the measurements.
type row struct {
	job.Job
	step job.Step

	isStep bool
	stepID string
	// cutID is what is left of an id that sacct cut short.
	cutID string

	// These wait until the whole row is known.
	reqMem             memoryRequest
	userCPU, systemCPU units.Maybe[units.Seconds]
	averageCPU         units.Maybe[units.Seconds]
	neverAssigned      bool

	// unclear tells of a value that was left unknown, and cut of the columns that were cut short.
	unclear string
	cut     []string
	// lostEnd says that the row's measurement was cut with the file.
	lostEnd bool
}

// unclear is a value that sfit will not guess at, in a row that is still of use without it.
type unclear string

func (u unclear) Error() string { return string(u) }

// fill reads the cells into p.row.
func (p *parser) fill(cells []string) error {
	r := &p.row
	*r = row{}
	if err := r.readID(cells[p.table.id]); err != nil {
		return fmt.Errorf("JobID %s: %w", quote(cells[p.table.id]), blameSpreadsheet(cells[p.table.id], err))
	}
	for at, c := range p.table.columns {
		if cells[at] == "" || c == nil || c.read == nil || r.isStep && c.is(jobsOnly) {
			continue
		}
		cell := p.clean(at, cells[at])
		if cell == "" {
			continue
		}
		err := c.read(r, cell)
		if err != nil {
			err = r.excuse(c, cell, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// excuse notes a value that the row can do without, and else returns why the row is unreadable.
func (r *row) excuse(c *column, cell string, err error) error {
	reason := fmt.Errorf("%s %s: %w", c.name, quote(cell), blameSpreadsheet(cell, err))
	if _, isUnclear := errors.AsType[unclear](err); !isUnclear {
		return reason
	}
	r.unclear = reason.Error()
	return nil
}

// blameSpreadsheet names the real cause where a number has become 1.2E+07.
func blameSpreadsheet(cell string, err error) error {
	if strings.Contains(cell, "E+") {
		return errors.New("a spreadsheet rounded the number: import that column as text")
	}
	return err
}

// clean trims a cell, and keeps of a cut one only what is still certain.
func (p *parser) clean(at int, cell string) string {
	c := p.table.columns[at]
	cell, isCut := strings.CutSuffix(cell, cutMark)
	switch {
	case cell == `""` && !p.table.isSecret(): // an empty cell, as some CSV writers quote it
		return ""
	case isCut && c.name != "State":
		p.row.cut = append(p.row.cut, c.name)
		if !c.is(readsCut) {
			return ""
		}
	case !p.table.isText[at]:
		return strings.TrimSpace(cell)
	}
	return cell
}

func (r *row) readID(cell string) error {
	if cell, isCut := strings.CutSuffix(cell, "+"+cutMark); isCut && cell != "" {
		r.cutID, r.cut = cell, append(r.cut, "JobID")
		return nil
	}
	owner, step, isStep := strings.Cut(strings.TrimSpace(cell), ".")
	if isStep && !job.IsStepID(step) {
		return errors.New("not a step id")
	}
	var err error
	r.ID, err = job.ParseID(owner)
	r.isStep, r.stepID = isStep, step
	return err
}

// namesOwner reports whether the row has a value that only job rows have.
func (r *row) namesOwner() bool { return r.User != "" || r.Partition != "" || r.TimeLimit.IsKnown() }

// settle derives what one column alone could not give.
func (r *row) settle() {
	if r.userCPU.IsKnown() && r.systemCPU.IsKnown() {
		r.TotalCPU = r.TotalCPU.Else(units.Sum(r.userCPU, r.systemCPU))
	}
	if tasks, known := r.step.Tasks.Get(); known && r.averageCPU.IsKnown() {
		r.step.SampledCPU = r.step.SampledCPU.Else(units.Known(r.averageCPU.Or(0) * units.Seconds(tasks)))
	}
	if !r.Elapsed.IsKnown() && !r.Start.IsZero() && !r.End.Before(r.Start) {
		r.Elapsed = units.Known(max(r.End.Sub(r.Start)-r.Suspended.Or(0), 0))
	}
}

func (r *row) toJob() *job.Job {
	r.settle()
	j := new(r.Job)
	j.Requested.Memory, j.MemoryPerCPU = j.Requested.Memory.Else(r.reqMem.total(j)), r.reqMem.perCPU
	if j.Raw == 0 && j.ID.Kind == job.Plain {
		j.Raw = j.ID.Number
	}
	forgetFalseStart(j, r.neverAssigned)
	if r.step.IsSampled() { // 20.11 and 21.08 fold a lone step into its job's row
		r.stepID = "0"
		j.Steps = []job.Step{r.toStep()}
	}
	return j
}

// forgetFalseStart corrects a job that was cancelled while pending, whose Start equals its End before 22.05.
func forgetFalseStart(j *job.Job, neverAssigned bool) {
	instant := j.Start.Equal(j.End) && j.Elapsed.Or(0) == 0
	heldNothing := neverAssigned || j.State == job.Cancelled && !j.Allocated.Memory.IsKnown()
	if j.State.IsWaiting() || j.ID.Kind == job.Remainder || instant && heldNothing {
		j.Start = noTime
	}
}

func (r *row) toStep() job.Step {
	r.settle()
	s := &r.step
	s.ID, s.Name, s.NodeList, s.State, s.Exit = r.stepID, r.Name, r.NodeList, r.State, r.Exit
	s.Start, s.End, s.Elapsed, s.TotalCPU, s.Allocated = r.Start, r.End, r.Elapsed, r.TotalCPU, r.Allocated
	s.Allocated.CPUs, s.Allocated.Nodes = r.CPUs(), r.Nodes()
	return *s
}
