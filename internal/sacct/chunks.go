package sacct

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/sfit-hpc/sfit/internal/job"
)

const (
	// MaxLine is the longest line that is read. Slurm itself stops a submit line at 1 MiB.
	MaxLine = 4 << 20
	// maxJobText bounds the rows of one job: several hundred thousand steps.
	maxJobText = 256 << 20
	chunkSize  = 512 << 10
)

func errLongLine(line int) error {
	return fmt.Errorf("line %d is longer than sfit's limit of %d MiB: check that this is sacct's output", line, MaxLine>>20)
}

// chunk is text that holds whole jobs, each with all its steps.
type chunk struct {
	text string
	line int
}

func chunks(input io.Reader, t *table) iter.Seq2[chunk, error] {
	return func(yield func(chunk, error) bool) {
		probe := newParser(t)
		buffer := make([]byte, 0, chunkSize)
		line := t.firstLine
		for {
			var err error
			if buffer, err = fill(buffer, input); errors.Is(err, io.EOF) {
				yield(chunk{string(buffer), line}, nil)
				return
			}
			lastLine := bytes.LastIndexByte(buffer, '\n') + 1
			if err == nil && len(buffer)-lastLine > MaxLine {
				err = errLongLine(line + bytes.Count(buffer, []byte{'\n'}))
			}
			end := probe.lastJobStart(buffer[:lastLine])
			if err == nil && end == 0 && len(buffer) >= maxJobText {
				err = fmt.Errorf("the rows of one job, from line %d, pass sfit's limit of %d MiB", line, maxJobText>>20)
			}
			if err != nil {
				yield(chunk{}, err)
				return
			}
			if end == 0 {
				buffer = slices.Grow(buffer, len(buffer))
				continue
			}
			if !yield(chunk{string(buffer[:end]), line}, nil) {
				return
			}
			line += bytes.Count(buffer[:end], []byte{'\n'})
			buffer = buffer[:copy(buffer, buffer[end:])]
		}
	}
}

// fill reads until the buffer is full. Unlike io.ReadFull, it tells the input's end from a cut gzip stream.
func fill(buffer []byte, input io.Reader) ([]byte, error) {
	for len(buffer) < cap(buffer) {
		n, err := input.Read(buffer[len(buffer):cap(buffer)])
		if buffer = buffer[:len(buffer)+n]; err != nil {
			return buffer, err
		}
	}
	return buffer, nil
}

// lastJobStart finds where the text can be cut: at a whole job row that follows a whole row of another job,
// so never inside a name that spans lines. It returns 0 if there is no such place near the end.
func (p *parser) lastJobStart(text []byte) int {
	const mostUnreadable = 1000
	var below job.ID
	belowStart, unreadable := 0, 0
	for end := len(text); end > 0 && unreadable < mostUnreadable; {
		start := bytes.LastIndexByte(text[:end-1], '\n') + 1
		line := trimLineEnd(string(text[start:end]))
		end = start
		switch {
		case p.table.isFiller(line):
		case p.table.layout.readLine(p, line) != nil:
			belowStart = 0
			unreadable++
		case belowStart > 0 && p.row.ID != below && p.row.cutID == "":
			return belowStart
		case p.row.isStep || p.row.cutID != "":
			belowStart = 0
		default:
			below, belowStart = p.row.ID, start
		}
	}
	return 0
}
