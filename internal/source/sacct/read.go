// Package sacct turns sacct's output into job records, however it was saved: delimited, fixed-width or JSON;
// gzipped, pasted from a terminal or written again by a spreadsheet. It only parses: package slurm runs sacct.
//
// Text is cut into chunks of whole jobs, which are parsed side by side and yielded in order.
package sacct

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Read yields each job record with its steps; the attempts of a requeued job come as separate records.
// Rows that cannot be read are left out and counted in the report, which is complete when the sequence ends.
// An error ends the sequence.
func Read(input io.Reader, report *Report) iter.Seq2[*job.Job, error] {
	return read(input, report, false)
}

// ReadForSums is a faster Read that may leave out what usage.Totals and job.Filter do not use.
func ReadForSums(input io.Reader, report *Report) iter.Seq2[*job.Job, error] {
	return read(input, report, true)
}

func read(input io.Reader, report *Report, forSums bool) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		text, err := plainText(input)
		emit := func(j *job.Job) bool { return yield(j, nil) }
		if err == nil && isJSON(text) {
			err = readJSON(text, report, emit)
		} else if err == nil {
			err = readTable(text, report, forSums, emit)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the input is cut short: save or copy it again")
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

const peekSize = 4096

// plainText undoes gzip, byte order marks and old Mac line ends.
func plainText(input io.Reader) (*bufio.Reader, error) {
	text := bufio.NewReaderSize(input, peekSize)
	start, err := peek(text)
	if bytes.HasPrefix(start, []byte{0x1f, 0x8b}) {
		var unzipped io.Reader
		if unzipped, err = gzip.NewReader(text); err == nil {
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
	case bytes.ContainsRune(start, '\r') && !bytes.ContainsRune(start, '\n'):
		return bufio.NewReaderSize(returnsAsNewlines{text}, peekSize), nil
	}
	return text, nil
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
func readTable(text *bufio.Reader, report *Report, forSums bool, yield func(*job.Job) bool) error {
	table, err := readHeader(text)
	if err != nil {
		return err
	}
	report.columns = table.names()
	if forSums {
		table.skipDetails()
	}

	// More workers gain little, and a login node's cores are shared.
	const mostWorkers = 4
	results := make(chan chan batch, min(2*runtime.GOMAXPROCS(0), mostWorkers))
	stop := make(chan struct{})
	defer close(stop)
	go parseChunks(text, table, results, stop)

	for result := range results {
		parsed := <-result
		report.add(&parsed.report)
		for _, j := range parsed.jobs {
			if !yield(j) {
				return nil
			}
		}
		if parsed.err != nil {
			return parsed.err
		}
	}
	if report.Jobs == 0 && report.Unreadable.Count > 0 {
		return fmt.Errorf("no job could be read: %s", report.Unreadable.First[0])
	}
	return nil
}

// parseChunks starts a parser for each chunk, and queues their results in the input's order.
func parseChunks(text io.Reader, table *table, results chan<- chan batch, stop <-chan struct{}) {
	defer close(results)
	parsers := make(chan *parser, cap(results)+2)
	for piece, err := range chunks(text, table) {
		result := make(chan batch, 1)
		select {
		case results <- result:
		case <-stop:
			return
		}
		if err != nil {
			result <- batch{err: err}
			return
		}
		go func() {
			var p *parser
			select {
			case p = <-parsers:
			default:
				p = newParser(table)
			}
			parsed := p.parse(piece)
			piece.release()
			parsers <- p
			result <- parsed
		}()
	}
}
