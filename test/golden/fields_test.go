package golden_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/letters"
)

// fields has, for each object in a command's JSON, the type of each of its members.
type fields map[string]map[string]string

func (f fields) add(path string, value any) (kind string) {
	switch value := value.(type) {
	case map[string]any:
		if f[path] == nil {
			f[path] = map[string]string{}
		}
		for name, member := range value {
			if kind := f.add(strings.TrimPrefix(path+"."+name, "."), member); kind != "" || f[path][name] == "" {
				f[path][name] = kind
			}
		}
		return "object"
	case []any:
		for _, item := range value {
			f.add(path+"[]", item)
		}
		return "list"
	}
	return map[string]string{"string": "text", "float64": "number", "bool": "boolean"}[fmt.Sprintf("%T", value)]
}

func writeFields(t *testing.T, page *strings.Builder) {
	page.WriteString("# JSON and CSV fields\n\nThese are the fields of each command on the demo, " +
		"by the object that holds them. One with no type is null there.\n" +
		"[The conventions](conventions.md#output) hold for all, and a " +
		"[command's help](commands.md) says what its columns mean.\n")
	objects, headers, root := map[string]fields{}, map[string]string{}, cli.Commands()
	for _, a := range slices.Concat(answers(), rareAnswers(t)) {
		words := strings.Fields(a.asked)
		if a.asked == "GET /api/status" {
			words = []string{"sfit", "serve"}
		}
		cmd, rest, err := root.Find(words[1:])
		if words[0] != "sfit" || err != nil {
			continue
		}
		name := cmd.CommandPath()
		if cmd == root && len(rest) > 0 {
			name = "sfit job"
		} else if name == "sfit serve" {
			name = "/api/status"
		}
		if a.form == "json" {
			var document any
			check(json.Unmarshal([]byte(a.stdout), &document))
			if objects[name] == nil {
				objects[name] = fields{}
			}
			objects[name].add("", document)
		} else if a.form == "csv" && headers[name] == "" {
			header := regexp.MustCompile(`.*`).FindString(a.stdout)
			headers[name] = fmt.Sprintf("\nThe CSV of `%s` has `%s`.\n", a.asked, strings.ReplaceAll(header, ",", "`, `"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		fmt.Fprintf(page, "\n## %s\n\n| Object | Fields |\n|---|---|\n", name)
		for _, path := range slices.Sorted(maps.Keys(objects[name])) {
			var members []string
			for _, member := range slices.Sorted(maps.Keys(objects[name][path])) {
				members = append(members, strings.TrimSpace("`"+member+"` "+objects[name][path][member]))
			}
			fmt.Fprintf(page, "| `.%s` | %s |\n", path, strings.Join(members, ", "))
		}
		page.WriteString(headers[name])
	}
	writeExportColumns(t, page)
	writeFieldValues(t, page)
}

// rareAnswers has the JSON objects that no golden file shows.
func rareAnswers(t *testing.T) (all []answer) {
	const cases = " --from ../../testdata/cases/"
	for _, command := range []string{
		"48035 --samples --demo", "advise testdata/good.sh --demo", "advise --backtest --pilot 3 --demo",
		"scaling --plan testdata/good.sh --demo", "sync -S 1d --demo", "digest --quotas --demo", "digest --idle --demo",
		"411200" + cases + "het-job.txt", "411606" + cases + "requeued-duplicates.txt",
	} {
		result := clitest.Run(strings.Fields(command + " --json")...)
		result.Expect(t, 0)
		all = append(all, answer{asked: "sfit " + command, form: "json", stdout: result.Stdout})
	}
	// The demo has no retries, and no mail that waits.
	failed := &job.Job{ID: job.ID{Number: 1}, State: job.Failed}
	retried, err := view.Reports([]review.Report{{
		Job:  review.OfJob(failed, &cluster.Facts{}),
		Work: review.WorkOf([]*job.Job{failed}, []*review.Retry{{Number: 2, Cause: job.Causes[0]}}),
	}}, view.ReportOptions{})
	check(err)
	waiting := []notify.Entry{{}}
	spool := letters.Spool("", waiting, waiting)
	for asked, forms := range map[string]view.Forms{"sfit job": retried, "sfit mail": spool} {
		var text strings.Builder
		check(field.WriteJSON(&text, forms.JSON()...))
		all = append(all, answer{asked: asked, form: "json", stdout: text.String()})
	}
	return all
}

func writeExportColumns(t *testing.T, page *strings.Builder) {
	page.WriteString("\n## sfit export\n\nThese are the columns in every format, with their types in Parquet.\n")
	for _, command := range []string{"export", "export --steps"} {
		result := clitest.Run(strings.Fields(command + " -S 1h --format parquet --demo")...)
		result.Expect(t, 0)
		file, err := parquet.OpenFile(strings.NewReader(result.Stdout), int64(len(result.Stdout)))
		check(err)
		var columns []string
		for _, column := range file.Schema().Fields() {
			kind, _, _ := strings.Cut(column.Type().String(), "(")
			columns = append(columns, fmt.Sprintf("`%s` %s", column.Name(), strings.ToLower(kind)))
		}
		fmt.Fprintf(page, "\n`sfit %s` has %s.\n", command, strings.Join(columns, ", "))
	}
}

// codedFields has each field that holds a code, with the files under internal/ that declare its values, and the name of
// their type, or of the map or function that has them as keys.
var codedFields = []struct{ name, files, declaration string }{
	{"`findings[].severity`", "analysis/findings/findings.go", "Severity"},
	{"`memory_peak_basis`", "model/job/step.go", "Basis"},
	{"`verdict` of advice", "analysis/advice/advice.go", "Verdict"},
	{"`notes[].code` of advice", "view/advicewords.go", "adviceNotes"},
	{"`problems[].code` of scaling", "view/advicewords.go", "ScalingProblem"},
	{"`problems[].code` of check", "model/sbatch/mistakes.go analysis/preflight/preflight.go", "Code"},
	{"`problems[].effect` of check", "analysis/preflight/preflight.go", "Effect"},
	{"`actions[].cause`", "app/act/act.go model/job/cause.go", "Cause"},
	{"`family` of a reason to wait", "model/sched/reason.go", "Family"},
	{"`scope` of a quota", "analysis/quota/quota.go", "Scope"},
	{"`outlook` of a quota", "analysis/quota/forecast.go", "Outlook"},
	{"`flags` of top", "app/live/row.go", "Flag"},
	{"`status` of digest", "app/notify/digest.go", "Status"},
	{"`status` of doctor", "app/doctor/doctor.go", "Status"},
}

func writeFieldValues(t *testing.T, page *strings.Builder) {
	page.WriteString("\n## Fields that hold a code\n\n[Findings](findings.md) have their own page.\n\n" +
		"| Field | Values |\n|---|---|\n")
	for _, coded := range codedFields {
		var values []string
		for file := range strings.FieldsSeq(coded.files) {
			values = append(values, valuesIn("../../internal/"+file, coded.declaration)...)
		}
		if len(values) == 0 {
			t.Errorf("%s no longer has %s", coded.files, coded.declaration)
		}
		fmt.Fprintf(page, "| %s | `%s` |\n", coded.name, strings.Join(values, "`, `"))
	}
}

func valuesIn(path, declaration string) (values []string) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	check(err)
	add := func(value ast.Expr) {
		if text, isText := value.(*ast.BasicLit); isText && text.Value != `""` {
			values = append(values, strings.Trim(text.Value, `"`))
		}
	}
	for node := range ast.Preorder(file) {
		spec, isSpec := node.(*ast.ValueSpec)
		function, isFunction := node.(*ast.FuncDecl)
		switch {
		case isSpec && spec.Type != nil && strings.HasSuffix("."+types.ExprString(spec.Type), "."+declaration):
			add(spec.Values[0])
		case isSpec && spec.Names[0].Name == declaration, isFunction && function.Name.Name == declaration:
			for inner := range ast.Preorder(node) {
				if pair, isPair := inner.(*ast.KeyValueExpr); isPair {
					add(pair.Key)
				}
			}
		}
	}
	return values
}
