package sacct

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

type (
	count    = units.Maybe[int]
	size     = units.Maybe[units.Bytes]
	cpuTime  = units.Maybe[units.Seconds]
	energy   = units.Maybe[units.Joules]
	wallTime = units.Maybe[time.Duration]
)

// meansNothing lists the words with which Slurm, and the tools that saved its output, say "no value".
func meansNothing(cell string) bool {
	switch cell {
	case "Unknown", "None", "N/A", "(null)", "UNLIMITED", "Partition_Limit", "INVALID", "NOT_SET", "NA", "NaN", "nan", "-":
		return true
	}
	return false
}

// isMinusOne recognises Slurm's own "no value", about 2^64, where sacct prints it as if it were a size or a count:
// "18446744073709551616.00M", "17179869184P", "16?".
func isMinusOne(cell string) bool {
	digits := strings.TrimRight(cell, "KMGTP?")
	value, err := strconv.ParseFloat(digits, 64)
	if unit := cell[len(digits):]; len(unit) == 1 {
		value *= math.Pow(1024, float64(strings.Index("KMGTP?", unit)+1))
	}
	return err == nil && value >= 1<<63 && strings.Trim(digits, "0123456789.") == ""
}

var groupedDigits = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[1-9]\d{0,2}([,.' \x{a0}\x{202f}]\d{3})+$`)
})

// asWholeNumber undoes a spreadsheet's "1,024" and "4.0". Only columns that never hold fractions use it.
func asWholeNumber(cell string) string {
	if groupedDigits().MatchString(cell) {
		return strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return -1
			}
			return r
		}, cell)
	}
	if at := strings.IndexAny(cell, ".,"); at > 0 && strings.Trim(cell[at+1:], "0") == "" {
		return cell[:at]
	}
	return cell
}

func parseCount(cell string) (count, error) {
	number, err := units.ParseCount(cell)
	if err != nil {
		if meansNothing(cell) || isMinusOne(cell) {
			return count{}, nil
		}
		number, err = units.ParseCount(asWholeNumber(cell))
	}
	return units.KnownIf(number, err == nil), err
}

// parsePositive reads a count that sacct prints as 0 where it has none, such as a pending job's CPUs.
func parsePositive(cell string) (count, error) {
	number, err := parseCount(cell)
	return units.NonZero(number.Or(0)), err
}

func parseFewestNodes(cell string) (count, error) {
	fewest, _, _ := strings.Cut(cell, "-")
	return parseCount(fewest)
}

func countOf(unit time.Duration) func(string) (wallTime, error) {
	return func(cell string) (wallTime, error) {
		number, err := parseCount(cell)
		return units.KnownIf(units.Times(number.Or(0), unit).Duration(), number.IsKnown()), err
	}
}

func parseEnergy(cell string) (energy, error) {
	// Nodes with no meter give 0, and a broken one a number near 2^64.
	const most = 1e17
	joules, err := strconv.ParseFloat(asWholeNumber(cell), 64)
	return units.KnownIf(units.Joules(joules), err == nil && joules > 0 && joules < most), nil
}

func parseRawID(cell string) (job.Number, error) {
	number, _, _ := strings.Cut(cell, ".")
	id, err := job.ParseID(number)
	return id.Number, err
}

func readState(r *row, cell string) (err error) {
	word, by, _ := strings.Cut(cell, " by ")
	if prefix, isCut := strings.CutSuffix(word, "+"); isCut {
		prefix, _, _ = strings.Cut(prefix, " ")
		r.State = job.StateStartingWith(prefix)
		return nil
	}
	if by != "" && !strings.HasSuffix(by, "+") {
		r.CancelledBy = by
	}
	r.State, err = job.ParseState(word)
	if err == nil {
		return nil
	}
	if word == "" || strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return errors.New("not a state that Slurm has")
	}
	r.State = job.State(word) // a later release's
	return nil
}

func readNodeList(r *row, cell string) error {
	r.neverAssigned = strings.HasPrefix(cell, "None ") || cell == "(null)"
	if !r.neverAssigned {
		r.NodeList = cell
	}
	return nil
}

