package render

import (
	"github.com/sfit-hpc/sfit/internal/field"
	"github.com/sfit-hpc/sfit/internal/job"
	"github.com/sfit-hpc/sfit/internal/review"
	"github.com/sfit-hpc/sfit/internal/screen"
)

// printNext ends a report with what to paste, after a blank line of its own.
func printNext(*screen.Screen, job.ID, review.Next) {}

// nextJSON is the "next" member of a job or an array in the JSON of `sfit job`.
func nextJSON(review.Next) field.Value { return field.Value{} }
