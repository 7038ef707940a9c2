package ledger_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/ledger"
)

var key = ledger.Key{Number: 7, Submitted: 1_700_000_000}

func open(t *testing.T) (ledger.Ledger, string) {
	dir := t.TempDir()
	l, err := ledger.Open(dir, "Lab")
	if err != nil {
		t.Fatal(err)
	}
	return l, filepath.Join(dir, "submitted", "lab", "7-1700000000")
}

func TestOnlyOneClaimWins(t *testing.T) {
	l, dir := open(t)
	var claims sync.WaitGroup
	var won atomic.Int32
	for range 16 {
		claims.Go(func() {
			if err := l.Page(key).Claim(&ledger.Retry{Place: 1}); err == nil {
				won.Add(1)
			} else if !errors.Is(err, ledger.ErrTaken) {
				t.Error(err)
			}
		})
	}
	claims.Wait()
	if files, err := os.ReadDir(dir); won.Load() != 1 || len(files) != 1 {
		t.Errorf("%d won, and left %v (%v)", won.Load(), files, err)
	}
}

func TestARetryLeadsToItsOriginalUntilItsNumberIsReused(t *testing.T) {
	l, _ := open(t)
	at := time.Unix(key.Submitted+500, 0)
	if err := l.Page(key).Settle(&ledger.Retry{Place: 1, Number: 9, At: at}); err != nil {
		t.Fatal(err)
	}
	retry, stranger := ledger.Key{Number: 9, Submitted: at.Unix() + 1}, ledger.Key{Number: 9, Submitted: at.Unix() + 9000}
	for asked, want := range map[ledger.Key]ledger.Key{retry: key, stranger: stranger, key: key} {
		if got, err := l.OriginOf(asked); got != want || err != nil {
			t.Errorf("%v led to %v (%v)", asked, got, err)
		}
	}
}

func TestFormatOneIsReadAndNothingElseIsTakenForEmpty(t *testing.T) {
	const formatOne = `{"format": 1, "record": {"place": 1, "dir": "/w", "tasks": "2,4", "cause": "memory", "number": 9,
		"line": {"options": [{"name": "mem", "value": "1G"}], "script": "a.sh", "arguments": ["x y"]}}}`
	for text, want := range map[string]string{
		formatOne: "/w 2,4 9 --mem=1G|a.sh|x y", `{"format": 2, "record": []}`: "newer sfit",
		`{"form`: "damaged", "{}": "damaged",
	} {
		l, dir := open(t)
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/retry-1.json", []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
		var got string
		if all, err := l.Page(key).Retries(); err != nil {
			got = err.Error()
		} else {
			r := all[0]
			got = strings.Join([]string{r.Dir, r.Tasks, r.Number.String(), strings.Join(r.Line.Words(), "|")}, " ")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
