// Package ledger keeps what sfit has submitted for a user, so that nothing is submitted twice and a job's retries
// can be found. Each job has a folder of small files. They are written whole and never locked, which is safe on NFS.
package ledger

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

// Ledger is one user's, for one cluster.
type Ledger struct{ dir string }

// Open touches no file.
func Open(dataDir, cluster string) (Ledger, error) {
	if dataDir == "" {
		return Ledger{}, errors.New("sfit has nowhere to note what it submits: set HOME or XDG_DATA_HOME")
	}
	return Ledger{filepath.Join(dataDir, "submitted", url.PathEscape(strings.ToLower(cluster)))}, nil
}

// Prepare makes the ledger's folder, so that a place that cannot be written is found before a job is submitted.
func (l Ledger) Prepare() error { return os.MkdirAll(l.dir, 0o700) }

// Key names a job for good, since Slurm gives its numbers out again.
type Key struct {
	Number job.Number `json:"number"`
	// Submitted is by the controller's clock, in seconds since 1970.
	Submitted int64 `json:"submitted"`
}

// Page is the folder of one job or array, with its retries.
type Page struct {
	Key
	ledger Ledger
}

// Page touches no file.
func (l Ledger) Page(key Key) Page { return Page{key, l} }

func (p Page) path(name string) string {
	return filepath.Join(p.ledger.dir, fmt.Sprintf("%d-%d", p.Number, p.Submitted), name)
}

// Exists reports whether anything has been noted of the job.
func (p Page) Exists() bool {
	_, err := os.Stat(p.path(""))
	return err == nil
}

// LogPath is where the job's helpers write.
func (p Page) LogPath() string { return p.path("helper.log") }

// Call is one run of sbatch.
type Call struct {
	Dir  string      `json:"dir"`
	Line sbatch.Line `json:"line"`
}

// Submission is what `sfit submit` leaves for its helpers.
type Submission struct {
	// Call is as the user wrote it, without any advice.
	Call
	Script string `json:"script"`
	// Pilots lists tasks as --array does. MostRetries is for each task.
	Pilots      string `json:"pilots"`
	MostRetries int    `json:"most_retries"`
	// HelperOptions say where a helper may run.
	HelperOptions []sbatch.Option `json:"helper_options"`
	// Variables names the environment's variables. Settings has as NAME=value those that a job's start changes.
	Variables []string `json:"variables"`
	Settings  []string `json:"settings"`
}

// Submission is nil for a job that has no helpers.
func (p Page) Submission() (*Submission, error) { return read[Submission](p.path("submission.json")) }

// SaveSubmission writes that.
func (p Page) SaveSubmission(s *Submission) error {
	return write(p.path("submission.json"), s, os.Rename)
}

// ScriptPath is where SaveScript puts a copy. It keeps the script's name, from which a job takes its own.
func (p Page) ScriptPath(name string) string {
	return p.path(filepath.Join("script", filepath.Base(name)))
}

// SaveScript writes a copy that can be submitted.
func (p Page) SaveScript(name, text string) error {
	return writeBytes(p.ScriptPath(name), []byte(text), os.Rename)
}

// Digest tells one script from another.
func Digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Retry is one submission of some tasks. It is written before sbatch runs, and again with the outcome.
type Retry struct {
	// Place counts the page's retries from 1.
	Place int `json:"place"`
	// Call has the user's options, and Sizes those that sfit added. Words is what sbatch was given.
	Call
	Sizes  []sbatch.Option `json:"sizes"`
	Words  []string        `json:"words"`
	Digest string          `json:"script_digest"`
	// Tasks is as for --array, and empty for a job that is no array.
	Tasks string    `json:"tasks"`
	Cause job.Cause `json:"cause"`
	At    time.Time `json:"at"`
	// Number is the new job's. IsVoid says that there is none. With neither, that is not known yet.
	Number job.Number `json:"number"`
	IsVoid bool       `json:"void"`
}

// IsInDoubt reports whether it is unknown if sbatch made a job.
func (r *Retry) IsInDoubt() bool { return r.Number == 0 && !r.IsVoid }

func (p Page) retryPath(place int) string { return p.path(fmt.Sprintf("retry-%d.json", place)) }

// Retries returns them all, in order.
func (p Page) Retries() (all []*Retry, err error) {
	for {
		next, err := read[Retry](p.retryPath(len(all) + 1))
		if next == nil {
			return all, err
		}
		all = append(all, next)
	}
}

// ErrTaken says that another retry has been noted since the page was read.
var ErrTaken = errors.New("another sfit is retrying this job")

// Claim notes a retry, unless its place is taken. Only whoever has claimed it may submit it.
func (p Page) Claim(r *Retry) error { return write(p.retryPath(r.Place), r, linkOnce) }

// Settle notes the outcome of a claimed retry.
func (p Page) Settle(r *Retry) error {
	if r.Number != 0 {
		if err := write(p.ledger.originPath(r.Number), origin{p.Key, r.At}, os.Rename); err != nil {
			return err
		}
	}
	return write(p.retryPath(r.Place), r, os.Rename)
}

type origin struct {
	Of Key       `json:"retry_of"`
	At time.Time `json:"at"`
}

func (l Ledger) originPath(number job.Number) string {
	return filepath.Join(l.dir, number.String()+".json")
}

// Doubt is how far a retry's time of submission may lie from the time that was noted.
const Doubt = 10 * time.Minute

// OriginOf returns the job that one retries, or else that one itself.
func (l Ledger) OriginOf(key Key) (Key, error) {
	found, err := read[origin](l.originPath(key.Number))
	if found == nil || found.At.Sub(time.Unix(key.Submitted, 0)).Abs() > Doubt {
		return key, err
	}
	return found.Of, nil
}
