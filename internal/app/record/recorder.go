package record

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/source/recordings"
	"github.com/sfit-hpc/sfit/internal/source/sampler"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Run is the recorder of this node. The first node's also starts those of the others. It takes the process over,
// and returns when the job ends or a sample cannot be written. Tell says what it goes on without.
func Run(runner slurm.Runner, request Request, tell func(error)) error {
	at, err := here()
	if err != nil {
		return err
	}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, stop := takeOverProcess(request.Leader.PID == 0)
	defer stop()
	claim, isFirst := at.claim(request.Interval)
	if !isFirst {
		return nil
	}
	defer claim.Close() //nolint:errcheck // it holds nothing but its name

	began, gpus := time.Now(), sampler.NewGPUs(at.gpus)
	source, err := sampler.New("/", os.Getpid(), at.Membership, began)
	if err != nil {
		return err
	}
	file, err := recordings.Create(request.Dir,
		recordings.Name{Raw: at.raw, Began: began, Cluster: request.Cluster, Node: at.Node},
		recording.Node{Method: source.Method(), Interval: request.Interval, GPUs: gpus.Count()})
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // each sample has been synced

	if gpus.Count() > 0 {
		command := slurm.Command{Name: "nvidia-smi", Args: gpus.Arguments(request.Interval)}
		helpers.Go(func() { runner.Run(ctx, command, gpus) }) //nolint:errcheck // the GPUs are then unknown
	}
	if request.Leader.PID != 0 {
		helpers.Go(func() { recordings.Prune(request.Dir, began) }) //nolint:errcheck // a later job tries again
	}
	if !at.isStep {
		helpers.Go(func() {
			if err := at.recordOthers(ctx, runner, request); err != nil {
				tell(fmt.Errorf("only %s is recorded: %w", at.Node, err))
			}
		})
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(request.Interval): // a ticker would catch up after a stall, with too short a sample
		}
		sample := source.Sample(time.Now())
		if request.Leader.PID != 0 && !request.Leader.IsAlive() {
			return nil
		}
		gpus.AddTo(&sample)
		if err := file.Add(sample); err != nil {
			return err
		}
	}
}

// takeOverProcess makes the recorder small, and deaf to the signals that are meant for the job. A step must still
// end on SIGTERM, or Slurm would wait for it.
func takeOverProcess(isOwnStep bool) (context.Context, context.CancelFunc) {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(50)
	releaseCode()
	signal.Reset()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM) // unlike Ignore, this leaves its children mortal
	signal.Ignore(syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPIPE)
	if isOwnStep {
		return signal.NotifyContext(context.Background(), syscall.SIGTERM)
	}
	return context.WithCancel(context.Background())
}

// releaseCode gives back the pages of code that only the start of sfit needed, since Slurm may count them as the
// job's memory. The kernel maps again those that are used.
func releaseCode() {
	self, err := procfs.Self()
	if err != nil {
		return
	}
	maps, _ := self.ProcMaps() //nolint:errcheck // the recorder is then a little larger
	for _, m := range maps {
		if m.Perms.Execute && !m.Perms.Write && m.Inode != 0 {
			//nolint:errcheck // as above
			syscall.Syscall(syscall.SYS_MADVISE, m.StartAddr, m.EndAddr-m.StartAddr, syscall.MADV_DONTNEED)
		}
	}
}

// claim makes this the job's only recorder on the node. The name of an abstract socket is a lock that needs no file,
// and ends with its process. An earlier step's recorder may hold it for one more interval.
func (p place) claim(interval time.Duration) (_ io.Closer, isFirst bool) {
	const tries = 15
	name := fmt.Sprintf("@sfit-record-%d-%s-%s-%x", os.Getuid(), p.JobID, p.Node, crc32.ChecksumIEEE([]byte(p.Conf)))
	for range tries {
		lock, err := net.ListenPacket("unixgram", name)
		if err == nil {
			return lock, true
		}
		time.Sleep(interval / 10)
	}
	return nil, false
}

// recordOthers returns when the job ends, which srun takes for a failure. The report names any node that is missing.
func (p place) recordOthers(ctx context.Context, runner slurm.Runner, request Request) error {
	nodes, err := hostlist.Expand(p.nodeList)
	nodes = slices.DeleteFunc(nodes, func(node string) bool { return node == p.Node })
	if err != nil || len(nodes) == 0 {
		return err
	}
	request.Leader = sampler.Leader{}
	words, err := request.commandLine()
	if err != nil {
		return err
	}
	err = slurm.RunBeside(ctx, runner, p.raw, nodes, words)
	if errors.Is(err, slurm.ErrCannotOverlap) || errors.Is(err, slurm.ErrNotInstalled) {
		return err
	}
	return nil
}
