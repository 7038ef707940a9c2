package cli_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/truth"
)

// savedRows returns a sample's cells, without the two jobs whose names hold a delimiter.
func savedRows(t *testing.T) [][]string {
	var rows [][]string
	for line := range strings.Lines(textOf(t, samplesDir+"22.05/sacct.txt")) {
		if !regexp.MustCompile(`^([78][.|]|lines)`).MatchString(line) {
			rows = append(rows, strings.Split(strings.TrimSpace(line), "|"))
		}
	}
	return rows
}

func joinRows(rows [][]string, delimiter, end string) string {
	var text strings.Builder
	for _, row := range rows {
		text.WriteString(strings.Join(row, delimiter) + end)
	}
	return text.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	rows := savedRows(t)
	plain := joinRows(rows, "|", "\n")
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	asCSV := func(rows [][]string, comma rune) string {
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma, writer.UseCRLF = comma, true
		must(writer.WriteAll(rows))
		return text.String()
	}
	eachRow := func(change func([]string) []string) (changed [][]string) {
		for _, row := range rows {
			changed = append(changed, change(slices.Clone(row)))
		}
		return changed
	}
	replace := func(text, pattern, with string) string {
		return regexp.MustCompile(pattern).ReplaceAllString(text, with)
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write([]byte(plain))
	must(err)
	must(zipper.Close())
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asCSV(rows, '\t'))
	must(err)
	header, body, _ := strings.Cut(plain, "\n")

	want, _ := jobsIn(t, plain, "jobs")
	for name, text := range map[string]string{
		"-p":                    joinRows(rows, "|", "|\n"),
		"--delimiter=,":         joinRows(rows, ",", "\n"),
		"--delimiter=@@":        joinRows(rows, "@@", "\n"),
		"spaces around":         joinRows(rows, " | ", "\n"),
		"CRLF and BOM":          "\ufeff" + joinRows(rows, "|", "\r\n"),
		"CR":                    joinRows(rows, "|", "\r"),
		"blank lines":           "\n" + joinRows(rows, "|", "\n\n"),
		"no last newline":       strings.TrimSpace(plain),
		"prompts":               "[ana@login ~]$ sacct -P -o JobID,JobName\n" + plain + "[ana@login ~]$ ",
		"lower case":            strings.ToLower(header) + "\n" + body,
		"pasted twice":          plain + plain,
		"gzip":                  zipped.String(),
		"CSV":                   asCSV(rows, ','),
		"semicolons":            asCSV(rows, ';') + ";;;\r\n",
		"UTF-16":                wide,
		"columns reversed":      joinRows(eachRow(func(row []string) []string { slices.Reverse(row); return row }), "|", "\n"),
		"rows in one cell":      asCSV(eachRow(func(row []string) []string { return []string{strings.Join(row, "|")} }), ','),
		"padded with commas":    joinRows(rows, "|", ",,,\n"),
		"step 4.0 became 4":     replace(asCSV(rows, ','), `(?m)^(\d+)\.0,(\d+)\.0,`, "$1,$2,"),
		"spreadsheet's times":   replace(replace(asCSV(rows, ';'), `;00:(\d\d:\d\d);`, ";12:$1 AM;"), `(\d{4})-(\d\d)-(\d\d)T`, "$3.$2.$1 "),
		"spreadsheet's numbers": replace(replace(asCSV(rows, ';'), `;(\d):0;`, ";0$1:00:00;"), `;(\d\d:\d\d)\.(\d+);`, ";$1,$2;"),
	} {
		got, result := jobsIn(t, text, "jobs")
		result.Expect(t, 0)
		sameFigures(t, name, got.Jobs, want.Jobs)
	}
}

const smallHeader = "JobID|JobName|User|State|Start|End|Elapsed|AllocCPUS|ReqMem|TotalCPU|MaxRSS\n"

func smallJob(id, name string) string {
	return id + "|" + name + "|ana|COMPLETED|2026-03-01T10:00:00|2026-03-01T11:00:00|01:00:00|2|4G|01:00:00|\n" +
		id + ".batch|batch||COMPLETED|2026-03-01T10:00:00|2026-03-01T11:00:00|01:00:00|2||01:00:00|1G\n"
}

