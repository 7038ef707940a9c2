package history

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// spool keeps what came through a pipe, since every input is read twice. What memory should not hold goes to
// a file that has no name, and so vanishes with the process.
type spool struct {
	head     []byte
	rest     *os.File
	restSize int64
}

func (s *spool) Write(text []byte) (int, error) {
	const mostInMemory = 16 << 20
	if s.rest == nil && len(s.head)+len(text) <= mostInMemory {
		s.head = append(s.head, text...)
		return len(text), nil
	}
	written, err := s.writeRest(text)
	s.restSize += int64(written)
	if err != nil {
		return written, fmt.Errorf("a long pipe needs room in the temporary folder (%s): set TMPDIR, or give a file",
			err.Error())
	}
	return written, nil
}

func (s *spool) writeRest(text []byte) (int, error) {
	if s.rest == nil {
		file, err := os.CreateTemp("", "sfit-")
		if err != nil {
			return 0, err
		}
		s.rest = file
		if err := os.Remove(file.Name()); err != nil {
			return 0, err
		}
	}
	return s.rest.Write(text)
}

func (s *spool) reader() io.Reader {
	return io.MultiReader(bytes.NewReader(s.head), io.NewSectionReader(s.rest, 0, s.restSize))
}

// interruptible lets Ctrl-C end a read of the keyboard, or of a pipe that has stalled.
func interruptible(ctx context.Context, input io.ReadCloser) io.ReadCloser {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(writer, input)
		writer.CloseWithError(errors.Join(err, input.Close()))
	}()
	return reader
}
