package sacct

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// isJSON looks for an object at the start of a line, and drops any shell prompt above it.
func isJSON(text *bufio.Reader) bool {
	start, err := peek(text)
	brace := bytes.IndexByte(start, '{')
	if err != nil || brace < 0 || !bytes.HasPrefix(bytes.TrimSpace(start[brace+1:]), []byte(`"`)) {
		return false
	}
	above := bytes.TrimRight(start[:brace], " \t")
	if len(above) > 0 && above[len(above)-1] != '\n' || bytes.Contains(bytes.ToLower(above), []byte("jobid")) {
		return false
	}
	_, err = text.Discard(brace)
	return err == nil
}

// readJSON streams the jobs of sacct --json, one object at a time, and of any further outputs joined to it.
func readJSON(text *bufio.Reader, report *Reading, yield func(*job.Job) bool) error {
	input := &boundedReader{Reader: text}
	decoder := json.NewDecoder(input)
	for outputs := 0; ; outputs++ {
		start, err := decoder.Token()
		if outputs > 0 && (err != nil || start != json.Delim('{')) {
			return endOfJSON(io.MultiReader(decoder.Buffered(), text), err)
		}
		if err := cmp.Or(err, seekJobs(decoder)); err != nil {
			return jsonError(err)
		}
		for number := 1; decoder.More(); number++ {
			input.read = 0
			j, err := decodeJob(decoder)
			if reason, isUnclear := errors.AsType[unclear](err); isUnclear {
				report.Unreadable.Add(0, fmt.Sprintf("entry %d of jobs: %v", number, reason))
			} else if err != nil || !yield(j) {
				return jsonError(err)
			}
		}
		if err := skipAfterJobs(decoder); err != nil {
			return jsonError(err)
		}
	}
}

// endOfJSON allows a shell's prompt after the last output, but not a table, whose jobs would be missed.
func endOfJSON(rest io.Reader, err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	if _, err := readHeader(newLines(rest)); err != nil {
		return nil //nolint:nilerr // no header means no jobs
	}
	return errors.New("it has JSON and then a table: save both in one form, or read them apart")
}

// decodeJob returns an unclear error for an entry that can be skipped.
func decodeJob(decoder *json.Decoder) (*job.Job, error) {
	var record jsonJob
	err := decoder.Decode(&record)
	_, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case record.JobState != nil:
		return nil, notSacct("the JSON of squeue or scontrol")
	case isWrongType:
		return nil, unclear(err.Error())
	case err != nil:
		return nil, err
	case record.State.Current == nil && record.Time == jsonTimes{}:
		return nil, notSacct("some other JSON")
	}
	j, err := record.toJob()
	if err != nil {
		return nil, unclear(err.Error())
	}
	return j, nil
}

func seekJobs(decoder *json.Decoder) error {
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		if key == "schema" {
			return errors.New("this is sfit's own output, not sacct's")
		}
		if key == "jobs" {
			if open, err := decoder.Token(); err != nil || open == json.Delim('[') {
				return err
			}
			break
		}
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return err
		}
	}
	return errors.New(`it has no list of "jobs"`)
}

// skipAfterJobs reads from the end of the list of jobs to the end of the output.
func skipAfterJobs(decoder *json.Decoder) error {
	for depth := 2; depth > 0; {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
	}
	return nil
}

func jsonError(err error) error {
	switch {
	case err == nil || errors.Is(err, ErrNotSacct):
		return err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return io.ErrUnexpectedEOF
	}
	return fmt.Errorf("the JSON cannot be read: %w; save it with sacct --json", err)
}

const maxJobText = 256 << 20

// boundedReader stops one endless value from filling the memory.
type boundedReader struct {
	io.Reader
	read int
}

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.read > maxJobText {
		return 0, fmt.Errorf("one job passes sfit's limit of %d MiB", maxJobText>>20)
	}
	n, err := b.Reader.Read(p)
	b.read += n
	return n, err
}
