package live

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

func panelOf[T any](t *testing.T, value T, err error) *Panel[T] {
	return read(t.Context(), time.Hour, func(context.Context) (T, error) { return value, err })
}

func TestTheOverviewKeepsToQuotasInUse(t *testing.T) {
	quotas := []*quota.Quota{{Scope: quota.OfAccount, Name: "bio"}}
	for _, name := range []string{"past", "queued", "gpus", "unused"} {
		quotas = append(quotas, &quota.Quota{Scope: quota.OfQOS, Name: name})
	}
	recent := recentJobs{
		jobs:  []*job.Job{{QOS: "past", Partition: "gpu"}},
		facts: cluster.Facts{Partitions: []cluster.Partition{{Name: "gpu", QOS: "gpus"}}},
	}
	queue := &Snapshot{Rows: []*Row{{Entry: &sched.Entry{QOS: "queued"}}}}
	cases := map[string]error{"bio past queued gpus": nil, "bio past queued gpus unused": errors.New("down")}
	for want, err := range cases {
		o := &Overview{Queue: panelOf(t, queue, nil), recent: panelOf(t, recent, err)}
		var names []string
		for _, q := range o.InUse(quotas) {
			names = append(names, q.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
