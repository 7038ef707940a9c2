package store_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// However long ago within a week the owner synced, a role that may only read gets the answer that Slurm would give.
func testReadOnlyRole(t *testing.T, newStore backend) {
	commands := []string{
		"jobs --csv", "report users --by user,day --csv", "report accounts --json", "report sizes --csv",
		"wait --by user --json", "report waste --csv", "jobs --group-by state --csv",
	}
	execute(t, newStore(), "CREATE ROLE staff LOGIN", "GRANT pg_read_all_data TO staff")
	rapid.Check(t, func(t *rapid.T) {
		s, owners := busySite(rapid.Uint64().Draw(t, "seed"), 60), newStore()
		s.now = epoch + rapid.Int64Range(5*day, 25*day).Draw(t, "now")
		if r := s.run("sync", "--all", "-S", uts(epoch-100*day), "--store", owners); r.Code != 0 {
			t.Fatalf("%+v", r)
		}
		for range 5 {
			s.now += rapid.SampledFrom([]int64{0, 300, hour, 7 * hour, day}).Draw(t, "pause")
			since := rapid.Int64Range(epoch, s.now-1).Draw(t, "since")
			args := strings.Fields(rapid.SampledFrom(commands).Draw(t, "command") + " -S " + uts(since) + " " +
				rapid.SampledFrom([]string{"-a", "-u ana", "-A bio -p gpu"}).Draw(t, "owners"))
			if rapid.Bool().Draw(t, "ends") {
				args = append(args, "-E", uts(rapid.Int64Range(since+1, s.now).Draw(t, "until")))
			}
			s.expectSame(t, strings.Replace(owners, "sfit@", "staff@", 1), args...)
		}
	})
}
