package config

// Store is the [store] section.
type Store struct {
	// Location is the default for --store: a file, or a postgres:// URL.
	Location string `toml:"location"`
	// Off is the default for --no-store.
	Off bool `toml:"off"`
}
