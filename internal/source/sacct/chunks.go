package sacct

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync"
	"unsafe"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

const (
	// MaxLine is the longest line that is read. Slurm itself stops a submit line at 1 MiB.
	MaxLine = 4 << 20
	// maxJobText bounds the rows of one job: several hundred thousand steps.
	maxJobText = 256 << 20
	// A chunk and its jobs fit a core's cache. The first is larger, so that a small file is one, even if its rows were sorted.
	chunkSize, firstChunkSize = 96 << 10, 256 << 10
)

func errLongLine(line int) error {
	return fmt.Errorf("line %d is longer than sfit's limit of %d MiB: check that this is sacct's output", line, MaxLine>>20)
}

// chunk is text that holds whole jobs, each with all its steps.
type chunk struct {
	buffer *[]byte
	line   int
}

var chunkBuffers = sync.Pool{New: func() any { return new(make([]byte, 0, chunkSize)) }}

// newChunk starts a chunk with the text that the last one had left over.
func newChunk(rest []byte, line int) chunk {
	buffer, _ := chunkBuffers.Get().(*[]byte)
	*buffer = append((*buffer)[:0], rest...)
	return chunk{buffer, line}
}

// text shares the buffer's memory, so it is valid only until release. Copying would add a tenth to the time.
func (c chunk) text() string { return unsafe.String(unsafe.SliceData(*c.buffer), len(*c.buffer)) }

func (c chunk) release() {
	if cap(*c.buffer) == chunkSize {
		chunkBuffers.Put(c.buffer)
	}
}

func chunks(input io.Reader, t *table) iter.Seq2[chunk, error] {
	return func(yield func(chunk, error) bool) {
		probe := newParser(t)
		for current := (chunk{new(make([]byte, 0, firstChunkSize)), t.firstLine}); ; {
			end, err := current.fillToJobEnd(input, probe)
			if errors.Is(err, io.EOF) {
				yield(current, nil)
				return
			}
			if err != nil {
				yield(chunk{}, err)
				return
			}
			text := *current.buffer
			next := newChunk(text[end:], current.line+bytes.Count(text[:end], []byte{'\n'}))
			if *current.buffer = text[:end]; !yield(current, nil) {
				return
			}
			current = next
		}
	}
}

// fillToJobEnd reads until the chunk holds at least one whole job, and returns where the last of them ends.
func (c chunk) fillToJobEnd(input io.Reader, probe *parser) (end int, err error) {
	for {
		if *c.buffer, err = fill(*c.buffer, input); err != nil {
			return 0, err
		}
		text := *c.buffer
		lastLine := bytes.LastIndexByte(text, '\n') + 1
		switch end = probe.lastJobStart(text[:lastLine]); {
		case len(text)-lastLine > MaxLine:
			return 0, errLongLine(c.line + bytes.Count(text, []byte{'\n'}))
		case end > 0:
			return end, nil
		case len(text) >= maxJobText:
			return 0, fmt.Errorf("the rows of one job, from line %d, pass sfit's limit of %d MiB", c.line, maxJobText>>20)
		}
		*c.buffer = slices.Grow(text, len(text))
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
