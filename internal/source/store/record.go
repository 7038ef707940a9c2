package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// recordFormat is the first byte of each record. A new field needs a new format, and a migration, so that older
// releases refuse the store.
const (
	recordFormat = 1
	// withJobstats is recordFormat, and then the summary.
	withJobstats = 2
)

// encode packs one attempt with its steps.
func encode(j *job.Job) []byte {
	c := coder{out: append(make([]byte, 0, 256), recordFormat)}
	c.job(j, j.Cluster)
	if j.Jobstats != nil {
		c.out[0] = withJobstats
		c.summary(j.Jobstats)
	}
	return seal(c.out)
}

func decode(data []byte, cluster string) (*job.Job, error) {
	data, err := unseal(data)
	if err != nil {
		return nil, err
	}
	c := coder{isReading: true, in: string(data)}
	j := new(job.Job)
	switch c.byte() {
	case recordFormat:
		c.job(j, cluster)
	case withJobstats:
		c.job(j, cluster)
		j.Jobstats = new(job.Summary)
		c.summary(j.Jobstats)
	}
	if c.failed || c.in != "" {
		return nil, fmt.Errorf("%w: a job's record cannot be read", ErrDamaged)
	}
	return j, nil
}

// seal appends a checksum. SQLite checks only its own structure, and a damaged figure must not pass for a right one.
func seal(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func intact(sealed []byte) (data []byte, isIntact bool) {
	size := len(sealed) - crc32.Size
	if size < 0 || crc32.ChecksumIEEE(sealed[:size]) != binary.LittleEndian.Uint32(sealed[size:]) {
		return nil, false
	}
	return sealed[:size], true
}

func unseal(sealed []byte) ([]byte, error) {
	data, isIntact := intact(sealed)
	if !isIntact {
		return nil, fmt.Errorf("%w: a checksum is wrong", ErrDamaged)
	}
	return data, nil
}

var (
	one    = units.Known(1)
	noTime = units.Known(time.Duration(0))
	noCPU  = units.Known(units.Seconds(0))
)

func (c *coder) job(j *job.Job, cluster string) {
	c.identity(j)
	text(c, &j.Cluster, cluster)
	text(c, &j.User, "")
	text(c, &j.Group, j.User)
	text(c, &j.Account, "")
	text(c, &j.Partition, "")
	text(c, &j.QOS, "normal")
	text(c, &j.Reservation, "")
	text(c, &j.Name, "")
	text(c, &j.Comment, "")
	text(c, &j.WorkDir, "")
	text(c, &j.StdOut, "")
	text(c, &j.SubmitLine, "")
	text(c, &j.NodeList, "")
	text(c, &j.State, job.Completed)
	text(c, &j.CancelledBy, "")
	c.exit(&j.Exit)
	whole(c, &j.Priority, one, 1)
	c.moment(&j.Submit, time.Time{})
	c.moment(&j.Eligible, j.Submit)
	c.moment(&j.Start, j.Submit)
	c.moment(&j.End, j.Start)
	whole(c, &j.Elapsed, units.Known(j.End.Sub(j.Start)), time.Second)
	whole(c, &j.Suspended, noTime, time.Second)
	whole(c, &j.TimeLimit, noTime, time.Minute)
	c.resources(&j.Requested, &job.Resources{CPUs: one, Nodes: one, GPUs: units.Known(0)})
	c.resources(&j.Allocated, &j.Requested)
	c.flag(&j.MemoryPerCPU)
	fraction(c, &j.TotalCPU, noCPU)
	fraction(c, &j.Energy, units.Known(units.Joules(0)))
	c.flag(&j.StepsLost)

	steps := c.number(int64(len(j.Steps)))
	if c.isReading && steps != 0 {
		c.failed = c.failed || steps < 0 || steps > int64(len(c.in))
		if c.failed {
			return
		}
		j.Steps = make([]job.Step, steps)
	}
	for i := range j.Steps {
		c.step(&j.Steps[i], j, [...]string{job.BatchStep, job.ExternStep, "0"}[min(i, 2)])
	}
}

func (c *coder) summary(s *job.Summary) {
	whole(c, &s.MemoryPeak, units.Known(units.Bytes(0)), units.KiB)
	whole(c, &s.FullestNode, s.MemoryPeak, units.KiB)
	fraction(c, &s.GPUMean, units.Known(units.Ratio(0)))
	whole(c, &s.GPUMemory, units.Known(units.Bytes(0)), units.KiB)
	whole(c, &s.GPUsAtWork, one, 1)
}

func (c *coder) identity(j *job.Job) {
	id := job.ID{
		Number: job.Number(c.number(int64(j.ID.Number))), Kind: job.Kind(c.number(int64(j.ID.Kind))),
		Index: uint32(c.number(int64(j.ID.Index))), Range: j.ID.Range,
	}
	text(c, &id.Range, "")
	raw := units.NonZero(int64(j.Raw))
	whole(c, &raw, units.Known(int64(id.Number)), 1)
	if c.isReading {
		j.ID, j.Raw = id, job.Number(raw.Or(0))
	}
}

func (c *coder) step(s *job.Step, j *job.Job, likelyID string) {
	text(c, &s.ID, likelyID)
	text(c, &s.Name, s.ID)
	text(c, &s.NodeList, j.NodeList)
	text(c, &s.State, job.Completed)
	c.exit(&s.Exit)
	c.moment(&s.Start, j.Start)
	c.moment(&s.End, j.End)
	whole(c, &s.Elapsed, units.Known(s.End.Sub(s.Start)), time.Second)
	c.resources(&s.Allocated, &j.Allocated)
	whole(c, &s.Tasks, one, 1)
	fraction(c, &s.TotalCPU, noCPU)
	fraction(c, &s.SampledCPU, s.TotalCPU)
	fraction(c, &s.BusiestTaskCPU, s.SampledCPU)
	whole(c, &s.MaxRSS, units.Known(units.Bytes(0)), units.KiB)
	whole(c, &s.AveRSS, s.MaxRSS, units.KiB)
	whole(c, &s.TotalRSS, s.MaxRSS, units.KiB)
	fraction(c, &s.GPUUse, units.Known(units.Ratio(0)))
	whole(c, &s.GPUMemory, units.Known(units.Bytes(0)), units.MiB)
}

func (c *coder) resources(r, likely *job.Resources) {
	whole(c, &r.CPUs, likely.CPUs, 1)
	whole(c, &r.Nodes, likely.Nodes, 1)
	whole(c, &r.GPUs, likely.GPUs, 1)
	whole(c, &r.Billing, r.CPUs, 1)
	whole(c, &r.Memory, likely.Memory, units.MiB)
	text(c, &r.GPUType, likely.GPUType)
}

func (c *coder) exit(value *units.Maybe[job.Exit]) {
	exit, known := value.Get()
	t := c.tag(choose(known, exit == job.Exit{}, true))
	if t == tagShort {
		exit = job.Exit{Status: int(c.number(int64(exit.Status))), Signal: int(c.number(int64(exit.Signal)))}
	}
	if c.isReading {
		*value = units.KnownIf(exit, t != tagUnknown)
	}
}
