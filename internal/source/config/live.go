package config

import "fmt"

// Live is the [live] section.
type Live struct {
	// Interval is the time between two refreshes of `sfit top`.
	Interval Duration `toml:"interval"`
	Probe    Probe    `toml:"probe"`
}

// Probe is how `sfit ps` reaches a job's nodes. The default is "srun".
type Probe string

// ProbeSSH logs in to each node, and so takes no step number.
const ProbeSSH Probe = "ssh"

// UnmarshalText reads the setting.
func (p *Probe) UnmarshalText(text []byte) error { return p.Set(string(text)) }

// Set reads the flag.
func (p *Probe) Set(text string) error {
	*p = Probe(text)
	if *p != "srun" && *p != ProbeSSH {
		return fmt.Errorf("%q is not a way to reach the nodes: write srun or ssh", text)
	}
	return nil
}

func (p *Probe) String() string { return string(*p) }

// Type names the flag's value in help.
func (*Probe) Type() string { return "way" }
