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
	for i, j := range jobs {
		if j.User != caller || !j.HasStarted() {
			continue
		}
		recorded, err := folder.Read(j)
		if err != nil {
			failure = err
		}
		if recorded != nil {
			jobs[i] = j.WithRecording(recorded, slurmsCountLimits)
		}
	}
	if failure != nil {
		s.Notes.Add(fmt.Sprintf("Some of a recording is left out: %v.", failure))
	}
}
