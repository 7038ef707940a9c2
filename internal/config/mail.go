package config

// Mail is the [mail] section.
type Mail struct{}
