package recordings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	// mostSamples is the length at which a file is thinned to half.
	mostSamples = 2000
	// Past either of these, the oldest recordings are removed.
	mostFiles = 5000
	mostBytes = 100 * units.MiB

	unfinished = ".new"
)

// Writer adds samples to one node's file.
type Writer struct {
	path string
	node recording.Node
	file *os.File
}

// Create starts a file that only its owner can read.
func Create(dir string, name Name, node recording.Node) (*Writer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	w := &Writer{path: filepath.Join(dir, name.String()), node: node}
	return w, w.rewrite()
}

// Add returns when the sample has reached the disk or the file server, so that it outlives the node.
func (w *Writer) Add(sample recording.Sample) error {
	w.node.Samples = append(w.node.Samples, sample)
	if len(w.node.Samples) > mostSamples {
		w.node.Samples = recording.Thin(w.node.Samples, mostSamples/2)
		return w.rewrite()
	}
	return write(w.file, appendSample(nil, &sample))
}

// rewrite replaces the file in one step, so that a reader or a kill finds the old one or the new.
func (w *Writer) rewrite() error {
	file, err := os.OpenFile(w.path+unfinished, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := write(file, Encode(&w.node)); err != nil {
		return errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	err = w.Close()
	w.file = file
	return errors.Join(err, os.Rename(file.Name(), w.path))
}

func write(file *os.File, text []byte) error {
	if _, err := file.Write(text); err != nil {
		return err
	}
	return file.Sync()
}

// Close adds nothing: a file is whole after each sample.
func (w *Writer) Close() error {
	if w.file == nil {
		return nil
	}
	return w.file.Close()
}

// Prune removes the oldest recordings past the limits, but none that is still being written. It looks at most
// every ten minutes, so that many jobs that start together do not each list the folder.
func Prune(dir string, now time.Time) error {
	const pause = 10 * time.Minute
	mark := filepath.Join(dir, "pruned")
	if info, err := os.Stat(mark); err == nil && now.Sub(info.ModTime()).Abs() < pause {
		return nil
	}
	if err := os.WriteFile(mark, []byte(now.Format(time.RFC3339)+"\n"), 0o600); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		_, isOurs := parseName(strings.TrimSuffix(entry.Name(), unfinished))
		if info, err := entry.Info(); err == nil && isOurs {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size units.Bytes
	for newer, file := range files {
		size += units.Bytes(file.Size())
		if (newer >= mostFiles || size > mostBytes) && now.Sub(file.ModTime()) > 2*LongestInterval {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, file.Name())))
		}
	}
	return err
}

// LongestInterval is the most time that may pass between two samples.
const LongestInterval = 5 * time.Minute
