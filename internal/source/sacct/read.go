// Package sacct turns sacct's output into job records, however it was saved: delimited, fixed-width or JSON;
// gzipped, pasted from a terminal or written again by a spreadsheet. It only parses: package slurm runs sacct.
package sacct

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Read yields each job record with its steps; the attempts of a requeued job come as separate records.
// Rows that cannot be read are left out and counted in the report, which is complete when the sequence ends.
// An error ends the sequence.
func Read(input io.Reader, report *Report) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		text, err := plainText(input)
		resized := resizes{}
		emit := func(j *job.Job) bool {
			report.screen(j)
			report.readJobstats(j)
			report.count(j)
			resized.correct(j)
			return yield(j, nil)
		}
		if err == nil && isJSON(text) {
			err = readJSON(text, &report.Reading, emit)
		} else if err == nil {
			err = readTable(newLines(text), &report.Reading, emit)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errCutShort
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

var errCutShort = errors.New("the input is cut short: save or copy it again")

const peekSize = 4096

// plainText undoes gzip, byte order marks and old Mac line ends.
func plainText(input io.Reader) (*bufio.Reader, error) {
	text := bufio.NewReaderSize(input, peekSize)
	start, err := peek(text)
	if bytes.HasPrefix(start, []byte{0x1f, 0x8b}) {
		var unzipped io.Reader
		unzipped, err = gzip.NewReader(text)
		if err == nil {
			text = bufio.NewReaderSize(unzipped, peekSize)
			start, err = peek(text)
		}
	}
	if err == nil && len(start) > 0 && start[0] >= 0xef {
		text = bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), peekSize)
		start, err = peek(text)
	}
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return nil, errors.New("this is a workbook or zip file: save the sheet as CSV, or unpack it")
	case packerOf(start) != "":
		return nil, fmt.Errorf("it is packed by %s: unpack it, or pack it with gzip", packerOf(start))
	case bytes.ContainsRune(start, '\r') && !bytes.ContainsRune(start, '\n'):
		return bufio.NewReaderSize(returnsAsNewlines{text}, peekSize), nil
	}
	return text, nil
}

func packerOf(start []byte) string {
	for magic, packer := range map[string]string{"\xfd7zXZ": "xz", "\x28\xb5\x2f\xfd": "zstd", "BZh": "bzip2"} {
		if bytes.HasPrefix(start, []byte(magic)) {
			return packer
		}
	}
	return ""
}

func peek(text *bufio.Reader) ([]byte, error) {
	start, err := text.Peek(peekSize)
	if errors.Is(err, io.EOF) {
		return start, nil
	}
	return start, err
}

type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// readTable parses delimited or fixed-width text.
func readTable(text *lines, report *Reading, yield func(*job.Job) bool) error {
	p, err := newParser(text)
	if err != nil {
		return err
	}
	stopped := false
	err = p.parse(text, func(batch []*job.Job) bool {
		stopped = slices.ContainsFunc(batch, func(j *job.Job) bool { return !yield(j) })
		return !stopped
	})
	*report = p.report
	switch {
	case stopped:
		return nil
	case err != nil || p.hasJobs || report.Unreadable.Count == 0:
		return err
	case report.Unreadable.First[0].Reason == noOwner:
		return errors.New("it has only rows of steps, as sstat prints or grep leaves: sfit needs each job's own row too")
	}
	return fmt.Errorf("no job could be read: %s", report.Unreadable.First[0])
}
