package demo

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// condition is what squeue says of a waiting job, beyond its record in accounting.
type condition struct {
	dependency string
	// begin and estimate count from the demo's start.
	begin, estimate time.Duration
}

var conditions = map[job.Number]condition{
	48150: {estimate: 9*hour + 50*minute},
	48152: {estimate: 10 * hour},
	48153: {dependency: "afterok:48130(unfulfilled)"},
	48022: {dependency: "afterok:48020(failed)"},
	48158: {begin: 8 * hour, estimate: 8 * hour},
}

// waiting returns the jobs that stay in the queue.
func waiting() []run {
	pending := func(number job.Number, ago time.Duration, asked request, reason string) run {
		r := submitted(number, ago, 0, asked, behaviour{})
		r.reason = reason
		return r
	}
	annotate := request{user: "ana", name: "annotate", cpus: 2, memory: 8 * gib, limit: hour}
	plot := request{user: "ana", name: "plot", cpus: 1, memory: 2 * gib, limit: 30 * minute}
	dock := request{user: "ana", name: "dock", qos: "grant", cpus: 64, memory: 64 * gib, limit: 3 * units.Day}
	backup := request{user: "bruno", name: "backup", cpus: 1, memory: 2 * gib, limit: 4 * hour}
	montecarlo := request{user: "farah", name: "montecarlo", cpus: 2, memory: 4 * gib, limit: 8 * hour}
	large := galaxy
	large.cpus, large.nodes, large.tasks, large.memory = 384, 6, 384, 1200*gib
	wide := segment
	wide.cpus, wide.gpus = 32, 4
	return []run{
		pending(48022, 47*hour-minute, plot, "DependencyNeverSatisfied"),
		pending(48150, 35*minute, large, "Resources"),
		pending(48152, 20*minute, assemble, "Priority"),
		pending(48153, 19*minute, annotate, "Dependency"),
		pending(48155, 15*minute, dock, "QOSGrpCPUMinutesLimit"),
		pending(48156, 12*minute, wide, "QOSMaxGRESPerUser"),
		pending(48157, 9*minute, montecarlo, "JobHeldUser"),
		pending(48158, 5*minute, backup, "BeginTime"),
	}
}
