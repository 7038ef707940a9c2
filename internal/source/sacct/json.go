package sacct

import (
	"bufio"
	"bytes"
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

// readJSON streams the jobs of sacct --json, one object at a time.
func readJSON(text *bufio.Reader, report *Report, yield func(*job.Job) bool) error {
	input := &boundedReader{Reader: text}
	decoder := json.NewDecoder(input)
	if err := seekJobs(decoder); err != nil {
		return jsonError(err)
	}
	for number := 1; decoder.More(); number++ {
		input.read = 0
		var record jsonJob
		err := decoder.Decode(&record)
		if _, isWrongType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !isWrongType {
			return jsonError(err)
		}
		var j *job.Job
		if err == nil {
			j, err = record.toJob()
		}
		if err != nil {
			report.Unreadable.add(0, fmt.Sprintf("entry %d of jobs: %v", number, err))
			continue
		}
		report.count(j)
		if !yield(j) {
			return nil
		}
	}
	_, err := decoder.Token()
	return jsonError(err)
}

func seekJobs(decoder *json.Decoder) error {
	if _, err := decoder.Token(); err != nil {
		return err
	}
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

func jsonError(err error) error {
	switch {
	case err == nil:
		return nil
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
