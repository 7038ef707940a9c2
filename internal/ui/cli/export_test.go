package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

// saved has a requeued job, a job whose use is unknown, and names that a spreadsheet or a terminal would obey.
const saved = `JobID|JobName|User|Account|Partition|QOS|Cluster|State|Submit|Start|End|Elapsed|AllocCPUS|TotalCPU|NodeList|WorkDir
7|secret-fold|smith|smithlab|smithp|smithq|smithc|REQUEUED|2026-03-01T10:00:00|2026-03-01T10:00:00|2026-03-01T11:00:00|01:00:00|2|01:00:00|smith1|/smith
7.batch|batch||smithlab|||smithc|CANCELLED|2026-03-01T10:00:00|2026-03-01T10:00:00|2026-03-01T11:00:00|01:00:00|2|01:00:00|smith1|
7|secret-fold|smith|smithlab|smithp|smithq|smithc|COMPLETED|2026-03-01T11:00:00|2026-03-01T11:05:00|2026-03-01T13:05:00|02:00:00|2|03:00:00|smith1|/smith
7.0|secret-app||smithlab|||smithc|COMPLETED|2026-03-01T11:05:00|2026-03-01T11:05:00|2026-03-01T13:05:00|02:00:00|2|03:00:00|smith1|
8|=SUM(1,"é")|jones|smithlab|smithp|smithq|smithc|FAILED|2026-03-02T10:00:00|2026-03-02T10:00:00|2026-03-02T10:30:00|00:30:00|4|00:00:00|smith2|/jones
`

func export(t *testing.T, args ...string) string {
	t.Helper()
	result := clitest.Call{Stdin: saved}.Run(append([]string{"export", "--from", "-"}, args...)...)
	result.Expect(t, 0)
	return result.Stdout
}

