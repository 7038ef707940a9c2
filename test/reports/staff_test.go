package reports_test

import (
	"bufio"
	"database/sql"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/lab"
)

// sharedStore is one that bruno syncs and chloe may only read. It has a job that Slurm has purged.
type sharedStore struct {
	filled
	binary, settings, since string
	// owners and readers are its location for each of them. db reaches it directly.
	owners, readers string
	db              *sql.DB
}

func staffFile(name string) string { return filepath.Join(lab.Root(), "packaging", "staff", name) }

func (s *sharedStore) command(login, location, line string) *exec.Cmd {
	command := s.Command(login, s.binary, append(strings.Fields(line), "--store", location)...)
	command.Env = append(command.Env, "SFIT_CONFIG="+s.settings)
	return command
}

func (s *sharedStore) sync(t *testing.T) {
	lab.Capture(t, s.command("bruno", s.owners, "sync --all -S "+s.since)).Expect(t, 0)
}

func (s *sharedStore) read(t *testing.T, line string) clitest.Result {
	return lab.Capture(t, s.command("chloe", s.readers, line))
}

func (s *sharedStore) open(t *testing.T, driver string) {
	var err error
	s.db, err = sql.Open(driver, s.owners)
	check(t, err)
	t.Cleanup(func() { check(t, s.db.Close()) })
}

func (s *sharedStore) execute(t *testing.T, statement string) {
	_, err := s.db.Exec(statement)
	check(t, err)
}

// shareFile and shareDatabase sync a store, and then do only what the packaged files do.
func (l filled) shareFile(t *testing.T, settings, since string) *sharedStore {
	folder, units := filepath.Join(l.Dir, "sfit"), t.TempDir()
	l.Output(t, "root", "install", "-d", "-o", "bruno", "-m", "700", folder)
	path := filepath.Join(folder, "history.db")
	s := &sharedStore{filled: l, binary: lab.Binary(t), settings: settings, since: since, owners: path, readers: path}
	s.sync(t)
	s.read(t, "report users --offline").Expect(t, 1, "you may not read it")
	l.Output(t, "root", staffFile("share-store"), l.Output(t, "chloe", "id", "-gn"), folder, units)
	dropIn := l.Output(t, "root", "cat", filepath.Join(units, "sfit-.service.d", "staff.conf"))
	clitest.Result{Stdout: dropIn}.Expect(t, 0, "StateDirectory=\n", "ReadWritePaths="+folder)
	lab.Capture(t, s.command("ana", path, "report users --offline")).Expect(t, 1, "you may not read it")
	s.open(t, "sqlite")
	return s
}

func (l filled) shareDatabase(t *testing.T, server *lab.Postgres, settings, since string) *sharedStore {
	lab.Need(t, "psql")
	s := &sharedStore{filled: l, binary: lab.Binary(t), settings: settings, since: since, owners: server.URL("public")}
	s.readers = strings.Replace(s.owners, "sfit@", "staff@", 1)
	s.open(t, "pgx")
	s.execute(t, "CREATE ROLE staff LOGIN")
	s.sync(t)
	s.read(t, "report users --offline").Expect(t, 1, "you may not read it")
	address, _, _ := strings.Cut(s.owners, "&") // psql takes no search_path
	l.Output(t, "root", "psql", "-v", "ON_ERROR_STOP=1", "-v", "reader=staff", "-f", staffFile("reader.sql"), address)
	return s
}

// expectRightFigures needs the purged job, which only the store has, and the late one, which only Slurm has.
func (s *sharedStore) expectRightFigures(t *testing.T) {
	t.Helper()
	s.read(t, "report users --csv -o user,account,hours -A physics -S "+s.since).Expect(t, 0, "\nchloe,physics,7\n",
		"!instead", "!purged")
	s.read(t, "report accounts --flat --csv -o account,hours -u ana -E yesterday -S "+s.since).Expect(t, 0,
		"\nbio,324000\n", "!instead", "!purged")
	s.read(t, "quota -A bio").Expect(t, 0, "120 of 100", "!instead", "!purged")
	s.read(t, "report cost -A bio --json").Expect(t, 0, `"cost": "8.00"`, `"opening_seconds": 108000`, "!instead")
}

