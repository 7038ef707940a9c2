package slurm

import (
	"context"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// ClientVersion returns the release of the Slurm commands on this host, such as "22.05.8". No daemon is asked.
func (c *Client) ClientVersion(ctx context.Context) (string, error) {
	answer, err := c.Ask(ctx, Command{Name: "scontrol", Args: []string{"--version"}})
	version := strings.TrimSpace(answer.Stdout)
	return version[strings.LastIndexByte(version, ' ')+1:], err
}

// parseConfig reads the "Key = value" lines of scontrol's and sacctmgr's `show config`.
func parseConfig(text string) map[string]string {
	config := map[string]string{}
	for line := range strings.Lines(text) {
		if key, value, isSetting := strings.Cut(line, "="); isSetting {
			config[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
		}
	}
	return config
}

func parsePartitions(text string) []cluster.Partition {
	var partitions []cluster.Partition
	for _, record := range strings.Split(text, "PartitionName=")[1:] {
		settings := map[string]string{}
		for pair := range strings.FieldsSeq("PartitionName=" + record) {
			key, value, _ := strings.Cut(pair, "=")
			settings[key] = value
		}
		partition := cluster.Partition{
			Name: settings["PartitionName"], IsDefault: settings["Default"] == "YES", Settings: settings,
			MaxMemPerCPU: mebibytes(settings["MaxMemPerCPU"]), MaxMemPerNode: mebibytes(settings["MaxMemPerNode"]),
			DefMemPerCPU: mebibytes(settings["DefMemPerCPU"]),
		}
		if limit, err := units.ParseTimeLimit(settings["MaxTime"]); err == nil {
			partition.MaxTime = limit
		}
		if qos := settings["QoS"]; qos != "N/A" {
			partition.QOS = qos
		}
		partitions = append(partitions, partition)
	}
	return partitions
}

// mebibytes is unknown for UNLIMITED, 0 and a missing value alike.
func mebibytes(text string) units.Maybe[units.Bytes] {
	size, err := units.ParseBytes(text, units.MiB)
	return units.KnownIf(size, err == nil && size > 0)
}
