package config

// Serve is the [serve] section.
type Serve struct{}
