package notify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// MostRecipients keeps one job from mailing a crowd.
const MostRecipients = 20

// addressPattern is narrower than the standard. It has no room for an option (-), a pipe (|), a file (/), a route
// (% and !), a space or a line break.
var addressPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_+'=-]*(\.[A-Za-z0-9_+'=-]+)*` +
		`(@[A-Za-z0-9][A-Za-z0-9-]*(\.[A-Za-z0-9][A-Za-z0-9-]*)*)?$`)
})

// CheckAddress accepts name@domain, or a bare login.
func CheckAddress(address string) error {
	const longest = 254
	if len(address) > longest || !addressPattern().MatchString(address) {
		return fmt.Errorf("%.80q is neither a mail address nor a login", address)
	}
	return nil
}

// SplitRecipients returns each item of a comma list once, unchecked. Those past MostRecipients stay together
// as one item, which no check passes.
func SplitRecipients(list string) []string {
	var recipients []string
	for _, item := range strings.SplitN(list, ",", MostRecipients+1) {
		item = strings.TrimSpace(item)
		if item != "" && !slices.Contains(recipients, item) {
			if len(recipients) == MostRecipients {
				item = fmt.Sprintf("(more than %d recipients) %s", MostRecipients, item)
			}
			recipients = append(recipients, item)
		}
	}
	return recipients
}
