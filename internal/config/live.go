package config

// Live is the [live] section.
type Live struct{}
