package browse

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// memo keeps answers until it is cleared, and works each out once however many ask for it at the same time.
type memo struct {
	mutex   sync.Mutex
	entries map[string]*entry
	claims  int
}

type entry struct {
	done  chan struct{}
	value any
	err   error
	// lastClaim orders entries by their last use.
	lastClaim int
}

const (
	mostRemembered = 200
	workTimeout    = time.Minute
)

func (m *memo) clear() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.entries = nil
}

func (m *memo) claim(key string) (e *entry, isNew bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.claims++
	if e = m.entries[key]; e != nil {
		e.lastClaim = m.claims
		return e, false
	}
	if m.entries == nil {
		m.entries = map[string]*entry{}
	}
	if len(m.entries) >= mostRemembered {
		byUse := func(a, b string) int { return m.entries[a].lastClaim - m.entries[b].lastClaim }
		delete(m.entries, slices.MinFunc(slices.Collect(maps.Keys(m.entries)), byUse))
	}
	e = &entry{done: make(chan struct{}), lastClaim: m.claims}
	m.entries[key] = e
	return e, true
}

func (m *memo) forget(key string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	delete(m.entries, key)
}

// remember returns an answer that others share, so nobody may change it. Failures are not kept.
func remember[T any](ctx context.Context, m *memo, key string, work func(context.Context) (T, error)) (T, error) {
	e, isNew := m.claim(key)
	if isNew {
		// The first to ask may leave while others still wait.
		shared, cancel := context.WithTimeout(context.WithoutCancel(ctx), workTimeout)
		e.err = fmt.Errorf("working out %s was cut short", key) // this stays if work panics
		func() {
			defer cancel()
			defer close(e.done)
			e.value, e.err = work(shared)
		}()
		if e.err != nil {
			m.forget(key)
		}
	}
	var none T
	select {
	case <-e.done:
	case <-ctx.Done():
		return none, ctx.Err()
	}
	if e.err != nil {
		return none, e.err
	}
	return e.value.(T), nil // a key starts with the name of its question, which has one type
}

// keyOf names a question. It holds the whole filter, which is all that the answer depends on, whoever asks.
func keyOf(question string, f *job.Filter) string {
	return fmt.Sprintf("%s %d %d %q", question, f.Window.Since.Unix(), f.Window.Until.Unix(),
		[][]string{f.Clusters, f.Users, f.Accounts, f.Partitions, f.QOSs, {fmt.Sprint(f.States), f.Name.String()}})
}
