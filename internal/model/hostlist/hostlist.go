// Package hostlist reads and writes Slurm's lists of hosts, such as "cn[001-004,007],gpu01".
package hostlist

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxHosts is the longest list that Expand returns. No cluster is as large.
const MaxHosts = 100_000

// Expand returns each name in a list once, in the order given.
func Expand(list string) ([]string, error) {
	var names []string
	seen, count := map[string]bool{}, 0
	for rest := list; rest != ""; {
		var item string
		item, rest = nextItem(rest)
		expanded, err := expandItem(item, MaxHosts-count)
		if err != nil {
			return nil, fmt.Errorf("%q is not a list of nodes (%w): write it like cn[001-004,007],gpu01", list, err)
		}
		count += len(expanded)
		for _, name := range expanded {
			if name != "" && !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names, nil
}

// nextItem cuts at the first comma outside brackets.
func nextItem(list string) (item, rest string) {
	inside := false
	for i := range len(list) {
		if list[i] == ',' && !inside {
			return list[:i], list[i+1:]
		}
		inside = list[i] == '[' || inside && list[i] != ']'
	}
	return list, ""
}

func expandItem(item string, room int) ([]string, error) {
	prefix, rest, hasRanges := strings.Cut(item, "[")
	ranges, suffix, closed := strings.Cut(rest, "]")
	if strings.Contains(prefix, "]") || hasRanges && !closed {
		return nil, fmt.Errorf("a bracket in %q has no partner", item)
	}
	if !hasRanges {
		return []string{item}, nil
	}
	endings, err := expandItem(suffix, room)
	if err != nil {
		return nil, err
	}
	var names []string
	for text := range strings.SplitSeq(ranges, ",") {
		s, ok := parseSpan(text)
		if !ok {
			return nil, fmt.Errorf("%q is not a number or a rising range", text)
		}
		if s.last-s.first >= MaxHosts || len(names)+(s.last-s.first+1)*len(endings) > room {
			return nil, fmt.Errorf("it has more than %d names", MaxHosts)
		}
		for number := s.first; number <= s.last; number++ {
			for _, ending := range endings {
				names = append(names, prefix+padded(number, s.width)+ending)
			}
		}
	}
	return names, nil
}

// span is a range of numbers, which are padded with zeros to the width of the first.
type span struct{ first, last, width int }

func parseSpan(text string) (span, bool) {
	low, high, isRange := strings.Cut(text, "-")
	if !isRange {
		high = low
	}
	first, isFirst := parseNumber(low)
	last, isLast := parseNumber(high)
	return span{first, last, len(low)}, isFirst && isLast && first <= last
}

func parseNumber(text string) (int, bool) {
	const longest = 18
	number := 0
	for i := range len(text) {
		if !isDigit(text[i]) {
			return 0, false
		}
		number = number*10 + int(text[i]-'0')
	}
	return number, text != "" && len(text) <= longest
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func padded(number, width int) string {
	digits := strconv.Itoa(number)
	return strings.Repeat("0", max(width-len(digits), 0)) + digits
}

// Contains reports whether a list holds a name. It expands nothing, so any text is cheap to ask.
func Contains(list, name string) bool {
	for list != "" {
		var item string
		if item, list = nextItem(list); matches(item, name) {
			return true
		}
	}
	return false
}

func matches(item, name string) bool {
	prefix, rest, hasRanges := strings.Cut(item, "[")
	if !hasRanges {
		return item == name
	}
	ranges, suffix, closed := strings.Cut(rest, "]")
	name, hasPrefix := strings.CutPrefix(name, prefix)
	for end := 1; closed && hasPrefix && end <= len(name) && isDigit(name[end-1]); end++ {
		if inRanges(ranges, name[:end]) && matches(suffix, name[end:]) {
			return true
		}
	}
	return false
}

func inRanges(ranges, digits string) bool {
	number, isNumber := parseNumber(digits)
	for text := range strings.SplitSeq(ranges, ",") {
		s, ok := parseSpan(text)
		if ok && isNumber && s.first <= number && number <= s.last &&
			(len(digits) == s.width || len(digits) > s.width && digits[0] != '0') {
			return true
		}
	}
	return false
}

// host is a name, split before its last digits.
type host struct {
	prefix, digits string
	number         int
}

func split(name string) host {
	prefix := strings.TrimRight(name, "0123456789")
	if number, ok := parseNumber(name[len(prefix):]); ok {
		return host{prefix, name[len(prefix):], number}
	}
	return host{prefix: name}
}

// Compare orders names as people do: n2 before n10.
func Compare(a, b string) int {
	x, y := split(a), split(b)
	return cmp.Or(cmp.Compare(x.prefix, y.prefix), cmp.Compare(len(x.digits), len(y.digits)),
		cmp.Compare(x.number, y.number))
}

// Compress writes names as a short list, in order.
func Compress(names []string) string {
	names = slices.Compact(slices.SortedFunc(slices.Values(names), Compare))
	var items []string
	for len(names) > 0 {
		first, count := split(names[0]), 1
		for first.digits != "" && count < len(names) && split(names[count]).prefix == first.prefix {
			count++
		}
		if count == 1 {
			items = append(items, names[0])
		} else {
			items = append(items, first.prefix+"["+rangesOf(names[:count])+"]")
		}
		names = names[count:]
	}
	return strings.Join(items, ",")
}

func rangesOf(names []string) string {
	var ranges []string
	for len(names) > 0 {
		first, count := split(names[0]), 1
		for count < len(names) && split(names[count]).digits == padded(first.number+count, len(first.digits)) {
			count++
		}
		text := first.digits
		if count > 1 {
			text += "-" + split(names[count-1]).digits
		}
		ranges, names = append(ranges, text), names[count:]
	}
	return strings.Join(ranges, ",")
}