func (s *sharedStore) testReading(t *testing.T) {
	s.expectRightFigures(t)
	s.read(t, "sync --all").Expect(t, 1, "cannot be written", "only its owner can sync it")
	s.read(t, "report users -S 2y").Expect(t, 3, "Slurm was asked instead", "only its owner", "lower bound")
	s.expectServed(t)

	s.execute(t, "UPDATE sfit_summaries SET format = format - 1 WHERE dimensions % 2 = 1 AND since % 7 < 4")
	s.execute(t, "DELETE FROM sfit_summaries WHERE since % 7 > 4")
	s.execute(t, "DELETE FROM sfit_schema WHERE version_id > 2")
	s.expectRightFigures(t)
	s.execute(t, "DELETE FROM sfit_schema WHERE version_id > 1")
	s.read(t, "report users --offline").Expect(t, 1, "an older sfit wrote it", "owner's next `sfit sync`")
	s.execute(t, "INSERT INTO sfit_schema (version_id, is_applied) VALUES (2, true)")

	// The first of these syncs migrates the store, makes its sums again and takes in the late job.
	stop, stopped := make(chan struct{}), make(chan error, 1)
	go func() {
		for {
			err := s.command("bruno", s.owners, "sync --refresh").Run()
			select {
			case <-stop:
			default:
				if err == nil {
					continue
				}
			}
			stopped <- err
			return
		}
	}()
	s.expectRightFigures(t)
	close(stop)
	check(t, <-stopped)
	s.expectRightFigures(t)
}

func (s *sharedStore) expectServed(t *testing.T) {
	server := s.command("chloe", s.readers, "serve")
	var stderr strings.Builder
	server.Stderr = &stderr
	stdout, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	defer func() {
		check(t, server.Process.Signal(syscall.SIGTERM))
		if err := server.Wait(); err != nil || strings.Contains(stderr.String(), "store") {
			t.Errorf("the server ended with %v:\n%s", err, &stderr)
		}
	}()
	var entry []string
	for lines := bufio.NewScanner(stdout); entry == nil && lines.Scan(); {
		entry = regexp.MustCompile(`(http://\S+)/\?token=\S+`).FindStringSubmatch(lines.Text())
	}
	if entry == nil {
		t.Fatal("the server did not start")
	}
	jar, err := cookiejar.New(nil)
	check(t, err)
	get := func(address string) clitest.Result {
		response, err := (&http.Client{Jar: jar}).Get(address)
		check(t, err)
		body, err := io.ReadAll(response.Body)
		check(t, err)
		check(t, response.Body.Close())
		return clitest.Result{Stdout: string(body), Code: response.StatusCode}
	}
	get(entry[0]).Expect(t, http.StatusOK, "Synced", "!cannot be")
	get(entry[1]+"/api/report/cost?account=bio").Expect(t, http.StatusOK, `"cost": "8.00"`, `"opening_seconds": 108000`)
	get(entry[1]+"/quotas?account=bio").Expect(t, http.StatusOK, "120", "!purged")
}

// testInterrupted copies the store and its journal in the middle of a write, as a sync that is killed leaves them.
func (s *sharedStore) testInterrupted(t *testing.T) {
	writing, err := s.db.Begin()
	check(t, err)
	_, err = writing.Exec("PRAGMA cache_size = 1; UPDATE sfit_summaries SET summary = randomblob(20000)")
	check(t, err)
	killed := *s
	killed.owners = filepath.Join(filepath.Dir(s.owners), "killed.db")
	killed.readers = killed.owners
	s.Output(t, "root", "cp", "-p", s.owners, killed.owners)
	s.Output(t, "root", "cp", "-p", s.owners+"-journal", killed.owners+"-journal")
	check(t, writing.Rollback())

	killed.read(t, "report users --offline").Expect(t, 1, "cut short", "owner's next `sfit sync`")
	killed.read(t, "report cost -A bio --csv --by account").Expect(t, 3, "Slurm was asked instead", "cut short")
	killed.sync(t)
	killed.expectRightFigures(t)
}
