package script

import (
	"errors"
	"regexp"
	"strings"
)

// WithFirstCommand returns a shell script that runs a command before its own. The command shares the line of the
// script's first, so that line numbers in error messages stay right.
func WithFirstCommand(text, command string) (string, error) {
	if !regexp.MustCompile(`^#!\s*\S*/(env +(-S +)?)?(ba|da|k|z)?sh(\s|$)`).MatchString(text) {
		return "", errors.New("this works only for sh, bash, ksh and zsh: run `sfit record` in the script yourself")
	}
	at := 0
	for line := range strings.Lines(text) {
		if words := strings.TrimSpace(line); words != "" && words[0] != '#' {
			return text[:at] + command + "; " + text[at:], nil
		}
		at += len(line)
	}
	return text, nil
}
