package sbatch

import (
	"strconv"
	"strings"
)

// counted is one item of a list such as "tmp:10G,gpu:a100:2" or "cpu=4", with the text around its count.
type counted struct {
	before, after string
	count         int
}

func (c counted) with(count int) string { return c.before + strconv.Itoa(count) + c.after }

// findCounts returns the items that ask for a kind of resource, or all of them if the kind is empty.
// Releases write a count after ":" or "=", and a generic resource with "gres:", "gres/" or nothing before it.
func findCounts(list, kind string) []counted {
	var found []counted
	start := 0
	for item := range strings.SplitSeq(list, ",") {
		end := start + len(item)
		name := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(item), "gres/"), "gres:")
		name = name[:strings.IndexAny(name+":", ":=")]
		if item != "" && (kind == "" || name == kind) {
			digits := strings.LastIndexAny(item, ":=") + 1
			if count, err := strconv.ParseUint(item[digits:], 10, 24); err == nil {
				found = append(found, counted{list[:start+digits], list[end:], int(count)})
			} else {
				found = append(found, counted{list[:end] + ":", list[end:], 1})
			}
		}
		start = end + 1
	}
	return found
}

func findGPUs(option Option) []counted {
	if option.Name == Gres || option.Name == TRESPerTask {
		return findCounts(option.Value, "gpu")
	}
	return findCounts(option.Value, "")
}

// WithGPUs returns an option that asks for GPUs with another count, and the rest of its value unchanged.
func WithGPUs(option Option, count int) Option {
	if found := findGPUs(option); len(found) > 0 {
		return Option{option.Name, found[0].with(count)}
	}
	return Option{option.Name, strconv.Itoa(count)}
}

// WithCPUsPerTask returns the option that gives each task so many CPUs. It is --tres-per-task where the request
// asks for its CPUs in that way, since sbatch refuses --cpus-per-task beside it.
func (r *Request) WithCPUsPerTask(count int) Option {
	if found := findCounts(r.TRESPerTask, "cpu"); len(found) > 0 {
		return Option{TRESPerTask, found[0].with(count)}
	}
	return Option{CPUsPerTask, strconv.Itoa(count)}
}

// Conflict is two options that sbatch refuses together.
type Conflict struct{ Earlier, Later Given }

// Conflicts returns the first clash over each resource. An option that is given again only replaces itself.
func Conflicts(options []Given) []Conflict {
	var conflicts []Conflict
	last := map[string]int{}
	for at, given := range options {
		last[given.Name] = at
	}
	first, told := map[string]Given{}, map[string]bool{}
	for at, given := range options {
		for _, resource := range resourcesSetBy(given.Option) {
			earlier, isSet := first[resource]
			switch {
			case last[given.Name] != at || told[resource]:
			case isSet:
				conflicts, told[resource] = append(conflicts, Conflict{earlier, given}), true
			default:
				first[resource] = given
			}
		}
	}
	return conflicts
}

func resourcesSetBy(option Option) (resources []string) {
	switch option.Name {
	case Mem, MemPerCPU, MemPerGPU:
		return []string{"memory"}
	case CPUsPerTask, CPUsPerGPU:
		return []string{"cpu"}
	case GPUsPerTask:
		return []string{"gpu"}
	case TRESPerTask:
		for _, kind := range []string{"cpu", "gpu"} {
			if len(findCounts(option.Value, kind)) > 0 {
				resources = append(resources, kind)
			}
		}
	}
	return resources
}
