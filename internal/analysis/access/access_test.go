package access

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

func TestANarrowedFilterSelectsOnlyWhatIsSeenAndWasAskedFor(t *testing.T) {
	users, accounts := rapid.SampledFrom([]string{"", "ana", "bruno"}), rapid.SampledFrom([]string{"", "bio", "physics"})
	rapid.Check(t, func(t *rapid.T) {
		coordinated := rapid.SliceOfN(rapid.SampledFrom([]string{"bio", "physics"}), 0, 2).Draw(t, "coordinated")
		viewer := Viewer{Login: users.Draw(t, "login"), Role: cluster.Role{Coordinates: coordinated}}
		asked := job.Filter{Users: rapid.SliceOfN(users, 0, 2).Draw(t, "users"), Accounts: rapid.SliceOfN(accounts, 0, 2).Draw(t, "accounts")}
		narrowed, err := viewer.Narrow(asked)
		for _, user := range []string{"", "ana", "bruno"} {
			for _, account := range []string{"", "bio", "physics"} {
				if j := (&job.Job{User: user, Account: account}); err == nil && narrowed.Matches(j) && (!viewer.Sees(user, account) || !asked.Matches(j)) {
					t.Fatalf("%+v selects %s in %s", narrowed, user, account)
				}
			}
		}
	})
}

func TestWhoSeesAJob(t *testing.T) {
	for want, viewers := range map[bool][]Viewer{
		true:  {{Login: "ana"}, {Login: "bruno", Role: cluster.Role{Coordinates: []string{"bio"}}}, {Login: "root", Role: cluster.Role{IsOperator: true}}},
		false: {{}, {Login: "Ana"}, {Login: "bio"}, {Login: "chloe", Role: cluster.Role{Coordinates: []string{"physics", "ana"}}}},
	} {
		for _, viewer := range viewers {
			if viewer.Sees("ana", "bio") != want {
				t.Errorf("%+v: want %v", viewer, want)
			}
		}
	}
}
