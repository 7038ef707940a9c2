package config

// Digest is the [digest] section.
type Digest struct{}
