package sacct

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// jsonNumber is a bare number or null up to 22.05, and {"set", "infinite", "number"} later.
type jsonNumber struct{ units.Maybe[int] }

func (n *jsonNumber) UnmarshalJSON(data []byte) error {
	var wrapped struct {
		Set, Infinite bool
		Number        json.Number
	}
	text := string(data)
	if json.Unmarshal(data, &wrapped) == nil {
		text = wrapped.Number.String()
		if !wrapped.Set || wrapped.Infinite {
			return nil
		}
	}
	const noValue, infinite = 0xfffffffe, 0xffffffff
	number, err := strconv.ParseInt(text, 10, 64)
	n.Maybe = units.KnownIf(int(number), err == nil && number >= 0 && number != noValue && number != infinite)
	return nil
}

func (n jsonNumber) time() time.Time {
	if n.Or(0) == 0 {
		return noTime
	}
	return time.Unix(int64(n.Or(0)), 0)
}

func (n jsonNumber) times(unit time.Duration) wallTime {
	return units.KnownIf(units.Times(n.Or(0), unit).Duration(), n.IsKnown())
}

// jsonWords is a word, a number, a list of words, or an object with a step_id, as the release pleases.
type jsonWords []string

func (w *jsonWords) UnmarshalJSON(data []byte) error {
	var word string
	var step struct {
		ID jsonWords `json:"step_id"`
	}
	switch {
	case json.Unmarshal(data, &word) == nil:
		*w = jsonWords{word}
	case json.Unmarshal(data, &step) == nil:
		*w = step.ID
	case json.Unmarshal(data, (*[]string)(w)) != nil:
		*w = jsonWords{string(data)}
	}
	return nil
}

func (w jsonWords) first() string {
	if len(w) == 0 {
		return ""
	}
	return w[0]
}

// state prefers the flag that sacct's table prints in the state's place.
func (w jsonWords) state() job.State {
	var found job.State
	for _, word := range w {
		word, _, _ = strings.Cut(word, " ")
		state, err := job.ParseState(word)
		if err == nil && (found == "" || state == job.Requeued || state == job.Resizing) {
			found = state
		}
	}
	return found
}

type jsonExit struct {
	Status     jsonWords
	ReturnCode jsonNumber `json:"return_code"`
	Signal     struct {
		ID    jsonNumber
		OldID jsonNumber `json:"signal_id"`
	}
}

func (e jsonExit) exit() units.Maybe[job.Exit] {
	if signal := e.Signal.ID.Else(e.Signal.OldID.Maybe).Or(0); signal > 0 {
		return units.Known(job.Exit{Signal: signal})
	}
	return units.KnownIf(job.Exit{Status: e.ReturnCode.Or(0)}, e.ReturnCode.IsKnown())
}

type jsonTimes struct {
	Submission, Eligible, Start, End, Elapsed, Suspended, Limit jsonNumber
	Total                                                       struct{ Seconds, Microseconds jsonNumber }
}

// cpu adds both parts as they are: the microseconds can pass a million.
func (t *jsonTimes) cpu() cpuTime {
	seconds := units.Seconds(t.Total.Seconds.Or(0)) + units.Seconds(t.Total.Microseconds.Or(0))/1e6
	return units.KnownIf(seconds, t.Total.Seconds.IsKnown())
}

type jsonTRES []struct {
	Type, Name string
	Count      jsonNumber
}

func (list jsonTRES) count(kind, name string) count {
	for _, entry := range list {
		if entry.Type == kind && entry.Name == name {
			return entry.Count.Maybe
		}
	}
	return count{}
}

func (list jsonTRES) size(kind, name string) size {
	bytes, known := list.count(kind, name).Get()
	return units.KnownIf(units.Bytes(bytes), known)
}

// cpu is in milliseconds in a step's usage.
func (list jsonTRES) cpu() cpuTime {
	milliseconds, known := list.count("cpu", "").Get()
	return units.KnownIf(units.Seconds(milliseconds)/1000, known)
}

// resources writes the list as sacct's table would, so that one parser gives both their meaning.
func (list jsonTRES) resources() (job.Resources, error) {
	var pairs []string
	for _, entry := range list {
		if number, known := entry.Count.Get(); known {
			pairs = append(pairs, strings.TrimSuffix(entry.Type+"/"+entry.Name, "/")+"="+strconv.Itoa(number))
		}
	}
	return ParseResources(strings.Join(pairs, ","))
}
