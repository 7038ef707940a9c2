package config

// Serve is the [serve] section.
type Serve struct {
	// Listen is a loopback address with its port, or unix:PATH.
	Listen string `toml:"listen"`
	// Refresh is the time between syncs.
	Refresh Duration `toml:"refresh"`

	// The rest is for --proxy. UserHeader is where the proxy puts the login,
	// and SecretFile holds what it sends in X-Sfit-Secret.
	UserHeader string `toml:"user_header"`
	SecretFile string `toml:"secret_file"`
	// Admins see everything, as Slurm's operators and administrators do.
	Admins []string `toml:"admins"`
	// Hosts are the names by which browsers reach the server, besides localhost.
	Hosts []string `toml:"hosts"`
}
