package config

// Advice is the [advice] section.
type Advice struct{}
