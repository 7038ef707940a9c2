package history

import (
	"bytes"
	"context"
	"errors"
	"io"
)

const maxReplay = 64 << 20

var errReadTwice = errors.New(
	"this command reads its input twice, and a pipe of over 64 MiB cannot be: save it to a file first")

// replay remembers what passes through it, up to a limit.
type replay struct {
	io.ReadCloser
	text       []byte
	overflowed bool
}

func (r *replay) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.overflowed = r.overflowed || len(r.text)+n > maxReplay
	if r.overflowed {
		r.text = nil
	} else {
		r.text = append(r.text, p[:n]...)
	}
	return n, err
}

func (r *replay) again() (io.Reader, error) {
	if r.overflowed {
		return nil, errReadTwice
	}
	return bytes.NewReader(r.text), nil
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
