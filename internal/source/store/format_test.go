package store_test

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/store"
	"github.com/sfit-hpc/sfit/internal/source/store/storetest"
)

// Stores outlive releases. If the records change, add a record format and a migration; if the summaries, raise
// usage.Format.
func TestStoredFormatsStayAsTheyAre(t *testing.T) {
	time.Local = time.UTC
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path := filepath.Join(t.TempDir(), "history.db")
	s, err := store.Open(t.Context(), path, store.Options{Create: true})
	check(err)
	check(storetest.Fill(t.Context(), s, "lab", 300, time.Unix(1773842400, 0)))
	check(s.Close())
	db, err := sql.Open("sqlite", path)
	check(err)
	for query, want := range map[string]string{
		"SELECT group_concat(hex(record) ORDER BY id) FROM sfit_jobs":                                       "d3a0339cf94c",
		"SELECT group_concat(format || hex(summary) ORDER BY dimensions, since, until) FROM sfit_summaries": "0cbfd5176c47",
	} {
		var all []byte
		check(db.QueryRow(query).Scan(&all))
		if got := fmt.Sprintf("%.6x", sha256.Sum256(all)); got != want {
			t.Errorf("%s: the hash is %s, and was %s", query, got, want)
		}
	}
	check(db.Close())
}
