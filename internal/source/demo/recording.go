package demo

import (
	"io/fs"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing/fstest"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/recordings"
)

// RecordedJob is the one that ran `sfit record`.
const RecordedJob job.Number = 48035

// polishing builds an index on one core, and then works on all, with memory that never stops growing.
// Slurm's peak has the page cache in it.
func polishing() run {
	asked := request{user: User, name: "polish", cpus: 16, memory: 64 * gib, limit: 8 * hour}
	return submitted(RecordedJob, 40*hour, 6*minute, asked, behaviour{takes: 5 * hour, busy: 6.7, peak: 63 * gib})
}

// Recordings is the user's folder of them. It is made when it is first opened.
type Recordings struct{}

// Open implements fs.FS.
func (Recordings) Open(name string) (fs.File, error) { return recordedFiles().Open(name) }

var recordedFiles = sync.OnceValue(func() fstest.MapFS {
	const count, serialShare = 300, 0.6
	runs := recent()
	r := runs[slices.IndexFunc(runs, func(r run) bool { return r.id.Number == RecordedJob })]
	node := recording.Node{Method: recording.CgroupV2, Interval: r.takes / count}
	random := rand.New(rand.NewPCG(uint64(RecordedJob), 1))
	for i := range count {
		done, seconds := float64(i+1)/count, node.Interval.Seconds()
		program, busy, read, written := "build-index", 1.0, 40*math.Exp(-8*done), 2.0
		if done > serialShare {
			program, busy, read, written = "polish", 14.7+1.1*random.Float64(), 60.0, 15.0
		}
		size := func(mebibytes float64) units.Maybe[units.Bytes] {
			return units.Known(units.Bytes(mebibytes * float64(units.MiB)))
		}
		cpu, unsteady := units.Seconds(busy*seconds), 0.7+0.6*random.Float64()
		node.Samples = append(node.Samples, recording.Sample{
			At: r.start().Add(time.Duration(i+1) * node.Interval), Span: node.Interval, CPU: cpu, PeakCPUs: busy,
			Memory: size(min(60000*done, 3000) + 19000*done + 400*random.Float64()),
			Read:   size(read * seconds * unsteady), Written: size(written * seconds * unsteady),
			Programs: []recording.Program{{Name: program, CPU: cpu}},
		})
	}
	name := recordings.Name{Raw: RecordedJob, Began: r.start(), Cluster: Name, Node: r.at(r.end()).NodeList}
	return fstest.MapFS{name.String(): {Data: recordings.Encode(&node)}}
})
