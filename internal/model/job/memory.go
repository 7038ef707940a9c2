package job

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// memoryPeak returns the job's total, the bound on its fullest node, and how far the total can be trusted.
func (j *Job) memoryPeak() (total, fullestNode units.Maybe[units.Bytes], basis Basis) {
	total = HighestSum(j.Steps, func(s *Step) units.Maybe[units.Bytes] {
		peak, _ := s.MemoryPeak()
		return peak
	})
	basis, measured := j.memoryBasis(total.Or(0))
	if !measured {
		return units.Maybe[units.Bytes]{}, units.Maybe[units.Bytes]{}, ""
	}
	if j.Nodes().Or(1) <= 1 {
		return total, total, basis
	}
	return total, HighestSum(j.Steps, j.fullestNodeOf), basis
}

func (j *Job) memoryBasis(total units.Bytes) (basis Basis, measured bool) {
	var sum units.Bytes
	workSampled, workMissed, untimed := false, false, false
	basis = Measured
	for i := range j.Steps {
		step := &j.Steps[i]
		if step.IsProbe() {
			continue
		}
		peak, stepBasis := step.MemoryPeak()
		size := peak.Or(0)
		if size == 0 {
			if step.ID != ExternStep {
				workMissed = true
				if 2*step.Elapsed.Or(0) > j.Elapsed.Or(0) && step.IsLaunched() {
					basis = basis.worse(LowerBound)
				}
			}
			continue
		}
		_, _, timed := step.interval()
		sum, untimed = sum+size, untimed || !timed
		workSampled = workSampled || step.ID != ExternStep
		basis = basis.worse(stepBasis)
	}
	// Without their times, steps of some size may have run side by side.
	if untimed && sum > total+total/10 {
		basis = basis.worse(LowerBound)
	}
	if j.lacksSteps() {
		basis = basis.worse(LowerBound)
	}
	// The extern step alone says nothing of work that ran in a step that was never sampled.
	return basis, total > 0 && (workSampled || !workMissed)
}

// lacksSteps reports whether the job's row has clearly more CPU time than its steps, whose sum it is: some were cut
// from the file, or filtered out.
func (j *Job) lacksSteps() bool {
	var ofSteps units.Maybe[units.Seconds]
	for i := range j.Steps {
		ofSteps = units.Sum(ofSteps, j.Steps[i].CPUUsed())
	}
	lostToRounding := units.Seconds(len(j.Steps) + 1)
	return ofSteps.IsKnown() && ofSteps.Or(0)+lostToRounding < 0.9*j.TotalCPU.Or(0)
}

// fullestNodeOf bounds a step's use of any one node. Slurm records neither that, nor where the tasks ran.
func (j *Job) fullestNodeOf(s *Step) units.Maybe[units.Bytes] {
	total, _ := s.MemoryPeak()
	largest, largestKnown := s.MaxRSS.Get()
	tasks, tasksKnown := s.Tasks.Get()
	nodes := s.Allocated.Nodes.Else(j.Nodes()).Or(1)
	if !largestKnown || !tasksKnown || nodes <= 1 || s.ID == BatchStep {
		return total
	}
	perNode := (tasks + nodes - 1) / nodes
	// Slurm fills the first node first, and the batch step shows how many CPUs that node gave.
	batch, cpus := j.Step(BatchStep), s.Allocated.CPUs.Or(0)
	if batch != nil && cpus > 0 && batch.Allocated.CPUs.Or(cpus) < cpus {
		perNode = max(perNode, min(batch.Allocated.CPUs.Or(0)*tasks/cpus, tasks-nodes+1))
	}
	return units.Known(min(total.Or(0), largest*units.Bytes(perNode)))
}

// interval returns the seconds in which a step ran, the last one left out.
func (s *Step) interval() (start, end int64, known bool) {
	start = s.Start.Unix()
	switch {
	case s.Start.IsZero():
		return 0, 0, false
	case s.State.IsActive():
		end = math.MaxInt64
	case s.End.IsZero():
		end = start + int64(s.Elapsed.Or(0).Seconds())
	default:
		end = s.End.Unix()
	}
	return start, end, end > start
}

// HighestSum returns the highest sum of a figure over steps that ran at the same moment, and never less than
// the largest step. The largest step alone understates parallel steps; adding them all overstates serial ones.
func HighestSum[T units.Number](steps []Step, figure func(*Step) units.Maybe[T]) units.Maybe[T] {
	type change struct {
		at int64
		by T
	}
	var highest units.Maybe[T]
	changes := make([]change, 0, 8)
	for i := range steps {
		step := &steps[i]
		if step.IsProbe() {
			continue
		}
		value := figure(step)
		highest = units.Max(highest, value)
		if start, end, timed := step.interval(); timed && value.Or(0) > 0 {
			changes = append(changes, change{start, value.Or(0)}, change{end, -value.Or(0)})
		}
	}
	// Ends sort before starts: a step that starts in the second another ends does not overlap it.
	slices.SortFunc(changes, func(a, b change) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return cmp.Compare(a.by, b.by)
	})
	var sum T
	for _, c := range changes {
		sum += c.by
		highest = units.Max(highest, units.Known(sum))
	}
	return highest
}