// parseExit reads status:signal. A spreadsheet takes that for a time of day, and writes 3:0 as 03:00:00.
func parseExit(cell string) (units.Maybe[job.Exit], error) {
	statusText, rest, _ := strings.Cut(from12Hours(cell), ":")
	signalText, seconds, _ := strings.Cut(rest, ":")
	status, statusErr := strconv.ParseUint(statusText, 10, 8)
	signal, signalErr := strconv.ParseUint(signalText, 10, 8)
	switch {
	case meansNothing(cell):
		return units.Maybe[job.Exit]{}, nil
	case statusErr != nil || signalErr != nil || strings.Trim(seconds, "0.") != "":
		return units.Maybe[job.Exit]{}, unclear("not an exit code such as 0:0; import that column as text")
	case status == 2 && signalText == "05":
		status, signal = 0, 125 // out of memory, after 0:125 became two hours and five minutes
	}
	return units.Known(job.Exit{Status: int(status), Signal: int(signal)}), nil
}

// from12Hours turns a spreadsheet's "12:10:00 AM" back into "0:10:00".
func from12Hours(cell string) string {
	clock, half, _ := strings.Cut(cell, " ")
	hourText, rest, _ := strings.Cut(clock, ":")
	hour, err := strconv.Atoi(hourText)
	if err != nil || half != "AM" && half != "PM" {
		return cell
	}
	hour %= 12
	if half == "PM" {
		hour += 12
	}
	return strconv.Itoa(hour) + ":" + rest
}

// sacct prints two parts only with a fraction, as MM:SS.mmm. Without one, a spreadsheet has dropped a part.
var errTwoParts = errors.New(
	"could be hours:minutes or minutes:seconds; import that column as text, or save with sacct -P")

func parseCPUTime(cell string) (cpuTime, error) {
	seconds, err := units.ParseClock(cell)
	if err != nil {
		if meansNothing(cell) {
			return cpuTime{}, nil
		}
		cell = strings.Replace(from12Hours(cell), ",", ".", 1)
		seconds, err = units.ParseClock(cell)
		if err != nil {
			return cpuTime{}, err
		}
	}
	if len(cell) <= len("000:00") && seconds > 0 && strings.Count(cell, ":") == 1 && !strings.Contains(cell, ".") {
		return cpuTime{}, errTwoParts
	}
	// An unsampled step can show 213503982334 days, which is -1 as an unsigned number.
	const mostPlausible = 1e13
	return units.KnownIf(seconds, seconds < mostPlausible), nil
}

func parseWallTime(cell string) (wallTime, error) {
	seconds, err := parseCPUTime(cell)
	return units.KnownIf(seconds.Or(0).Duration(), seconds.IsKnown()), err
}

func parseSize(cell string, bare units.Bytes) (size, error) {
	bytes, err := units.ParseBytes(cell, bare)
	if err != nil {
		if meansNothing(cell) || isMinusOne(cell) {
			return size{}, nil
		}
		if whole := asWholeNumber(cell); whole != cell {
			cell = whole
		} else if at := strings.IndexByte(cell, ','); at >= 0 && len(cell)-at == len(",50G") {
			cell = strings.Replace(cell, ",", ".", 1)
		}
		bytes, err = units.ParseBytes(cell, bare)
	}
	return units.KnownIf(bytes, err == nil), err
}

func parseUsedSize(cell string) (size, error) { return parseSize(cell, units.Byte) }

// memoryRequest is ReqMem: the job's total from 21.08, and before that an amount per CPU or per node.
type memoryRequest struct {
	amount          units.Bytes
	perCPU, perNode bool
}

func parseMemoryRequest(cell string) (memoryRequest, error) {
	var request memoryRequest
	cell, request.perCPU = strings.CutSuffix(cell, "c")
	cell, request.perNode = strings.CutSuffix(cell, "n")
	if cell == "0?" { // 21.08, where no memory was asked for
		return memoryRequest{}, nil
	}
	amount, err := parseSize(cell, units.MiB)
	if amount.Or(0) > 0 && cell[len(cell)-1] <= '9' {
		return memoryRequest{}, unclear("has no unit, so it could be bytes or MiB")
	}
	request.amount = amount.Or(0)
	return request, err
}

func (m memoryRequest) total(j *job.Job) size {
	switch {
	case m.perCPU:
		return units.NonZero(m.amount * units.Bytes(j.CPUs().Or(0)))
	case m.perNode:
		return units.NonZero(m.amount * units.Bytes(j.Nodes().Or(0)))
	default:
		return units.NonZero(m.amount)
	}
}
