package share_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/share"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

func tree() sched.ShareTree {
	rows := sched.ShareTree{{Account: "root"}}
	add := func(parent int, name string, used units.Ratio, factor float64) {
		row := &sched.Shareholder{
			Account: name, Parent: rows[parent], Shares: units.Known(1), Entitled: units.Known[units.Ratio](0.5),
			Effective: units.Known(used),
			Level:     units.Known(0.5 / float64(used)), Factor: units.NonZero(factor),
		}
		if parent > 0 {
			row.Account, row.User = rows[parent].Account, name
		}
		rows[parent].Children, rows = append(rows[parent].Children, row), append(rows, row)
	}
	add(0, "physics", 0.2, 0)
	add(0, "bio", 0.8, 0)
	add(1, "chloe", 0.5, 1)
	add(1, "farah", 0.5, 1)
	add(2, "ana", 0.1, 0.5)
	add(2, "bruno", 0.9, 0.25)
	add(2, "newcomer", 0, 0)
	share.Rank(rows)
	return rows
}

func names(rows []*sched.Shareholder) (text string) {
	for _, r := range rows {
		text += r.Name() + strings.Repeat("'", r.Rank.Or(0)) + " "
	}
	return text
}

func TestOrderAndRank(t *testing.T) {
	rows := tree()
	for want, got := range map[string][]*sched.Shareholder{
		"bruno'''' ana''' chloe' farah' newcomer ": share.Users(rows),
		"root bio ana''' physics chloe' ": share.Walk(rows, func(r *sched.Shareholder) bool {
			return r.User == "ana" || r.User == "chloe"
		}, false),
		"root physics bio ": share.Walk(rows, func(r *sched.Shareholder) bool {
			return r.User == ""
		}, true),
	} {
		if names(got) != want {
			t.Errorf("got %q, want %q", names(got), want)
		}
	}
}

func TestExplain(t *testing.T) {
	now := time.Date(2026, 3, 18, 0, 0, 0, 0, time.Local)
	ana, newcomer := tree()[5], tree()[7]
	for _, c := range []struct {
		user   *sched.Shareholder
		config map[string]string
		want   []string
	}{
		// bio has four times the use of physics, and must halve it twice.
		{ana, map[string]string{"prioritydecayhalflife": "7-00:00:00", "priorityweightfairshare": "1000"}, []string{
			"place 3 of 4", "500 of a possible 1,000", "account bio had 80%, against a share of 50%",
			"compares accounts before users", "in about 14d",
		}},
		{ana, map[string]string{"prioritydecayhalflife": "00:00:00", "priorityweightfairshare": "0"},
			[]string{"no weight", "never forgotten"}},
		{ana, map[string]string{"priorityusageresetperiod": "MONTHLY"}, []string{"back to zero on 2026-04-01"}},
		{ana, map[string]string{"priorityflags": "NO_FAIR_TREE"}, []string{"10% of the cluster's recent use"}},
		{newcomer, nil, []string{"no fairshare factor for newcomer"}},
	} {
		e := share.Explain(c.user, units.Known(4), &cluster.Facts{Config: c.config}, now)
		text := fmt.Sprint(why.Fairshare(e))
		for _, part := range c.want {
			if !strings.Contains(text, part) {
				t.Errorf("%q is missing from: %s", part, text)
			}
		}
	}
}

func TestMembersOfAnAccountWithItsParentsShareCompeteAbove(t *testing.T) {
	rows := tree()
	bio, bruno := rows[2], rows[6]
	bruno.Account, bruno.Parent = "sub", &sched.Shareholder{Account: "sub", Parent: bio}
	e := share.Explain(bruno, units.Known(4), &cluster.Facts{}, time.Time{})
	if _, text, _ := why.Fairshare(e); !strings.Contains(text, "use in account bio, bruno had 90%") {
		t.Error(text)
	}
}
