package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// Postgres is a running, throw-away PostgreSQL server. It listens only on a socket in its own directory.
type Postgres struct {
	bin, dir string
}

// StartPostgres starts a server that stops when the test has ended. Settings are name=value.
func StartPostgres(t T, settings ...string) *Postgres {
	t.Helper()
	found, err := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off PATH
	if path, lookErr := exec.LookPath("initdb"); lookErr == nil {
		found = append(found, path)
	}
	if err != nil || len(found) == 0 {
		Missing(t, "PostgreSQL is not installed (.ci/run lists the packages)")
	}
	p := &Postgres{bin: filepath.Dir(found[len(found)-1]), dir: TempDir(t)}
	check(t, os.Chmod(p.dir, 0o777))
	data := filepath.Join(p.dir, "data")
	must(t, p.command("initdb", "--no-sync", "--auth=trust", "--username=sfit", "--encoding=UTF8", "--locale=C", data))
	options := "-k " + p.dir + " -c listen_addresses="
	for _, setting := range settings {
		options += " -c " + setting
	}
	must(t, p.command("pg_ctl", "-D", data, "-l", filepath.Join(p.dir, "log"), "-t", "300", "-o", options, "start"))
	t.Cleanup(func() { must(t, p.command("pg_ctl", "-D", data, "-m", "immediate", "stop")) })
	return p
}

// command runs a server program, which refuses to be run by root.
func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(p.bin, name), args...)
	if os.Getuid() == 0 {
		const nobody = 65534
		id := strconv.Itoa(nobody)
		command = exec.Command("setpriv",
			append([]string{"--reuid=" + id, "--regid=" + id, "--clear-groups"}, command.Args...)...)
	}
	command.Dir = p.dir
	return command
}

// URL returns the location of the server's database, with a schema to use in it.
func (p *Postgres) URL(schema string) string {
	return fmt.Sprintf("postgres://sfit@/postgres?host=%s&search_path=%s", p.dir, schema)
}

// Log returns what the server has logged so far, which includes each statement that it refused.
func (p *Postgres) Log(t T) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(p.dir, "log"))
	check(t, err)
	return string(text)
}

// StartPgBouncer puts a pooler before the server that lends a connection for one transaction, and returns its URL.
func (p *Postgres) StartPgBouncer(t T) string {
	t.Helper()
	Need(t, "/usr/sbin/pgbouncer")
	const port = 6432 // it only names the socket
	settings := filepath.Join(p.dir, "pgbouncer.ini")
	check(t, os.WriteFile(settings, fmt.Appendf(nil, `[databases]
postgres = host=%s user=sfit
[pgbouncer]
unix_socket_dir = %[1]s
listen_port = %d
auth_type = any
pool_mode = transaction
server_round_robin = 1
`, p.dir, port), 0o644))
	pooler := (&Postgres{bin: "/usr/sbin", dir: p.dir}).command("pgbouncer", settings)
	check(t, pooler.Start())
	t.Cleanup(func() {
		check(t, pooler.Process.Kill())
		_, err := pooler.Process.Wait()
		check(t, err)
	})
	Eventually(t, "PgBouncer listens", func() bool {
		_, err := os.Stat(fmt.Sprintf("%s/.s.PGSQL.%d", p.dir, port))
		return err == nil
	})
	return fmt.Sprintf("postgres://sfit@/postgres?host=%s&port=%d", p.dir, port)
}
