package sacct

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// SampleFormat is what to ask sstat for. Its columns are sacct's.
const SampleFormat = "JobID,NTasks,MaxRSS,AveRSS,TRESUsageInTot,TRESUsageInMax"

// ReadSamples reads sstat -P: the running steps of each job, by raw id, with their measurements only.
func ReadSamples(input io.Reader) (map[job.Number][]job.Step, error) {
	text := bufio.NewReader(input)
	t, err := readHeader(text)
	if errors.Is(err, ErrEmpty) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	p, samples := newParser(t), map[job.Number][]job.Step{}
	lines := bufio.NewScanner(text)
	for lines.Scan() {
		if t.isFiller(lines.Text()) {
			continue
		}
		if err := t.layout.readLine(p, lines.Text()); err != nil {
			return nil, fmt.Errorf("sstat printed a row that sfit cannot read: %w", err)
		}
		samples[p.row.ID.Number] = append(samples[p.row.ID.Number], *p.row.toStep(p))
	}
	return samples, lines.Err()
}
