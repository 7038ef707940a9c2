package config

// Advice is the [advice] section.
type Advice struct {
	// Risk and Since are the defaults for --risk and --since.
	Risk  Ratio  `toml:"risk"`
	Since string `toml:"since"`
}
