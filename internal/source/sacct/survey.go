package sacct

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Survey is what a quick first pass over a saved file finds. It lets the second pass stream, and hold back only
// the records of which another copy may follow.
type Survey struct {
	Headers
	// Entangled has the numbers of the jobs and arrays that have an id twice or a range of tasks, each with at least
	// as many rows as it has.
	Entangled map[job.Number]int
}

// TakeSurvey reads the ids and headers of an input.
func TakeSurvey(input io.Reader) (*Survey, error) {
	survey := &Survey{Entangled: map[job.Number]int{}}
	var ids []uint64
	count := func(id job.ID) {
		if id.Kind == job.Remainder {
			survey.Entangled[id.Number] = 0
		}
		ids = append(ids, uint64(id.Number)<<32|uint64(id.Index))
	}
	text, err := plainText(input)
	if err == nil && isJSON(text) {
		err = readJSON(text, &Reading{}, func(j *job.Job) bool { count(j.ID); return true })
	} else if err == nil {
		survey.Headers, err = surveyTable(newLines(text), count)
	}
	slices.Sort(ids)
	for i := 1; i < len(ids); i++ {
		if ids[i] == ids[i-1] {
			survey.Entangled[job.Number(ids[i]>>32)] = 0
		}
	}
	for _, id := range ids {
		if rows, isEntangled := survey.Entangled[job.Number(id>>32)]; isEntangled {
			survey.Entangled[job.Number(id>>32)] = rows + 1
		}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	}
	return survey, err
}

func surveyTable(text *lines, count func(job.ID)) (Headers, error) {
	p, err := newParser(text)
	if err != nil {
		return nil, err
	}
	for line, exists := text.at(0); exists; line, exists = text.at(0) {
		if id, isStep, found := p.table.leadingID(line); found {
			if !isStep {
				count(id)
			}
			text.skip(1)
			continue
		}
		taken, err := p.readRow(text, line)
		if err == nil && !p.row.isStep {
			count(p.row.ID)
		}
		text.skip(taken)
	}
	return p.report.Headers, text.err()
}

// leadingID reads only the id of a row that starts with it, as nearly all do.
func (t *table) leadingID(line string) (id job.ID, isStep, found bool) {
	d, isDelimited := t.layout.(*delimited)
	if !isDelimited || t.id != 0 || d.separator == "," {
		return id, false, false
	}
	cell, _, _ := strings.Cut(line, d.separator)
	owner, _, isStep := strings.Cut(cell, ".")
	id, err := job.ParseID(owner)
	return id, isStep, err == nil
}