func lines(t *testing.T, jsonl string) (rows []map[string]any) {
	t.Helper()
	for line := range strings.Lines(jsonl) {
		var row map[string]any
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestEachAttemptIsARowAndUnknownIsNull(t *testing.T) {
	rows := lines(t, export(t, "--format", "jsonl"))
	want := []map[string]any{
		{"id": "7", "attempt": 1.0, "is_last_attempt": false, "cpu_allocated_seconds": 7200.0, "cpu_used_seconds": 3600.0},
		{"id": "7", "attempt": 2.0, "is_last_attempt": true, "cpu_efficiency": 0.75, "wait_seconds": 300.0, "start": "2026-03-01T11:05:00Z"},
		{"id": "8", "name": `=SUM(1,"é")`, "cpu_allocated_seconds": 7200.0, "cpu_used_seconds": nil, "memory_peak_bytes": nil},
	}
	if len(rows) != len(want) {
		t.Fatalf("%d rows, want %d", len(rows), len(want))
	}
	for i := range want {
		for name, value := range want[i] {
			if got, found := rows[i][name]; !found || got != value {
				t.Errorf("row %d: %s is %v, want %v", i, name, got, value)
			}
		}
	}
	steps := lines(t, export(t, "--format", "jsonl", "--steps"))
	if len(steps) != 2 || steps[0]["job_submit"] != rows[0]["submit"] || steps[1]["job_submit"] != rows[1]["submit"] || steps[1]["id"] != "7.0" {
		t.Errorf("the steps do not join their attempts: %v", steps)
	}
}

func TestCSVKeepsAFormulaAsText(t *testing.T) {
	records, err := csv.NewReader(strings.NewReader(export(t))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if got := records[3][slices.Index(records[0], "name")]; got != `'=SUM(1,"é")` {
		t.Errorf("the name is %q", got)
	}
}

func TestParquetHoldsWhatJSONLinesDo(t *testing.T) {
	for _, table := range [][]string{nil, {"--steps"}} {
		args := append([]string{"export", "--demo", "--all", "-S", "10d"}, table...)
		path := filepath.Join(t.TempDir(), "out.parquet")
		clitest.Run(append(args, "--output", path)...).Expect(t, 0, "Wrote", "made up")
		want := lines(t, clitest.Run(append(args, "--format", "jsonl")...).Stdout)
		header, _, _ := strings.Cut(clitest.Run(args...).Stdout, "\n")
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		reader := parquet.NewReader(strings.NewReader(string(data)))
		if len(want) < 200 || reader.NumRows() != int64(len(want)) {
			t.Fatalf("%d rows, want %d", reader.NumRows(), len(want))
		}
		for _, wanted := range want {
			row := make([]parquet.Row, 1)
			if n, err := reader.ReadRows(row); n != 1 || err != nil && !errors.Is(err, io.EOF) {
				t.Fatal(n, err)
			}
			for i, name := range strings.Split(header, ",") {
				if column := reader.Schema().Fields()[i]; column.Name() != name || !same(column, row[0][i], wanted[name]) {
					t.Fatalf("%s: column %d is %s = %v, want %s = %v", wanted["id"], i, column.Name(), row[0][i], name, wanted[name])
				}
			}
		}
	}
}

func same(column parquet.Field, got parquet.Value, want any) bool {
	switch want := want.(type) {
	case bool:
		return got.Kind() == parquet.Boolean && got.Boolean() == want
	case float64:
		return got.Kind() == parquet.Int64 && float64(got.Int64()) == want || got.Kind() == parquet.Double && math.Abs(got.Double()-want) < 1e-6
	case string:
		if strings.HasPrefix(column.Type().String(), "TIMESTAMP") {
			return time.UnixMilli(got.Int64()).UTC().Format(time.RFC3339) == want
		}
		return got.Kind() == parquet.ByteArray && got.String() == want
	}
	return got.IsNull()
}

func TestAnonymizeLeavesNoName(t *testing.T) {
	names := regexp.MustCompile(`smith|jones|secret|SUM`)
	for _, args := range [][]string{{"--format", "csv"}, {"--format", "jsonl"}, {"--format", "parquet"}, {"--steps"}} {
		if !names.MatchString(export(t, args...)) {
			t.Errorf("%v: the names are not there to be hidden", args)
		}
		if found := names.FindString(export(t, append(args, "--anonymize")...)); found != "" {
			t.Errorf("%v gives away %q", args, found)
		}
	}
	rows := lines(t, export(t, "--anonymize", "--format", "jsonl"))
	if rows[0]["user"] != rows[1]["user"] || rows[0]["user"] == rows[2]["user"] || rows[1]["cpu_efficiency"] != 0.75 {
		t.Errorf("users must stay apart, and figures as they are: %v", rows)
	}
}

func TestPseudonymsRepeatOnlyWithAKey(t *testing.T) {
	key := filepath.Join(t.TempDir(), "key")
	write(t, key, "sixteen bytes or more")
	first := export(t, "--anonymize")
	if first == export(t, "--anonymize") {
		t.Error("two exports with no key can be matched")
	}
	jobs, steps := export(t, "--anonymize", "--key", key, "--format=jsonl"), export(t, "--anonymize", "--key", key, "--format=jsonl", "--steps")
	if lines(t, jobs)[0]["user"] != lines(t, steps)[0]["user"] {
		t.Error("one key gave two pseudonyms")
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestMistakesLoseNothing(t *testing.T) {
	dir := t.TempDir()
	input, old := filepath.Join(dir, "saved.txt"), filepath.Join(dir, "old.csv")
	write(t, input, saved)
	write(t, old, "precious")
	for i, mistake := range []struct {
		code int
		says string
		args []string
	}{
		{2, "parquet, csv or jsonl", []string{"--format", "xlsx"}},
		{2, "does not write", []string{"--output", filepath.Join(dir, "jobs.XLSX")}},
		{2, "is not text", []string{"--format", "parquet"}},
		{2, "leave out --format", []string{"--format", "jsonl", "--output", old}},
		{2, "also the input", []string{"--from", input, "--output", input}},
		{2, "is a directory", []string{"--output", dir}},
		{2, "add --anonymize", []string{"--key", old}},
		{2, "can be guessed", []string{"--anonymize", "--key", old}},
		{2, "--output jobs.csv", []string{"jobs.csv"}},
		{1, "cannot write", []string{"--demo", "--output", filepath.Join(dir, "missing", "x.csv")}},
		{1, "cannot read", []string{"--from", filepath.Join(dir, "missing"), "--output", old}},
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			clitest.Call{Width: 200}.Run(append([]string{"export"}, mistake.args...)...).Expect(t, mistake.code, mistake.says)
		})
	}
	kept, err := os.ReadFile(old)
	files, dirErr := os.ReadDir(dir)
	if err != nil || dirErr != nil || string(kept) != "precious" || len(files) != 2 {
		t.Errorf("the old file holds %q, among %v (%v, %v)", kept, files, err, dirErr)
	}
	clitest.Run("export", "--from", input, "--output", old).Expect(t, 0, "Wrote 3 rows")
	if info, err := os.Stat(old); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("a private file did not stay so: %v, %v", info, err)
	}
}
