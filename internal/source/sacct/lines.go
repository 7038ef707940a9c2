package sacct

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxLine is the longest line that is read. Slurm itself stops a submit line at 1 MiB.
const MaxLine = 4 << 20

// lines reads text by the line. It can look ahead, since a user's text may run over several.
type lines struct {
	// more returns the next lines with their ends, or none. They come from the scanner, where there is one.
	more    func() []string
	scanner *bufio.Scanner
	ahead   []string
	// number is that of the current line, from 1.
	number int
}

func newLines(text io.Reader) *lines {
	scanner := bufio.NewScanner(text)
	scanner.Buffer(make([]byte, bufio.MaxScanTokenSize), MaxLine)
	scanner.Split(withLineEnds)
	next := make([]string, 1)
	return &lines{scanner: scanner, number: 1, more: func() []string {
		if scanner.Err() != nil || !scanner.Scan() {
			return nil
		}
		next[0] = scanner.Text()
		return next
	}}
}

func withLineEnds(data []byte, atEOF bool) (int, []byte, error) {
	length, line, err := bufio.ScanLines(data, atEOF)
	if line == nil {
		return 0, nil, err
	}
	return length, data[:length], err
}

func trimLineEnd(line string) string { return strings.TrimRight(strings.TrimSuffix(line, "\n"), "\r") }

// at returns the line that is so many below the current one, without its line end.
func (l *lines) at(below int) (line string, exists bool) {
	for len(l.ahead) <= below {
		more := l.more()
		if len(more) == 0 {
			return "", false
		}
		l.ahead = append(l.ahead, more...)
	}
	return trimLineEnd(l.ahead[below]), true
}

// joined returns lines that have been looked at as one text.
func (l *lines) joined(count int) string { return trimLineEnd(strings.Join(l.ahead[:count], "")) }

// isOpenEnded reports whether the current line lacks a line end, as only the last one can.
func (l *lines) isOpenEnded() bool { return !strings.HasSuffix(l.ahead[0], "\n") }

func (l *lines) skip(count int) {
	l.number += count
	if count == len(l.ahead) {
		l.ahead = l.ahead[:0]
	} else {
		l.ahead = l.ahead[count:]
	}
}

// err tells why there are no more lines, unless the text has ended.
func (l *lines) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than sfit's limit of %d MiB: check that this is sacct's output",
			l.number+len(l.ahead), MaxLine>>20)
	}
	return l.scanner.Err()
}
