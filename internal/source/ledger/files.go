package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Format is the version of every file here.
const Format = 1

type envelope[T any] struct {
	Format int `json:"format"`
	Record T   `json:"record"`
}

// read returns nil for a file that is not there.
func read[T any](path string) (*T, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read what sfit has submitted: %w", err)
	}
	var file envelope[T]
	err = json.Unmarshal(data, &file)
	switch {
	case file.Format > Format:
		return nil, fmt.Errorf("%s was written by a newer sfit: use that one", path)
	case err != nil || file.Format < 1:
		return nil, fmt.Errorf("%s is damaged, so sfit cannot tell what it has submitted: "+
			"see what runs with `sfit queue`, and then remove its folder", path)
	}
	return &file.Record, nil
}

// write puts a whole record in place, by os.Rename or by linkOnce.
func write[T any](path string, record T, place func(from, to string) error) error {
	data, err := json.MarshalIndent(envelope[T]{Format, record}, "", "  ")
	if err != nil {
		return err
	}
	return writeBytes(path, data, place)
}

func writeBytes(path string, data []byte, place func(from, to string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // a rename has taken it already
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return place(file.Name(), path)
}

// linkOnce gives a name to only one of all who try, on any number of hosts. NFS may repeat a link whose answer was
// lost, and then report that the name is taken, so the file itself is asked.
func linkOnce(from, to string) error {
	err := os.Link(from, to)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	mine, myErr := os.Stat(from)
	there, thereErr := os.Stat(to)
	if myErr == nil && thereErr == nil && os.SameFile(mine, there) {
		return nil
	}
	return ErrTaken
}
