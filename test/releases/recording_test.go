package releases_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// recording is what one release of Slurm printed after the workload. It answers in that Slurm's place.
type recording struct {
	At time.Time
	// IDs has the number of each job, by its name.
	IDs map[string]string
	// Tables has all the rows and many columns of sacct, squeue and sstat, so sfit may ask for any part of them.
	Tables map[string]table
	// Calls has the answers of the other commands, by callName.
	Calls map[string]answer

	// real is set during a capture, and answers the calls that are not recorded yet.
	real slurm.Runner
}

// withRenamed returns the recording with one name in the place of another in its tables.
func (r *recording) withRenamed(name, other string) *recording {
	renamed := *r
	renamed.Tables = map[string]table{}
	for program, rows := range r.Tables {
		for _, cells := range rows {
			cells = slices.Clone(cells)
			for i := range cells {
				if cells[i] == name {
					cells[i] = other
				}
			}
			renamed.Tables[program] = append(renamed.Tables[program], cells)
		}
	}
	return &renamed
}

// calling guards the Calls of every recording.
var calling sync.Mutex

type answer struct {
	Stdout, Stderr string
	HasFailed      bool
}

var errFailed = errors.New("exit status 1")

// Run implements slurm.Runner.
func (r *recording) Run(ctx context.Context, command slurm.Command, stdout io.Writer) (string, error) {
	var a answer
	if t, isTable := r.Tables[command.Name]; isTable {
		a = t.answer(command, r.At)
	} else {
		a = r.call(ctx, command)
	}
	_, err := io.WriteString(stdout, a.Stdout)
	if a.HasFailed {
		err = errFailed
	}
	return a.Stderr, err
}

func (r *recording) call(ctx context.Context, command slurm.Command) answer {
	calling.Lock()
	defer calling.Unlock()
	name := callName(command)
	if a, found := r.Calls[name]; found {
		return a
	}
	if r.real != nil {
		var stdout strings.Builder
		stderr, err := r.real.Run(context.WithoutCancel(ctx), command, &stdout)
		r.Calls[name] = answer{stdout.String(), stderr, err != nil}
		return r.Calls[name]
	}
	// The fullest answer to the same question stands in where sfit has since changed its options.
	best := answer{Stderr: "this was not captured: " + name, HasFailed: true}
	for other, a := range r.Calls {
		if question(other) == question(name) && !a.HasFailed && len(a.Stdout) >= len(best.Stdout) {
			best = a
		}
	}
	return best
}

var epoch = regexp.MustCompile(`uts\d+`)

func callName(command slurm.Command) string {
	return epoch.ReplaceAllString(command.Name+" "+strings.Join(command.Args, " "), "TIME")
}

// question is a call without its options and conditions, but for the columns that it asks for.
func question(name string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(name), func(word string) bool {
		isOption := strings.HasPrefix(word, "-") || strings.Contains(word, "=") || word == "withdeleted"
		return isOption && !strings.Contains(word, "format=") && word != "--version"
	}), " ")
}

// table is a header, and then rows.
type table [][]string

func (t table) column(name string) int {
	return slices.IndexFunc(t[0], func(header string) bool { return strings.EqualFold(header, name) })
}

// answer picks the rows and columns that a command asks for, and lays them out as it would.
func (t table) answer(command slurm.Command, now time.Time) answer {
	options := map[string]string{}
	for _, arg := range command.Args {
		name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		options[strings.ToLower(name)] = cmp.Or(value, "yes")
	}
	var columns []int
	var suffixes []string
	for field := range strings.SplitSeq(options["format"], ",") {
		name, suffix, _ := strings.Cut(field, ":0")
		if t.column(name) < 0 {
			return answer{Stderr: fmt.Sprintf("%s: error: Invalid field requested: %q", command.Name, name), HasFailed: true}
		}
		if command.Name != "squeue" {
			suffix = cmp.Or(options["delimiter"], "|")
		}
		columns, suffixes = append(columns, t.column(name)), append(suffixes, suffix)
	}
	if options["parsable2"] != "" {
		suffixes[len(suffixes)-1] = ""
	}
	var out strings.Builder
	isWanted := options["noheader"] == ""
	for i, cells := range t {
		cell := func(name string) string {
			if at := t.column(name); at >= 0 {
				return cells[at]
			}
			return ""
		}
		isStep := command.Name == "sacct" && strings.Contains(cell("JobID"), ".")
		if i > 0 && !isStep { // a step goes with the job above it
			isWanted = selects(command.Name, options, cell, now)
		}
		if !isWanted || isStep && options["allocations"] != "" {
			continue
		}
		for n, at := range columns {
			out.WriteString(cells[at] + suffixes[n])
		}
		out.WriteString("\n")
	}
	return answer{Stdout: out.String()}
}

var firstNumber = regexp.MustCompile(`^\d+`)

func selects(program string, options map[string]string, cell func(string) string, now time.Time) bool {
	has := func(option string, values ...string) bool {
		isListed := func(value string) bool { return slices.Contains(strings.Split(options[option], ","), value) }
		return options[option] == "" || slices.ContainsFunc(values, isListed)
	}
	id := cmp.Or(cell("JobArrayID"), cell("JobID"))
	isNamed := has("jobs", id, firstNumber.FindString(id), cell("JobID"), cell("JobIDRaw"), cell("SLUID"))
	if !isNamed || !has("user", cell("User"), cell("UserName")) || !has("accounts", cell("Account")) ||
		!has("partition", cell("Partition")) || !has("qos", cell("QOS")) || !has("state", cell("State")) {
		return false
	}
	switch {
	case program == "squeue":
		return options["states"] == "all" || !job.State(cell("State")).HasEnded()
	case program == "sstat" || options["jobs"] != "":
		return true
	}
	// sacct lists a job from when it became eligible until it ended.
	moment := func(option string) time.Time { return units.ParseEpoch(strings.TrimPrefix(options[option], "uts")) }
	eligible, end := units.ParseEpoch(cell("Eligible")), cmp.Or(units.ParseEpoch(cell("End")), now)
	return !eligible.IsZero() && !eligible.After(cmp.Or(moment("endtime"), now)) && !end.Before(moment("starttime"))
}

func load(path string) (*recording, error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	r := &recording{}
	return r, json.NewDecoder(text).Decode(r)
}

func (r *recording) save(path string, paths *strings.Replacer) error {
	text, err := json.Marshal(r)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, writeErr := paths.WriteString(packer, string(text))
	if err := errors.Join(err, writeErr, packer.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}
