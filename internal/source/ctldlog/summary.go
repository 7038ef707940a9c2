package ctldlog

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// MostGroups and longestMessage bound a summary's memory.
const (
	MostGroups     = 5000
	longestMessage = 500
)

// Summary groups the messages that differ only in their numbers: ids, node names, sizes and addresses.
type Summary struct {
	// Ungrouped counts the lines of new kinds that came after MostGroups.
	Ungrouped int

	groups  map[string]*Group
	key     []byte
	numbers [][]byte
}

// Group is one kind of message.
type Group struct {
	Level       Level
	Count       int
	First, Last time.Time
	// Example is the first such message.
	Example string

	shape string
	// numbers has what stood in each gap of the shape, or "#" once that has varied.
	numbers []string
}

// gap stands for a number in a shape. No line holds it.
const gap = '\n'

// Pattern returns the message, with # for each number that varies.
func (g *Group) Pattern() string {
	var pattern strings.Builder
	for i, fixed := range strings.Split(g.shape, string(gap)) {
		if i > 0 {
			pattern.WriteString(g.numbers[i-1])
		}
		pattern.WriteString(fixed)
	}
	return pattern.String()
}

// Add counts a line.
func (s *Summary) Add(line *Line) {
	message := line.Message[:min(len(line.Message), longestMessage)]
	s.takeApart(line.Level, message)
	group := s.groups[string(s.key)]
	if group == nil {
		if len(s.groups) == MostGroups {
			s.Ungrouped++
			return
		}
		group = s.newGroup(line.Level, message)
	}
	for i, number := range s.numbers {
		if group.numbers[i] != string(number) {
			group.numbers[i] = "#"
		}
	}
	group.Count++
	if written := line.Time(); !written.IsZero() {
		if group.First.IsZero() || written.Before(group.First) {
			group.First = written
		}
		if written.After(group.Last) {
			group.Last = written
		}
	}
}

func (s *Summary) newGroup(level Level, message []byte) *Group {
	key := string(s.key)
	group := &Group{Level: level, Example: string(message), shape: key[1:]}
	for _, number := range s.numbers {
		group.numbers = append(group.numbers, string(number))
	}
	if s.groups == nil {
		s.groups = map[string]*Group{}
	}
	s.groups[key] = group
	return group
}

// takeApart sets the key, which is the level and the message's shape, and the numbers that the shape leaves out.
func (s *Summary) takeApart(level Level, message []byte) {
	s.key, s.numbers = append(s.key[:0], byte(level)), s.numbers[:0]
	fixedFrom := 0
	for i := 0; i < len(message); i++ {
		c := message[i]
		if !isDigit(c) && c != '[' && (c < 'A' || c > 'F' || !bytes.HasSuffix(message[:i], []byte("SLUID=s"))) {
			continue
		}
		if length := numberLength(message[:i], message[i:]); length > 0 {
			s.key = append(append(s.key, message[fixedFrom:i]...), gap)
			s.numbers, fixedFrom = append(s.numbers, message[i:i+length]), i+length
			i = fixedFrom - 1
		}
	}
	s.key = append(s.key, message[fixedFrom:]...)
}

// numberLength measures 12, 7_2(9), [1-4,7], 0x7f3a or a SLUID at the start of the text.
func numberLength(before, text []byte) int {
	switch {
	case text[0] == '[':
		length := lengthWhile(text, func(c byte) bool { return isDigit(c) || c == ',' || c == '-' })
		if length < len(text) && text[length] == ']' {
			return length + 1
		}
		return 0
	case bytes.HasPrefix(text, []byte("0x")), bytes.HasSuffix(before, []byte("SLUID=s")):
		return lengthWhile(text, func(c byte) bool { return isDigit(c) || isLetter(c) })
	case bytes.HasSuffix(before, []byte("JobId=")):
		return lengthWhile(text, func(c byte) bool { return isDigit(c) || strings.IndexByte("_+*()", c) >= 0 })
	}
	return lengthWhile(text, isDigit)
}

// lengthWhile counts the first byte, and those after it that belong.
func lengthWhile(text []byte, belongs func(byte) bool) int {
	length := 1
	for length < len(text) && belongs(text[length]) {
		length++
	}
	return length
}

// Groups returns the groups, the most frequent first.
func (s *Summary) Groups() []*Group {
	return slices.SortedFunc(maps.Values(s.groups), func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(b.Level, a.Level), cmp.Compare(a.shape, b.shape))
	})
}
