package config

import (
	"os"
	"path/filepath"
	"strings"
)

// Store is the [store] section.
type Store struct {
	// Location is the default for --store: a file, or a postgres:// URL.
	Location string `toml:"location"`
	// Off is the default for --no-store.
	Off bool `toml:"off"`
}

// ExpandHome lets a site's settings name a file in each user's home, as ~/file.
func ExpandHome(path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome && os.Getenv("HOME") != "" {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return path
}
