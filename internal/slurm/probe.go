package slurm

import (
	"context"
	_ "embed" // for the probe's script
	"os"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/cluster"
	"github.com/sfit-hpc/sfit/internal/job"
)

// probeScript goes to the node's shell on standard input, so the node needs neither sfit nor a shared file system.
//
//go:embed probe.sh
var probeScript string

// probeShell is the command that runs the script. Its name in it lets one probe recognise another.
var probeShell = []string{"/bin/sh", "-s", job.ProbeName}

// NodeView is what a job is doing on one node.
type NodeView struct {
	Node string
	// IsListed is false where the node has no way to tell which processes are the job's.
	IsListed  bool
	Processes []job.Process
	// GPUs are those known to be the job's. OtherGPUs are the rest that the probe could see.
	GPUs, OtherGPUs []job.GPU
}

// ProbeByStep looks at a job's nodes from one step inside its allocation. With an error, it still returns the
// nodes that answered.
func (c *Client) ProbeByStep(ctx context.Context, raw job.Number, nodes []string, version cluster.Version) ([]NodeView, error) {
	count := strconv.Itoa(len(nodes))
	args := []string{
		"--jobid=" + raw.String(), "--job-name=" + job.ProbeName, "--overlap", "--nodelist=" + strings.Join(nodes, ","),
		"--nodes=" + count, "--ntasks=" + count, "--ntasks-per-node=1", "--cpus-per-task=1", "--mem=0", "--cpu-bind=none", "--mpi=none",
		"--chdir=/", "--export=ALL", "--input=all", "--label", "--quiet", "--kill-on-bad-exit=0", "--wait=0",
	}
	const sharesGPUs = 2205 // earlier, --overlap shares only CPUs, and the step would wait for the job's GPUs
	if version != 0 && version < sharesGPUs {
		args = append(args, "--gres=none")
	}
	command := Command{Name: "srun", Args: append(append(args, probeShell...), raw.String())}
	// Called from inside another job, srun would take that job's shape as its own request.
	command.DropEnv = []string{"SLURM_", "SLURMD_", "SRUN_", "CUDA_VISIBLE_DEVICES="}
	for _, name := range []string{"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT"} {
		if value, isSet := os.LookupEnv(name); isSet {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	return c.probe(ctx, command, true)
}

// ProbeBySSH looks at one node through ssh, which must need no password.
func (c *Client) ProbeBySSH(ctx context.Context, raw job.Number, node string) ([]NodeView, error) {
	args := append([]string{"-T", "-x", "-o", "BatchMode=yes", "--", node}, probeShell...)
	return c.probe(ctx, Command{Name: "ssh", Args: append(args, raw.String(), node)}, false)
}

// ProbeHere looks at the node on which sfit runs.
func (c *Client) ProbeHere(ctx context.Context, raw job.Number, node string) ([]NodeView, error) {
	return c.probe(ctx, Command{Name: probeShell[0], Args: []string{probeShell[1], probeShell[2], raw.String(), node}}, false)
}

func (c *Client) probe(ctx context.Context, command Command, labelled bool) ([]NodeView, error) {
	command.Stdin = strings.NewReader(probeScript)
	answer, err := c.Ask(ctx, command)
	return parseProbes(answer.Stdout, labelled), err
}
