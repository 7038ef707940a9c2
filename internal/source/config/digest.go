package config

import (
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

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
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	var names []string
	for line := range strings.Lines(string(data)) {
		line, _, _ = strings.Cut(line, "#")
		names = append(names, strings.Fields(strings.ReplaceAll(line, ",", " "))...)
	}
	return names, err
}
