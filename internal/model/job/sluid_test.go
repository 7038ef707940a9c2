package job_test

import (
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Slurm 26.05 gave this id to a job that was submitted at 2026-12-29 04:57:58 UTC.
const realSLUID = "s6SXMB02K3EE00"

var sluidSubmitted = time.Date(2026, 12, 29, 4, 57, 58, 0, time.UTC)

func TestASLUIDIsAReference(t *testing.T) {
	for _, text := range []string{realSLUID, realSLUID + ".batch", realSLUID + ";lab"} {
		ref, err := job.ParseRef(text)
		if err != nil || ref.String() != realSLUID || ref.Number != 0 {
			t.Errorf("%s: got %v, %v", text, ref, err)
		}
	}
	for _, text := range []string{"s6SXMB02K3EE0", "s6SXMB02K3EE000", "s6SXMB02K3EU00", "s0000000000000", "segmentation01"} {
		if ref, err := job.ParseRef(text); err == nil {
			t.Errorf("%s: got %v", text, ref)
		}
	}
	if late := job.ParseSLUID(realSLUID).Made().Sub(sluidSubmitted); late < 0 || late > 2*time.Minute {
		t.Errorf("it was made %s after its job", late)
	}
}

func TestASLUIDDoesNotNameALaterJobWithItsNumber(t *testing.T) {
	id := job.ID{Number: 4}
	meant := &job.Job{ID: id, Raw: 4, State: job.Completed, Submit: sluidSubmitted}
	later := &job.Job{ID: id, Raw: 4, State: job.Completed, Submit: sluidSubmitted.AddDate(1, 0, 0)}
	ref := job.Ref{ID: id, SLUID: job.ParseSLUID(realSLUID)}
	if got := ref.Pick([]*job.Job{meant, later}); len(got) != 1 || !got[0].Submit.Equal(sluidSubmitted) {
		t.Errorf("got %+v", got)
	}
	if got := ref.Pick([]*job.Job{later}); len(got) != 0 {
		t.Errorf("got %+v", got)
	}
}

func FuzzParseSLUID(f *testing.F) {
	f.Add(realSLUID)
	f.Fuzz(func(t *testing.T, text string) {
		if id := job.ParseSLUID(text); job.ParseSLUID(id.String()) != id {
			t.Errorf("%q reads as %s, which does not read back", text, id)
		}
	})
}
