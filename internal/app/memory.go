package app

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Memory lets a server's viewers share answers, so that each is worked out once, and Slurm is asked seldom.
type Memory struct {
	// Slow answers serve many pages, so the many quick ones must not push them out.
	quick, slow, live *expirable.LRU[string, remembered]
	working           singleflight.Group
	requests          *rate.Limiter

	mutex sync.Mutex
	// generation keeps work that began before Forget out of what is remembered after it.
	generation int
}

type remembered struct {
	answer any
	err    error
}

// ErrBusy is a question to Slurm that a server has left out, to stay within its budget of requests.
//
//nolint:staticcheck // Slurm is a name
var ErrBusy = errors.New("Slurm has been asked often in the last minute, so reload in a moment")

// NewMemory returns an empty one. If it sparesSlurm, it allows the burst of requests that a rate-limited site would,
// and then one a second.
func NewMemory(sparesSlurm bool) *Memory {
	const answers, liveFor, burst = 200, 15 * time.Second, 30
	shelf := func(keptFor time.Duration) *expirable.LRU[string, remembered] {
		return expirable.NewLRU[string, remembered](answers, nil, keptFor)
	}
	m := &Memory{quick: shelf(0), slow: shelf(0), live: shelf(liveFor)}
	if sparesSlurm {
		m.requests = rate.NewLimiter(1, burst)
	}
	return m
}

// Spend takes requests to Slurm from the budget, if there is one, or returns ErrBusy.
// A costly question must leave enough for the next cheap one.
func (m *Memory) Spend(requests int) error {
	const cheap = 6
	if m == nil || m.requests == nil {
		return nil
	}
	if requests > cheap && m.requests.Tokens() < float64(requests+cheap) || !m.requests.AllowN(time.Now(), requests) {
		return ErrBusy
	}
	return nil
}

// Forget is for when the history has changed.
func (m *Memory) Forget() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.generation++
	m.quick.Purge()
	m.slow.Purge()
}

// Key names a question by all that its answer depends on, whoever asks.
func Key(filter job.Filter, question string) string {
	f := &filter
	lists := [][]string{f.Clusters, f.Users, f.Accounts, f.Partitions, f.QOSs, {fmt.Sprint(f.States), f.Name.String()}}
	lists = append(lists, f.Nodes)
	return fmt.Sprintf("%q %d %d %q", question, f.Window.Since.Unix(), f.Window.Until.Unix(), lists)
}

// Work works an answer out. Others may share it, so nobody may change it.
type Work[T any] func(context.Context) (T, error)

// Remember keeps an answer until the history changes. With no memory, it only does the work.
func Remember[T any](ctx context.Context, m *Memory, key string, work Work[T]) (T, error) {
	if m == nil {
		return work(ctx)
	}
	return recall(ctx, m, m.quick, key, work)
}

// RememberSlow is Remember for an answer that is costly, and of which there are few.
func RememberSlow[T any](ctx context.Context, m *Memory, key string, work Work[T]) (T, error) {
	if m == nil {
		return work(ctx)
	}
	return recall(ctx, m, m.slow, key, work)
}

// AskSparingly is Remember for how things stand now, which costs Slurm some requests. The answer, or the failure, is
// kept for a few seconds. A server waits only briefly for it.
func AskSparingly[T any](ctx context.Context, m *Memory, key string, requests int, work Work[T]) (T, error) {
	const patience = 5 * time.Second
	if m == nil {
		return work(ctx)
	}
	return recall(ctx, m, m.live, key, func(ctx context.Context) (none T, _ error) {
		if err := m.Spend(requests); err != nil {
			return none, err
		}
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return work(ctx)
	})
}

func recall[T any](
	ctx context.Context, m *Memory, shelf *expirable.LRU[string, remembered], key string, work Work[T],
) (T, error) {
	m.mutex.Lock()
	key = fmt.Sprint(m.generation, " ", key)
	m.mutex.Unlock()
	found, isThere := shelf.Get(key)
	if !isThere {
		done := m.working.DoChan(key, func() (any, error) {
			// The first to ask may leave while others still wait.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
			defer cancel()
			answer, err := work(ctx)
			if err == nil || shelf == m.live && !errors.Is(err, ErrBusy) {
				shelf.Add(key, remembered{answer, err})
			}
			return answer, err
		})
		select {
		case result := <-done:
			found = remembered{result.Val, result.Err}
		case <-ctx.Done():
			found.err = ctx.Err()
		}
	}
	answer, _ := found.answer.(T) // a key starts with the name of its question, which has one type
	return answer, found.err
}
