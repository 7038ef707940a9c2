package letters

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/view"
)

func (l *letter) addNext(id job.ID, next review.Next) {
	if lead := view.NextLead(id, next); lead != "" {
		l.addAdvice(section{Heading: "What to request", Paragraphs: []string{strings.ReplaceAll(lead, "`", "")}}, next)
	}
}

// addAdvice ends a section with the line to paste, and follows it with the advice's caveats.
func (l *letter) addAdvice(lead section, a *advice.Advice) {
	lead.Paste = []string{"#SBATCH " + a.Sbatch()}
	for _, note := range a.Notes {
		lead.Remarks = append(lead.Remarks, view.AdviceNote(note))
	}
	l.add(lead)
	if split := a.Split; split != nil {
		l.add(section{
			Paragraphs: sentence("That is sized for the largest %s. If the same ones are large next time, submit two arrays:",
				units.Plural(split.Large.Count(), "task")),
			Paste: []string{
				strings.TrimSpace("#SBATCH --array=" + split.Usual.String() + " " + sbatch.Join(split.Options)),
				strings.TrimSpace("#SBATCH --array=" + split.Large.String() + " " + a.Sbatch()),
			},
		})
	}
}

func capitalized(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
