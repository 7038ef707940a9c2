package view

import (
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// nothingFits names the filters that left no job. Without any, only the period can be the cause.
func nothingFits(scope app.Scope) string {
	given := filters(scope)
	if len(scope.Users) > 0 {
		given = slices.Insert(given, 0, "of "+strings.Join(scope.Users, ", "))
	}
	if len(given) == 0 {
		return "No job ran in this period. Try a longer one."
	}
	return "No job " + strings.Join(given, ", ") + " ran in this period. Check the filters, or choose another period."
}

// whyNothing is for a page, where the filters are controls that may have been set long before.
func whyNothing(scope app.Scope) doc.Section {
	return doc.Section{IsExtra: true, Blocks: blocks(doc.Aside(nothingFits(scope)))}
}
