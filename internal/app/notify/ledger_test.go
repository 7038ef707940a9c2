package notify

import (
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestNoDigestIsRepeatedWithinItsPeriod(t *testing.T) {
	dir := t.TempDir()
	after := func(cluster string, later time.Duration) *Digest {
		return &Digest{Cluster: cluster, Policy: Policy{Period: DefaultPeriod}, Window: units.Window{Until: start.Add(later)}}
	}
	ledger, err := OpenLedger(dir)
	must(t, err)
	if _, err := OpenLedger(dir); err == nil {
		t.Error("two runs may send at once")
	}
	must(t, ledger.Record(after("lab", 0), "ana"))
	must(t, ledger.Close())

	ledger, err = ReadLedger(dir)
	must(t, err)
	if !ledger.Has(after("lab", 6*units.Day), "ana") {
		t.Error("ana would get a second digest in one week")
	}
	if ledger.Has(after("lab", DefaultPeriod-time.Hour), "ana") || ledger.Has(after("lab", 0), "bruno") || ledger.Has(after("other", 0), "ana") {
		t.Error("a digest is held back for the next week, another user or another cluster")
	}
}
