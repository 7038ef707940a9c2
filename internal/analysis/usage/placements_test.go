package usage

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func placedDay(day int, jobs ...*job.Job) *Summary {
	s := New(Request{By: Placed, Window: units.Window{Since: time.Unix(int64(day)*86400, 0), Until: time.Unix(int64(day+1)*86400, 0)}})
	for _, j := range jobs {
		s.Add(j)
	}
	return s
}

func endedOn(day int, user, nodes string, state job.State) *job.Job {
	return &job.Job{User: user, NodeList: nodes, State: state, Start: time.Unix(1, 0), End: time.Unix(int64(day)*86400, 0)}
}

func TestPlacementsMergeEachRunOnce(t *testing.T) {
	jobs := []*job.Job{
		endedOn(1, "bruno", "n1", job.Failed), endedOn(1, "ana", "n[1-2]", job.Completed), endedOn(2, "ana", "n3", job.NodeFail),
		endedOn(2, "ana", "n1", job.Timeout), endedOn(2, "ana", "n1", job.OutOfMemory), endedOn(3, "ana", "n1", job.Failed),
	}
	merged := New(Request{By: Placed})
	for _, day := range []int{2, 1} {
		part := placedDay(day, jobs...)
		if err := merged.Merge(part.Encode(), part.Window, &job.Filter{Users: []string{"ana"}}); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	p := merged.Placements
	for _, run := range p.Runs {
		got = append(got, fmt.Sprint(p.Owners.All[run.Owner].User, " ", p.NodeLists.All[run.NodeList], " ", run.HasFailed))
	}
	if want := []string{"ana n3 true", "ana n[1-2] false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever can be read must survive being written and read again.
func FuzzMerge(f *testing.F) {
	rows := New(Request{By: Everything})
	rows.Add(endedOn(1, "ana", "n1", job.Failed))
	f.Add(rows.Encode(), false)
	f.Add(placedDay(1, endedOn(1, "ana", "n1", job.Failed)).Encode(), true)
	f.Fuzz(func(t *testing.T, encoded []byte, isPlaced bool) {
		request := Request{By: map[bool]Dimensions{true: Placed, false: Everything}[isPlaced]}
		first, second := New(request), New(request)
		if first.Merge(encoded, units.Window{}, &job.Filter{}) != nil {
			return
		}
		err := second.Merge(first.Encode(), units.Window{}, &job.Filter{})
		if err != nil || len(second.Rows()) != len(first.Rows()) || !slices.Equal(second.Placements.Runs, first.Placements.Runs) {
			t.Errorf("it came back as %+v: %v", second, err)
		}
	})
}
