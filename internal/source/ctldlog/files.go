package ctldlog

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// rotatedEnding is what logrotate adds to a name: .1, .2.gz, -20260301 or -2026-03-01.gz.
var rotatedEnding = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[.-]\d[\d-]*(\.(gz|bz2|xz|zst))?$`)
})

// Rotated returns the rotated copies of a log that were written to since a time, oldest first.
func Rotated(path string, since time.Time) ([]string, error) {
	entries, err := os.ReadDir(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var copies []os.FileInfo
	for _, entry := range entries {
		ending, isCopy := strings.CutPrefix(entry.Name(), filepath.Base(path))
		if isCopy && rotatedEnding().MatchString(ending) {
			if info, err := entry.Info(); err == nil && !info.ModTime().Before(since) {
				copies = append(copies, info)
			}
		}
	}
	// The names tell the order, since copying a directory loses its times. Dates rise with time, and counts fall.
	slices.SortFunc(copies, func(a, b os.FileInfo) int {
		x, y := rotationOf(a.Name(), path), rotationOf(b.Name(), path)
		const shortestDate = len("20260301")
		if len(x) >= shortestDate && len(y) >= shortestDate {
			return cmp.Compare(x, y)
		}
		return cmp.Or(cmp.Compare(len(y), len(x)), cmp.Compare(y, x))
	})
	paths := make([]string, len(copies))
	for i, info := range copies {
		paths[i] = filepath.Join(filepath.Dir(path), info.Name())
	}
	return paths, nil
}

func rotationOf(name, path string) string {
	mark, _, _ := strings.Cut(name[len(filepath.Base(path))+1:], ".")
	return mark
}

// Unpack reads through gzip or bzip2 where the input's first bytes call for it.
func Unpack(input io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(input)
	const magicLength = 4
	magic, err := buffered.Peek(magicLength)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(buffered)
	case bytes.HasPrefix(magic, []byte("BZh")):
		return bzip2.NewReader(buffered), nil
	case string(magic) == "\xfd7zX":
		return nil, packedBy("xz")
	case string(magic) == "\x28\xb5\x2f\xfd":
		return nil, packedBy("zstd")
	}
	return buffered, nil
}

func packedBy(program string) error {
	return fmt.Errorf("it is packed by %s: read it with `%scat FILE | sfit admin log --file -`", program, program)
}
