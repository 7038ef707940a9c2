package sacct

import (
	"errors"
	"fmt"
	"io"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// SampleFormat is what to ask sstat for. Its columns are sacct's.
const SampleFormat = "JobID,NTasks,MaxRSS,AveRSS,TRESUsageInTot,TRESUsageInMax"

// ReadSamples reads sstat -P: the running steps of each job, by raw id, with their measurements only.
func ReadSamples(input io.Reader) (map[job.Number][]job.Step, error) {
	text := newLines(input)
	p, err := newParser(text)
	if errors.Is(err, ErrEmpty) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	t, samples := p.table, map[job.Number][]job.Step{}
	for line, exists := text.at(0); exists; line, exists = text.at(0) {
		text.skip(1)
		if t.isFiller(line) {
			continue
		}
		if err := t.layout.readLine(p, line); err != nil {
			return nil, fmt.Errorf("sstat printed a row that sfit cannot read: %w", err)
		}
		step := p.row.toStep()
		(&screening{Job: &job.Job{}}).checkStep(&step)
		samples[p.row.ID.Number] = append(samples[p.row.ID.Number], step)
	}
	return samples, text.err()
}
