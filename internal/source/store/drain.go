package store

import (
	"sync"
	"time"
)

// readerDrain makes a process's readers of a file all leave now and then. They share one POSIX lock, and SQLite lets
// a reader join it without looking for a writer that waits: a busy server would keep other processes out for ever.
// A nil readerDrain holds nobody up.
type readerDrain struct {
	longest time.Duration

	mutex   sync.Mutex
	emptied sync.Cond
	readers int
	since   time.Time
}

func newReaderDrain(longest time.Duration) *readerDrain {
	d := &readerDrain{longest: longest}
	d.emptied.L = &d.mutex
	return d
}

// enter must not be called again before leave.
func (d *readerDrain) enter() {
	if d == nil {
		return
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for d.readers > 0 && time.Since(d.since) >= d.longest {
		d.emptied.Wait()
	}
	d.readers++
	if d.readers == 1 {
		d.since = time.Now()
	}
}

func (d *readerDrain) leave() {
	if d == nil {
		return
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.readers--
	if d.readers == 0 {
		d.emptied.Broadcast()
	}
}
