package store

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestReadersLeaveAGapForAWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := newReaderDrain(time.Second)
		gate.enter()
		gate.enter() // readers overlap freely at first
		time.Sleep(time.Second)
		gate.leave()
		entered := make(chan bool, 1)
		go func() {
			gate.enter()
			entered <- true
		}()
		synctest.Wait()
		if len(entered) > 0 {
			t.Fatal("a reader joined a lock that had been held too long")
		}
		gate.leave()
		<-entered
		gate.enter() // and freely again after the gap
	})
}
