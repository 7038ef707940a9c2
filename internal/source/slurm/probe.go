package slurm

import (
	"context"
	_ "embed" // for the probe's script
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// probeScript is sent to the node's shell, so the node needs neither sfit nor a shared file system.
//
//go:embed probe.sh
var probeScript string

// These commands run the script. The name in them lets one probe recognise another. srun passes on no input until
// every node has answered, so there the script travels in the environment, and a dead node holds up no other.
var (
	probeFromInput       = []string{"/bin/sh", "-s", job.ProbeName}
	probeFromEnvironment = []string{"/bin/sh", "-c", `eval "$PROBE_SCRIPT"`, "sh", job.ProbeName}
)

func isProbe(commandLine string) bool {
	return strings.HasPrefix(commandLine, strings.Join(probeFromInput, " ")) ||
		strings.HasPrefix(commandLine, strings.Join(probeFromEnvironment, " "))
}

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
func (c *Client) ProbeByStep(
	ctx context.Context, id job.ID, raw job.Number, nodes []string, version cluster.Version,
) ([]NodeView, error) {
	command := overlappingStep(nodes)
	args := []string{"--label", "--jobid=" + raw.String()}
	if id.Kind == job.Component {
		args = []string{"--label", "--jobid=" + id.Number.String(), "--het-group=" + strconv.Itoa(int(id.Index))}
	}
	if version != 0 && version < overlapsFully {
		args = append(args, "--gres=none")
	}
	command.Args = slices.Concat(command.Args, args, probeFromEnvironment, []string{raw.String()})
	command.Env = append(command.Env, "PROBE_SCRIPT="+probeScript)
	answer, err := c.Ask(ctx, command)
	return parseProbes(answer.Stdout, true), err
}

// overlapsFully is the first release in which --overlap shares more than CPUs. Earlier, a step waits for GPUs.
const overlapsFully cluster.Version = 2205

// overlappingStep is an srun of one task on each node, beside the job's own steps. It still lacks a job and a program.
func overlappingStep(nodes []string) Command {
	count := strconv.Itoa(len(nodes))
	command := Command{Name: "srun", Args: []string{
		"--job-name=" + job.ProbeName, "--overlap", "--nodelist=" + strings.Join(nodes, ","),
		"--nodes=" + count, "--ntasks=" + count, "--ntasks-per-node=1", "--cpus-per-task=1", "--mem=0", "--cpu-bind=none",
		"--mpi=none", "--chdir=/", "--export=ALL", "--input=none", "--quiet", "--kill-on-bad-exit=0", "--wait=0",
	}}
	// Called from inside a job, srun would take that job's shape as its own request.
	command.DropEnv = []string{"SLURM_", "SLURMD_", "SRUN_", "CUDA_VISIBLE_DEVICES="}
	for _, name := range []string{"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT"} {
		if value, isSet := os.LookupEnv(name); isSet {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	return command
}

// ProbeBySSH looks at one node through ssh, which must need no password.
func (c *Client) ProbeBySSH(ctx context.Context, raw job.Number, node string) ([]NodeView, error) {
	return c.probeThroughInput(ctx, []string{"ssh", "-T", "-x", "-o", "BatchMode=yes", "--", node}, raw, node)
}

// ProbeHere looks at the node on which sfit runs.
func (c *Client) ProbeHere(ctx context.Context, raw job.Number, node string) ([]NodeView, error) {
	return c.probeThroughInput(ctx, nil, raw, node)
}

func (c *Client) probeThroughInput(
	ctx context.Context, launcher []string, raw job.Number, node string,
) ([]NodeView, error) {
	words := slices.Concat(launcher, probeFromInput, []string{raw.String(), node})
	answer, err := c.Ask(ctx, Command{Name: words[0], Args: words[1:], Stdin: strings.NewReader(probeScript)})
	return parseProbes(answer.Stdout, false), err
}
