package slurm

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// LoginOf returns the login name of a uid. $USER may be stale after su, and a static binary cannot ask LDAP
// by itself, so accounts that are not local are looked up with getent.
func (c *Client) LoginOf(ctx context.Context, uid int) (string, error) {
	if local, err := os.ReadFile("/etc/passwd"); err == nil {
		if login := loginIn(string(local), uid); login != "" {
			return login, nil
		}
	}
	answer, err := c.Ask(ctx, Command{Name: "getent", Args: []string{"passwd", strconv.Itoa(uid)}})
	if login := loginIn(answer.Stdout, uid); login != "" && err == nil {
		return login, nil
	}
	return "", fmt.Errorf("uid %d has no login name on this host: name a user with --user", uid)
}

func loginIn(passwd string, uid int) string {
	for line := range strings.Lines(passwd) {
		if cells := strings.Split(line, ":"); len(cells) > 2 && cells[2] == strconv.Itoa(uid) {
			return cells[0]
		}
	}
	return ""
}

// GroupName returns the name of a Unix group that is given by its number. Anything else is returned as it is.
func (c *Client) GroupName(ctx context.Context, group string) string {
	if _, err := strconv.ParseUint(group, 10, 32); err != nil {
		return group
	}
	answer, err := c.Ask(ctx, Command{Name: "getent", Args: []string{"group", group}})
	if name, _, isFound := strings.Cut(answer.Stdout, ":"); isFound && err == nil {
		return name
	}
	return group
}