func TestUnreadableRowsAreNamedAndTheRestIsAnswered(t *testing.T) {
	text := smallHeader + smallJob("1", "a") + strings.Replace(smallJob("2", "b"), "1G", "lots", 1) + "3|c|an\n" + smallJob("4", "d")
	report, result := jobsIn(t, text, "jobs")
	result.Expect(t, 3, "2 rows could not be read", `line 5: MaxRSS "lots"`, "line 6:")
	if len(report.Jobs) != 3 || report.Jobs[1].CPUUsed != nil || truth.Value(report.Jobs[2].MemoryPeak) != 1<<30 {
		t.Errorf("got %+v", report.Jobs)
	}
}

func TestAmbiguousValuesGetAMessage(t *testing.T) {
	for _, c := range []struct{ old, new, message string }{
		{"2026-03-01T10:00:00", "03/01/2026 10:00", "day/month or month/day"},
		{"|01:00:00|2|4G", "|01:00|2|4G", "hours:minutes or minutes:seconds"},
		{"4G", "4096", "has no unit"},
		{"2|b|", "1.2E+07|b|", "spreadsheet rounded"},
	} {
		text := smallHeader + smallJob("1", "a") + strings.Replace(smallJob("2", "b"), c.old, c.new, 1)
		clitest.Call{Stdin: text}.Run("jobs", "--from", "-").Expect(t, 3, c.message)
	}
	clitest.Call{Stdin: "JobID|JobName|User|Comment\n1|a|ana|x\n2|a|b|ana|x\n"}.Run("jobs", "--from", "-").Expect(t, 3, "more than one way")
}

func TestANameCannotForgeARecord(t *testing.T) {
	const forging = "x\n666|forged"
	report, result := jobsIn(t, smallHeader+smallJob("1", forging)+smallJob("2", "b"), "jobs")
	if result.Expect(t, 0); len(report.Jobs) != 2 || report.Jobs[0].Name != forging {
		t.Errorf("got %+v", report.Jobs)
	}
	// With no step below it, nothing tells which row is real.
	withoutStep := strings.Join(strings.SplitAfter(smallJob("1", forging), "\n")[:2], "")
	_, result = jobsIn(t, smallHeader+withoutStep+smallJob("2", "b"), "jobs")
	result.Expect(t, 3, "imitates", `!"666"`)
}

func TestANameIsOnlyText(t *testing.T) {
	text := smallHeader + smallJob("1", "@SUM(1)\x1b]0;x\a\u009b\u202e\xff\r")
	for _, args := range [][]string{{"1"}, {"1", "--steps"}, {"jobs"}, {"jobs", "--group-by", "name"}, {"jobs", "--csv"}, {"jobs", "--json"}} {
		clitest.Call{Stdin: text, Width: 200}.Run(append(args, "--from", "-")...).Expect(t, 0, "SUM(1)", "!\x1b", "!\a", "!\u009b", "!\u202e", "!\xff", "!\r")
	}
	clitest.Call{Stdin: text}.Run("jobs", "--from", "-", "--csv", "-o", "name").Expect(t, 0, "name\n'@SUM")
}

func TestInputsThatAreRefused(t *testing.T) {
	for text, message := range map[string]string{
		"":                        "is empty",
		"1|a|COMPLETED\n":         "without -n",
		"PK\x03\x04....":          "save the sheet as CSV",
		`{"jobs": [{"job_id": 1`:  "cut short",
		`{"schema": 1}`:           "sfit's own output",
		"\x1f\x8b\x08\x00\x00":    "cut short",
		"JobID   State\n1   DONE": "row of dashes",
		smallHeader + "1|" + strings.Repeat("x", 5<<20):          "limit of 4 MiB",
		smallHeader + smallJob("1_[0-2000000000]", "huge array"): "sfit's limit",
	} {
		result := clitest.Call{Stdin: text}.Run("jobs", "--from", "-")
		if result.Expect(t, 1, message); result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 {
			t.Errorf("want one line, got:\n%s%s", result.Stdout, result.Stderr)
		}
	}
	clitest.Run("jobs", "--from", "no-such-file").Expect(t, 1, "cannot read no-such-file")
	clitest.Run("jobs", "--from", ".").Expect(t, 1, "is a directory")
}
