package slurm

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Update returns the call of scontrol that changes a node or a partition.
func (c *Client) Update(settings ...string) Command {
	return c.command("scontrol", append([]string{"update"}, settings...)...)
}

// Manage returns the call of sacctmgr that changes the accounting database, without its own question.
func Manage(words ...string) Command {
	return Command{Name: "sacctmgr", Args: append([]string{"--immediate"}, words...)}
}

var plainWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)
})

// Line writes the command so that it can be pasted into a shell.
func (c Command) Line() string {
	words := []string{c.Name}
	for _, arg := range c.Args {
		key, value, isSetting := strings.Cut(arg, "=")
		if isSetting && plainWord().MatchString(key) {
			words = append(words, key+"="+ShellWord(value))
		} else {
			words = append(words, ShellWord(arg))
		}
	}
	return strings.Join(words, " ")
}

// ShellWord quotes text where a shell would otherwise act on it.
func ShellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// AdminLevel is a user's rights over every cluster of an accounting database.
type AdminLevel string

// Administrator may change anything.
const Administrator AdminLevel = "Administrator"

// Membership is what the accounting database says of a user on one cluster.
type Membership struct {
	// Exists says that the database has the user, on any cluster.
	Exists bool
	Level  AdminLevel
	// DefaultAccount and Accounts are those on the cluster.
	DefaultAccount string
	Accounts       []string
}

// MembershipOf looks a user up.
func (c *Client) MembershipOf(ctx context.Context, user, cluster string) (Membership, error) {
	var member Membership
	rows, err := c.managerRows(ctx, "user", "name="+user, "format=User,AdminLevel")
	if err != nil || len(rows) == 0 || len(rows[0]) < 2 {
		return member, err
	}
	member.Exists, member.Level = true, AdminLevel(rows[0][1])
	rows, err = c.managerRows(ctx, "user", "name="+user, "cluster="+cluster, "withassoc",
		"format=Cluster,DefaultAccount,Account")
	for _, row := range rows {
		if len(row) == 3 && row[0] == cluster && !slices.Contains(member.Accounts, row[2]) {
			member.DefaultAccount, member.Accounts = row[1], append(member.Accounts, row[2])
		}
	}
	return member, err
}

// Clusters names every cluster in the accounting database.
func (c *Client) Clusters(ctx context.Context) ([]string, error) {
	rows, err := c.managerRows(ctx, "cluster", "format=Cluster")
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row[0]
	}
	return names, err
}

// QOSsWithFlag names each QOS that has a flag, such as PartitionTimeLimit.
func (c *Client) QOSsWithFlag(ctx context.Context, flag string) ([]string, error) {
	rows, err := c.managerRows(ctx, "qos", "format=Name,Flags")
	var names []string
	for _, row := range rows {
		if len(row) == 2 && slices.Contains(strings.Split(row[1], ","), flag) {
			names = append(names, row[0])
		}
	}
	return names, err
}

func (c *Client) managerRows(ctx context.Context, words ...string) ([][]string, error) {
	answer, err := c.Ask(ctx,
		Command{Name: "sacctmgr", Args: append([]string{"--noheader", "--parsable2", "show"}, words...)})
	var rows [][]string
	for line := range strings.Lines(answer.Stdout) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), "|"))
	}
	return rows, err
}

// HasLogin reports whether this host knows a login, in its own files or a directory service.
func (c *Client) HasLogin(ctx context.Context, login string) (bool, error) {
	answer, err := c.Ask(ctx, Command{Name: "getent", Args: []string{"passwd", login}})
	const notFound = 2
	if code, exited := ExitCodeOf(err); exited && code == notFound {
		return false, nil
	}
	return strings.HasPrefix(answer.Stdout, login+":"), err // getent also takes a uid
}

// ExitCodeOf returns the exit code of a program that failed by itself.
func ExitCodeOf(err error) (code int, exited bool) {
	var exit interface{ ExitCode() int }
	if !errors.As(err, &exit) {
		return 0, false
	}
	return exit.ExitCode(), true
}
