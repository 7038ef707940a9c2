package notify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"
)

// DefaultSpool is the directory that the packages create for SlurmUser.
const DefaultSpool = "/var/spool/sfit"

// Folder is a part of the spool.
type Folder string

// Queue has the messages that wait, and Aside those that were set aside.
const (
	Queue Folder = "queue"
	Aside Folder = "failed"
)

const spoolVersion = 1

// Entry is a spooled message: one JSON file.
type Entry struct {
	Version int `json:"version"`
	Message
	Attempts int `json:"attempts"`
	// Reason is why the last attempt failed.
	Reason string `json:"reason,omitempty"`
	// NotBefore spares a server that has asked for time.
	NotBefore time.Time `json:"not_before,omitzero"`
}

// Spool keeps messages until they have gone. Many processes share it: whoever works on a message holds a lock on its
// file, which the kernel drops if that process is killed.
type Spool struct{ dir *directory }

// OpenSpool opens the directory, and makes it if it may.
func OpenSpool(dir string) (*Spool, error) {
	opened, err := openDirectory(dir, string(Queue), string(Aside))
	if err != nil {
		return nil, fmt.Errorf("the mail spool cannot be used (%w): run as its owner, or set mail.spool, "+
			"or make it with\n  install -d -m 700 -o slurm %s", err, dir)
	}
	return &Spool{opened}, nil
}

// Close closes the directory.
func (s *Spool) Close() error { return s.dir.Close() }

// claim is an entry that this process has locked.
type claim struct {
	Entry
	dir  *directory
	name string
	file *os.File
}

func (s *Spool) add(message Message) (*claim, error) {
	c := &claim{Entry: Entry{Version: spoolVersion, Message: message}, dir: s.dir, name: message.ID + ".json"}
	return c, c.save()
}

// errTaken says that another process has the entry, or has finished with it.
var errTaken = errors.New("taken")

// claim locks a waiting entry. One that cannot be decoded is returned with its error.
func (s *Spool) claim(name string) (*claim, error) {
	file, err := s.dir.lock(path.Join(string(Queue), name))
	if err != nil {
		return nil, err
	}
	c := &claim{dir: s.dir, name: name, file: file}
	c.Entry, err = decodeEntry(file)
	return c, err
}

var errNewer = errors.New("a newer sfit wrote it")

func decodeEntry(file io.Reader) (Entry, error) {
	var entry Entry
	err := json.NewDecoder(file).Decode(&entry)
	if entry.Version > spoolVersion {
		err = errNewer
	}
	return entry, err
}

func (c *claim) path(folder Folder) string { return path.Join(string(folder), c.name) }

// save replaces the file, and moves the lock to the new one.
func (c *claim) save() error {
	file, err := c.dir.replace(c.path(Queue), c.Entry)
	if err == nil {
		c.release()
		c.file = file
	}
	return err
}

func (c *claim) remove() error { return c.dir.Remove(c.path(Queue)) }

func (c *claim) setAside() error { return c.dir.Rename(c.path(Queue), c.path(Aside)) }

func (c *claim) release() {
	if c.file != nil {
		c.file.Close() //nolint:errcheck // it was synced, and stayed open only for its lock
		c.file = nil
	}
}

// names lists a folder's entries, oldest first.
func (s *Spool) names(folder Folder) ([]string, error) {
	files, err := fs.ReadDir(s.dir.FS(), string(folder))
	var names []string
	for _, file := range files {
		if strings.HasSuffix(file.Name(), ".json") {
			names = append(names, file.Name())
		}
	}
	return names, err
}

// Contents is what a spool holds.
type Contents struct {
	Dir            string
	Waiting, Aside []Entry
}

// ReadSpool lists both folders.
func ReadSpool(dir string) (Contents, error) {
	spool, err := OpenSpool(dir)
	if err != nil {
		return Contents{}, err
	}
	waiting, err := spool.List(Queue)
	aside, asideErr := spool.List(Aside)
	return Contents{dir, waiting, aside}, errors.Join(err, asideErr, spool.Close())
}

// List returns a folder's entries, oldest first, without their bodies.
func (s *Spool) List(folder Folder) ([]Entry, error) {
	names, err := s.names(folder)
	var entries []Entry
	for _, name := range names {
		var entry Entry
		data, readErr := s.dir.ReadFile(path.Join(string(folder), name))
		if errors.Is(readErr, fs.ErrNotExist) {
			continue // sent since
		} else if readErr == nil {
			entry, readErr = decodeEntry(strings.NewReader(string(data)))
		}
		if readErr != nil {
			entry.Reason = "its file cannot be read: " + readErr.Error()
		}
		entry.ID, entry.Text, entry.HTML = strings.TrimSuffix(name, ".json"), "", ""
		entries = append(entries, entry)
	}
	return entries, err
}
