package live

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// rig follows the demo on a test's own clock, and stands between it and the monitor.
type rig struct {
	cluster *demo.Cluster
	mutex   sync.Mutex
	// hangs picks the calls that never answer.
	hangs    func(line string) bool
	calls    []string
	snapshot *Snapshot
	inView   func(*Row) bool
}

func (r *rig) Run(ctx context.Context, command slurm.Command, stdout io.Writer) (string, error) {
	line := command.Name + " " + strings.Join(command.Args, " ")
	r.mutex.Lock()
	r.calls = append(r.calls, line)
	hangs := r.hangs != nil && r.hangs(line)
	r.mutex.Unlock()
	if hangs {
		<-ctx.Done()
		return "", context.Cause(ctx)
	}
	return r.cluster.Run(ctx, command, stdout)
}

func follow(t *testing.T, inView func(*Row) bool, test func(r *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{cluster: demo.New(time.Now), inView: inView}
		budget := NewBudget(r, r.cluster.Now, DefaultInterval)
		client := &slurm.Client{Runner: budget}
		m := &Monitor{Client: client, Accounting: &history.Cluster{Client: client}, User: demo.User, Now: r.cluster.Now}
		if err := m.Refresh(t.Context()); err != nil {
			t.Fatal(err)
		}
		go m.Follow(t.Context(), time.Tick(DefaultInterval), budget, func(snapshot *Snapshot) {
			r.mutex.Lock()
			defer r.mutex.Unlock()
			r.snapshot = snapshot
			m.Watch(slices.DeleteFunc(Arrange(snapshot.Rows, Order{}, Search{}), func(row *Row) bool { return !r.inView(row) }))
		})
		test(r)
	})
}

func everything(*Row) bool { return true }

// after lets time pass with some calls hanging, and returns the snapshot then.
func (r *rig) after(wait time.Duration, hangs func(line string) bool) *Snapshot {
	r.mutex.Lock()
	r.hangs = hangs
	r.mutex.Unlock()
	time.Sleep(wait)
	synctest.Wait()
	return r.snapshot
}

func (r *rig) count(prefix, suffix string) (calls int) {
	for _, line := range r.calls {
		if strings.HasPrefix(line, prefix) && strings.HasSuffix(line, suffix) {
			calls++
		}
	}
	return calls
}

func rowOf(snapshot *Snapshot, number job.Number) *Row {
	return snapshot.Rows[slices.IndexFunc(snapshot.Rows, func(r *Row) bool { return r.ID.Number == number })]
}

const assemble, train, align, sweep, lattice = 48130, 48131, 48135, 48140, 48005

func TestRowsTakeTurnsWithinTheBudget(t *testing.T) {
	follow(t, everything, func(r *rig) {
		snapshot := r.after(5*time.Minute-time.Second, nil)
		requests := 2*r.count("squeue", "") + 3*(r.count("sstat", "")+r.count("sinfo", "")) + r.count("scontrol", "")
		if requests > 300 || requests < 225 {
			t.Errorf("%d requests in 300 s", requests)
		}
		for _, row := range snapshot.Rows {
			if age := r.cluster.Now().Sub(row.Use.At); row.State == job.Running && !row.IsHidden && !row.IsArray() && age > 30*time.Second {
				t.Errorf("%s was last sampled %s ago", row.ID, age)
			}
		}
		if counts := Count(rowOf(snapshot, sweep)); counts.Sampled != 4 || counts.Running != 4 || counts.Waiting != 32 {
			t.Errorf("the array has %+v", counts)
		}
		if cpu := rowOf(snapshot, assemble).Use.CPU.Or(0); cpu < 14.3 || cpu > 14.5 {
			t.Errorf("14.4 busy cores read as %.2f", cpu)
		}
		if !rowOf(snapshot, lattice).IsHidden || r.count("sstat", "=48005") > 0 || r.count("srun", "") > 0 {
			t.Errorf("another user's job was asked about, or a job was probed")
		}
	})
}

func TestOnlyRowsInViewAreSampled(t *testing.T) {
	follow(t, func(row *Row) bool { return row.ID.Number == train }, func(r *rig) {
		r.after(59*time.Second, nil)
		if all, own := r.count("sstat", ""), r.count("sstat", "=48131"); all != own || own != 6 {
			t.Errorf("%d samples in six refreshes, %d of them of the row in view", all, own)
		}
	})
}

func TestAnEndedJobStaysAfterTheControllerForgetsIt(t *testing.T) {
	follow(t, everything, func(r *rig) {
		if row := rowOf(r.after(9*time.Minute, nil), align); row.State != job.Completed || !row.Use.At.IsZero() {
			t.Errorf("it is %s, with figures from %s", row.State, row.Use.At)
		}
	})
}

func TestSilenceLeavesTheLastFigures(t *testing.T) {
	follow(t, func(row *Row) bool { return row.ID.Number == train || row.ID.Number == assemble }, func(r *rig) {
		before := r.after(35*time.Second, nil)
		during := r.after(time.Minute, func(string) bool { return true })
		if !errors.Is(during.Failure, slurm.ErrNoAnswer) || !during.At.Equal(before.At) || rowOf(during, train).Use != rowOf(before, train).Use {
			t.Errorf("with a silent controller: %+v", during)
		}

		during = r.after(time.Minute, func(line string) bool { return strings.HasPrefix(line, "sstat") && strings.HasSuffix(line, "=48131") })
		dead, well := rowOf(during, train).Use, rowOf(during, assemble).Use
		if during.Failure != nil || dead.Failure == "" || dead.Memory != rowOf(before, train).Use.Memory {
			t.Errorf("the job on a dead node: %v, %+v", during.Failure, dead)
		}
		if well.Failure != "" || r.cluster.Now().Sub(well.At) > 2*DefaultInterval {
			t.Errorf("the job on another node: %+v", well)
		}

		asked := r.count("sacct ", "")
		after := rowOf(r.after(2*time.Minute, func(line string) bool { return strings.HasPrefix(line, "sacct") }), train).Use
		if asked = r.count("sacct ", "") - asked; after.Failure != "" || !after.CPU.IsKnown() || asked > 3 {
			t.Errorf("with silent accounting, asked %d times: %+v", asked, after)
		}
	})
}

func TestArrange(t *testing.T) {
	follow(t, everything, func(r *rig) {
		rows := r.after(time.Minute, nil).Rows
		for _, test := range []struct {
			order      string
			isReversed bool
			search     string
			want       string
		}{
			{"state", false, "ASSEMBLE", "48130 48152"},
			{"cpu", false, "running gpu", "48131 48138 48128"},
			{"cpu", true, "running gpu", "48138 48131 48128"}, // unknown stays last
			{"name", false, "ana pending", "48153 48152 48155 48022 48140"},
			{"id", true, "galaxy", "48150 48125"},
			{"id", false, "never be met", "48022"},
		} {
			order, err := ParseOrder(test.order)
			order.IsReversed = test.isReversed
			var got []string
			for _, row := range Arrange(rows, order, Search{test.search, why.Words}) {
				got = append(got, row.ID.Number.String())
			}
			if err != nil || strings.Join(got, " ") != test.want {
				t.Errorf("%+v: got %v, %v", test, got, err)
			}
		}
	})
}
