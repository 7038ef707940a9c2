// Package recordings keeps the recorder's files in a user's state folder. Each recorder writes one file of its own,
// so nothing needs a lock that NFS could lose.
//
// A file's first line is "sfit-recording", the format, the method, the interval in milliseconds and the node's
// number of GPUs. Each further line is a sample: the whole numbers of numbersOf, with "-" for an unknown one, and
// then NAME=MILLISECONDS for each program.
package recordings

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Format is the version of the files that are written.
const Format = 1

const header = "sfit-recording %d %s %d %d\n"

var (
	errDamaged = errors.New("it is damaged")
	errNewer   = errors.New("a newer sfit wrote it")
)

// number is a time in milliseconds, a size in KiB, or a count or share in thousandths.
type number = units.Maybe[int64]

const numbersInLine = 12

func thousandths[T ~float64](value T) int64 { return int64(math.Round(float64(value) * 1000)) }

func numbersOf(s *recording.Sample) [numbersInLine]number {
	size := func(b units.Maybe[units.Bytes]) number { return units.KnownIf(int64(b.Or(0)/units.KiB), b.IsKnown()) }
	return [...]number{
		units.Known(s.At.UnixMilli()), units.Known(s.Span.Milliseconds()),
		units.Known(thousandths(s.CPU)), units.Known(thousandths(s.PeakCPUs)), units.Known(thousandths(s.Blocked)),
		size(s.Memory), units.Known(s.Guessed.Milliseconds()), size(s.Read), size(s.Written),
		units.KnownIf(thousandths(s.GPUUse.Or(0)), s.GPUUse.IsKnown()), size(s.GPUMemory),
		units.Known(int64(s.GPUsAtWork)),
	}
}

func sampleOf(n [numbersInLine]number) recording.Sample {
	size := func(n number) units.Maybe[units.Bytes] {
		return units.KnownIf(units.Bytes(n.Or(0))*units.KiB, n.IsKnown())
	}
	span := func(n number) time.Duration { return time.Duration(n.Or(0)) * time.Millisecond }
	fraction := func(n number) float64 { return float64(n.Or(0)) / 1000 }
	return recording.Sample{
		At: time.UnixMilli(n[0].Or(0)), Span: span(n[1]),
		CPU: units.Seconds(fraction(n[2])), PeakCPUs: fraction(n[3]), Blocked: units.Seconds(fraction(n[4])),
		Memory: size(n[5]), Guessed: span(n[6]), Read: size(n[7]), Written: size(n[8]),
		GPUUse: units.KnownIf(units.Ratio(fraction(n[9])), n[9].IsKnown()), GPUMemory: size(n[10]),
		GPUsAtWork: int(n[11].Or(0)),
	}
}

// Encode returns the text of a node's file.
func Encode(node *recording.Node) []byte {
	text := fmt.Appendf(nil, header, Format, node.Method, node.Interval.Milliseconds(), node.GPUs)
	for i := range node.Samples {
		text = appendSample(text, &node.Samples[i])
	}
	return text
}

func appendSample(text []byte, s *recording.Sample) []byte {
	for _, n := range numbersOf(s) {
		if value, known := n.Get(); known {
			text = append(strconv.AppendInt(text, value, 10), ' ')
		} else {
			text = append(text, "- "...)
		}
	}
	for _, program := range s.Programs {
		text = fmt.Appendf(text, "%s=%d ", url.QueryEscape(program.Name), thousandths(program.CPU))
	}
	text[len(text)-1] = '\n'
	return text
}

// decode reads a file, which may still be growing: a last line with no end is left out. With an error, it returns
// the samples before the damage.
func decode(text string) (node recording.Node, err error) {
	text = text[:strings.LastIndexByte(text, '\n')+1]
	if text == "" {
		return node, nil
	}
	first, rest, _ := strings.Cut(text, "\n")
	var format, interval int
	_, err = fmt.Sscanf(first+"\n", header, &format, &node.Method, &interval, &node.GPUs)
	switch {
	case format > Format:
		return node, errNewer
	case err != nil || node.GPUs < 0:
		return node, errDamaged
	}
	node.Interval = time.Duration(interval) * time.Millisecond
	node.Samples = make([]recording.Sample, 0, strings.Count(rest, "\n"))
	var last time.Time
	for line := range strings.Lines(rest) {
		sample, ok := parseSample(line[:len(line)-1])
		if !ok || !sample.At.After(last) {
			return node, errDamaged
		}
		node.Samples, last = append(node.Samples, sample), sample.At
	}
	return node, nil
}

func parseSample(line string) (s recording.Sample, ok bool) {
	const bits, longestSpan = 48, 365 * 24 * time.Hour // so that no sum overflows
	var numbers [numbersInLine]number
	var word string
	for i := range numbers {
		word, line, _ = strings.Cut(line, " ")
		if word == "-" {
			continue
		}
		value, err := strconv.ParseUint(word, 10, bits)
		if err != nil {
			return s, false
		}
		numbers[i] = units.Known(int64(value))
	}
	s = sampleOf(numbers)
	for word := range strings.FieldsSeq(line) {
		escaped, used, _ := strings.Cut(word, "=")
		name, nameErr := url.QueryUnescape(escaped)
		value, err := strconv.ParseUint(used, 10, bits)
		if nameErr != nil || err != nil {
			return s, false
		}
		s.Programs = append(s.Programs, recording.Program{Name: name, CPU: units.Seconds(value) / 1000})
	}
	return s, s.Span > 0 && s.Span < longestSpan
}
