package notify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	ledgerName    = "digest.json"
	ledgerLock    = "digest.lock"
	ledgerVersion = 1
)

// Ledger remembers when each recipient last got a digest.
type Ledger struct {
	Version int `json:"version"`
	// Sent has "CLUSTER/USER" for a user's digest, and "CLUSTER/summary/ADDRESS" for a summary.
	// Those that start with "CLUSTER/quota/" are the thresholds that a recipient has been told of.
	Sent map[string]time.Time `json:"sent"`

	dir  *directory
	lock *os.File
}

// ReadLedger reads the ledger of a directory, for a preview.
func ReadLedger(dir string) (*Ledger, error) {
	ledger, path := &Ledger{Version: ledgerVersion, Sent: map[string]time.Time{}}, filepath.Join(dir, ledgerName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return ledger, nil
	} else if err == nil {
		err = json.Unmarshal(data, ledger)
	}
	if err == nil && (ledger.Version != ledgerVersion || ledger.Sent == nil) {
		err = errors.New("another release of sfit wrote it")
	}
	if err != nil {
		return nil, fmt.Errorf("%s, the record of the digests that were sent, cannot be read (%w): "+
			"mend it, or remove it to start again", path, err)
	}
	return ledger, nil
}

// OpenLedger locks the ledger, so that two runs cannot both send, and reads it.
func OpenLedger(path string) (*Ledger, error) {
	dir, err := openDirectory(path)
	if err != nil {
		return nil, fmt.Errorf("there is nowhere to record the digests that are sent (%w): "+
			"set mail.spool to a directory of yours", err)
	}
	lock, err := dir.create(ledgerLock)
	if err == nil {
		err = lock.Close()
	}
	if err == nil || errors.Is(err, fs.ErrExist) {
		lock, err = dir.lock(ledgerLock)
	}
	if errors.Is(err, errTaken) {
		err = errors.New("another `sfit digest --send` is running: wait for it to end")
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	ledger, err := ReadLedger(path)
	if err != nil {
		return nil, errors.Join(err, lock.Close(), dir.Close())
	}
	ledger.dir, ledger.lock = dir, lock
	return ledger, nil
}

// Close unlocks a ledger that was opened.
func (l *Ledger) Close() error { return errors.Join(l.lock.Close(), l.dir.Close()) }

// SummaryFor is the ledger's name for an administrator's summary.
func SummaryFor(address string) string { return "summary/" + address }

// Has reports whether a recipient has had this period's digest. A little slack lets a weekly run come early,
// as it does after one that was late, or when the clocks change.
func (l *Ledger) Has(d *Digest, recipient string) bool {
	const slacksInPeriod = 14
	return d.Window.Until.Sub(l.Sent[d.Cluster+"/"+recipient]) < d.Policy.Period-d.Policy.Period/slacksInPeriod
}

// Mark changes the status of the users who are due, but have had their mail.
func (l *Ledger) Mark(d *Digest) {
	for _, u := range d.Users {
		if u.Status == Due && l.Has(d, u.User) {
			u.Status = AlreadySent
		}
	}
}

// Record writes down at once that a recipient has had the digest.
func (l *Ledger) Record(d *Digest, recipient string) error {
	l.Sent[d.Cluster+"/"+recipient] = d.Window.Until
	return l.save(ledgerName, l)
}

// save replaces a file beside the ledger, whose lock it shares.
func (l *Ledger) save(name string, value any) error {
	file, err := l.dir.replace(name, value)
	if err != nil {
		return fmt.Errorf("the digest was stopped, since what has been sent cannot be recorded: %w", err)
	}
	return file.Close()
}
