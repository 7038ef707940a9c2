package store_test

import "testing"

func testWhatItLacks(t *testing.T, newStore backend) {
	s, location := busySite(16, 200), newStore()
	offline := func(args ...string) []string { return append(args, "--store", location, "--offline") }
	s.down = "sacct"
	s.run("sync", "--all", "--store", location).Expect(t, 1, "slurmdbd")
	for _, args := range [][]string{{"report", "users"}, {"jobs", "-a"}, {"jobs", "-a", "--group-by", "user"}, {"100"}} {
		s.run(offline(args...)...).Expect(t, 1, "no sync has succeeded", "!No job")
	}

	s.down = ""
	s.run("sync", "--all", "-S", "1h", "--store", location).Expect(t, 0)
	s.run(offline("report", "users", "-S", "1h")...).Expect(t, 0)
	s.run(offline("report", "users", "-S", "12h")...).Expect(t, 3, "may lack jobs")
	s.now += 7 * day
	s.run(offline("report", "users", "-S", "1d")...).Expect(t, 3, "after the last sync")
}

func testAccountingAway(t *testing.T, newStore backend) {
	s, location := newSite(), newStore()
	s.attempts = []attempt{story(1, "COMPLETED", 1, 1, 1, 2), story(2, "COMPLETED", 1, 1, 1, 9)}
	s.now = epoch + 5*hour
	s.run("sync", "--all", "--store", location).Expect(t, 0)
	want := s.run("1", "--csv", "--no-store")
	s.down = "sacct"
	got := s.run("1", "--csv", "--store", location)
	got.Expect(t, 3, "from the store", "slurmdbd")
	if got.Stdout != want.Stdout {
		t.Errorf("got %s, want %s", got.Stdout, want.Stdout)
	}
	s.run("2", "--store", location).Expect(t, 3, "RUNNING", "may be old")
	s.run("seff", "1", "--store", location).Expect(t, 0, "COMPLETED", "may be old") // its exit codes are seff's
	s.run("why", "3", "--store", location).Expect(t, 1, "slurmdbd", "!not found")
	s.run("3", "--store", location).Expect(t, 1, "slurmdbd", "!not found")
	s.run("job", "2", "--wait", "--store", location).Expect(t, 1, "slurmdbd")
	s.run(append(allJobs, "--store", location)...).Expect(t, 1, "slurmdbd", "--offline")
}
