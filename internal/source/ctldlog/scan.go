package ctldlog

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Query selects lines: those that meet every condition which is set. The zero Query selects all.
type Query struct {
	// Jobs and Nodes select the lines that name any one of them.
	Jobs  []job.Ref
	Nodes []string
	// Level is the least grave level wanted.
	Level  Level
	Window units.Window
}

// LongestLine is where a line is cut.
const LongestLine = 256 << 10

// Scanner selects lines from one input after another.
type Scanner struct {
	// Undated counts the lines left out of a window because they have no date, and Cut those over LongestLine.
	Undated, Cut int

	query   Query
	jobs    []jobMatcher
	nodes   nodeMatcher
	needles [][]byte
	line    Line
}

// NewScanner prepares a query. The present gives the zone, and the year, of times that lack them.
func NewScanner(query Query, now time.Time) *Scanner {
	s := &Scanner{query: query, nodes: newNodeMatcher(query.Nodes), line: Line{clock: &clock{now: now}}}
	for _, ref := range query.Jobs {
		matcher := newJobMatcher(ref)
		s.jobs, s.needles = append(s.jobs, matcher), append(s.needles, matcher.number)
	}
	if len(s.needles) == 0 {
		s.needles = s.nodes.needles
	}
	return s
}

// Scan passes each selected line to emit, until the input ends.
func (s *Scanner) Scan(ctx context.Context, input io.Reader, emit func(*Line)) error {
	buffer, held, inLongLine := make([]byte, LongestLine), 0, false
	for ctx.Err() == nil {
		count, err := input.Read(buffer[held:])
		data := buffer[:held+count]
		if inLongLine {
			_, rest, ended := bytes.Cut(data, []byte("\n"))
			data, inLongLine = rest, !ended
		}
		whole := bytes.LastIndexByte(data, '\n') + 1
		switch {
		case err != nil:
			whole = len(data)
		case whole == 0 && len(data) == len(buffer):
			whole, inLongLine = len(data), true
			s.Cut++
		}
		s.scanLines(data[:whole], emit)
		held = copy(buffer, data[whole:])
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// scanLines searches the whole block for the needles, as grep does, and takes apart only the lines that have one.
func (s *Scanner) scanLines(block []byte, emit func(*Line)) {
	next := make([]int, len(s.needles))
	for start := 0; start < len(block); {
		if len(s.needles) > 0 {
			hit := s.nextHit(block, start, next)
			if hit == len(block) {
				return
			}
			start += bytes.LastIndexByte(block[start:hit], '\n') + 1
		}
		text := block[start:]
		if end := bytes.IndexByte(text, '\n'); end >= 0 {
			text = text[:end]
		}
		start += len(text) + 1
		s.line.split(bytes.TrimSuffix(text, []byte("\r")))
		if s.selects(&s.line) {
			emit(&s.line)
		}
	}
}

// nextHit returns the first place of any needle from start on, or the block's end. next remembers each needle's place.
func (s *Scanner) nextHit(block []byte, start int, next []int) int {
	first := len(block)
	for i, needle := range s.needles {
		if next[i] <= start {
			next[i] = len(block)
			if at := bytes.Index(block[start:], needle); at >= 0 {
				next[i] = start + at
			}
		}
		first = min(first, next[i])
	}
	return first
}

func (s *Scanner) selects(line *Line) bool {
	if line.Level < s.query.Level || len(s.jobs) > 0 && !s.namesJob(line) ||
		len(s.query.Nodes) > 0 && !s.nodes.matches(line.Message) {
		return false
	}
	window := &s.query.Window
	if window.Since.IsZero() && window.Until.IsZero() {
		return true
	}
	written := line.Time()
	if written.IsZero() {
		s.Undated++
		return false
	}
	return window.Contains(written)
}

func (s *Scanner) namesJob(line *Line) bool {
	for i := range s.jobs {
		if s.jobs[i].matches(line.Message) {
			return true
		}
	}
	return false
}
