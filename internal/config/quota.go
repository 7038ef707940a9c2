package config

// Quota is the [quota] section.
type Quota struct{}
