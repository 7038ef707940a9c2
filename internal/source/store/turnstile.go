package store

import (
	"sync"
	"time"
)

// turnstile makes a process's readers of a file all leave now and then. They share one POSIX lock, and SQLite lets
// a reader join it without looking for a writer that waits: a busy server would keep other processes out for ever.
// A nil turnstile holds nobody up.
type turnstile struct {
	longest time.Duration

	mutex   sync.Mutex
	emptied sync.Cond
	readers int
	since   time.Time
}

func newTurnstile(longest time.Duration) *turnstile {
	t := &turnstile{longest: longest}
	t.emptied.L = &t.mutex
	return t
}

// enter must not be called again before leave.
func (t *turnstile) enter() {
	if t == nil {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for t.readers > 0 && time.Since(t.since) >= t.longest {
		t.emptied.Wait()
	}
	if t.readers++; t.readers == 1 {
		t.since = time.Now()
	}
}

func (t *turnstile) leave() {
	if t == nil {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.readers--; t.readers == 0 {
		t.emptied.Broadcast()
	}
}
