package logfile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// longestLine is where a line is cut, in bytes.
const longestLine = 1000

// LastLines returns up to so many lines from the end of a part, as a terminal would have left them: without colours,
// and with only the last state of a progress bar.
func (p Part) LastLines(most int) []string {
	var lines []string
	for data := bytes.TrimRight(p.Data, "\n\x00"); len(data) > 0 && len(lines) < most; {
		start := bytes.LastIndexByte(data, '\n')
		if start < 0 && p.Offset > 0 && len(lines) > 0 {
			break // it is only the end of a line
		}
		lines, data = append(lines, tidy(data[start+1:])), data[:max(start, 0)]
	}
	slices.Reverse(lines)
	return lines
}

// WholeLines returns the lines of a part that have ended, and how many bytes they took.
func (p Part) WholeLines() (lines []string, length int) {
	length = bytes.LastIndexByte(p.Data, '\n') + 1
	for line := range bytes.Lines(p.Data[:length]) {
		lines = append(lines, tidy(line))
	}
	return lines, length
}

func tidy(line []byte) string {
	line = bytes.TrimRight(line, " \r\n")
	// Two tasks that write to one file leave holes in it.
	line = bytes.TrimLeft(line[bytes.LastIndexByte(line, '\r')+1:], "\x00")
	text := string(line[:min(len(line), longestLine)])
	if strings.Contains(text, "\x1b") {
		text = ansi.Strip(text)
	}
	if len(line) > longestLine {
		text += "..."
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
