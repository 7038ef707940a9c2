package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/recordings"
)

// AddRecordings replaces each of the caller's own jobs that was recorded by a copy that has its recording.
// The records themselves may be shared with a store, or with another request.
func (s *Session) AddRecordings(ctx context.Context, jobs []*job.Job) {
	s.addRecordings(ctx, jobs, func(*job.Recorded) {})
}

// AddRecordedPeaks is AddRecordings for a history: it keeps only each summary.
func (s *Session) AddRecordedPeaks(ctx context.Context, jobs []*job.Job) {
	s.addRecordings(ctx, jobs, func(r *job.Recorded) { *r = job.Recorded{Summary: r.Summary} })
}

// MayBeRecorded returns a quick test for the jobs to which a recording could be added.
func (s *Session) MayBeRecorded() func(*job.Job) bool {
	if s.Recordings != nil {
		if folder, err := recordings.List(s.Recordings); err == nil { // adding them tells of a failure
			return folder.Has
		}
	}
	return func(*job.Job) bool { return false }
}

func (s *Session) addRecordings(ctx context.Context, jobs []*job.Job, trim func(*job.Recorded)) {
	const mostRead = 500 // the last in the list, so that a busy file server is asked for no more
	if s.Recordings == nil {
		return
	}
	folder, err := recordings.List(s.Recordings)
	if err != nil {
		s.Notes.Add(fmt.Sprintf("Your recordings cannot be listed, so these are Slurm's figures: %v.", err))
		return
	}
	if !slices.ContainsFunc(jobs, folder.Has) {
		return
	}
	caller, err := s.Caller()
	if err != nil {
		return
	}
	slurmsCountLimits := s.Facts(ctx).HasFlag("JobAcctGatherParams", "OverMemoryKill")
	var failure error
	read := 0
	for i, j := range slices.Backward(jobs) {
		if j.User != caller || !j.HasStarted() || j.Recorded != nil || read == mostRead {
			continue
		}
		recorded, err := folder.Read(j)
		if err != nil {
			failure = err
		}
		if recorded != nil {
			jobs[i] = j.WithRecording(recorded, slurmsCountLimits)
			trim(jobs[i].Recorded)
			read++
		}
	}
	if failure != nil {
		s.Notes.Add(fmt.Sprintf("Some of a recording is left out: %v.", failure))
	}
}
