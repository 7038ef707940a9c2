package config

import "strings"

// Digest is the [digest] section.
type Digest struct {
	Period Duration `toml:"period"`
	// A user gets mail whose jobs left at least so many core-hours unused, and at least this share of those they held.
	UnusedCoreHours float64 `toml:"unused_core_hours"`
	UnusedShare     Ratio   `toml:"unused_share"`

	OptOut     []string `toml:"opt_out"`
	OptOutFile string   `toml:"opt_out_file"`
	// Admins get the summary.
	Admins []string `toml:"admins"`
}

// ReadNames reads a file of logins, set apart by lines, spaces or commas. A # starts a comment.
func ReadNames(path string) ([]string, error) {
	text, err := readText(path)
	var names []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		names = append(names, strings.Fields(strings.ReplaceAll(line, ",", " "))...)
	}
	return names, err
}
