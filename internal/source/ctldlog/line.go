// Package ctldlog reads slurmctld's log: it finds the rotated copies, follows the file as it grows, selects lines
// and groups repeated messages. It streams, so a log of any size takes a few megabytes.
package ctldlog

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Level is how grave a message is.
type Level uint8

// The levels, in rising order. A line with no mark is Info.
const (
	Debug Level = iota
	Info
	Warning
	Error
	Fatal
)

var levelNames = []string{"debug", "info", "warning", "error", "fatal"}

func (l Level) String() string { return levelNames[l] }

// ParseLevel reads a level's name.
func ParseLevel(text string) (Level, error) {
	index := slices.Index(levelNames, strings.ToLower(text))
	if index < 0 {
		return 0, fmt.Errorf("%q is not a level: choose from %s", text, strings.Join(levelNames, ", "))
	}
	return Level(index), nil
}

// Line is one line of the log. Its bytes are valid only until the next line is read.
type Line struct {
	// Text is the whole line, and Message what follows its time and level.
	Text, Message []byte
	Level         Level

	stamp []byte
	clock *clock
}

// Time returns when the line was written, or the zero time if it does not say.
func (l *Line) Time() time.Time { return l.clock.read(l.stamp) }

// split takes apart "[TIME] error: message", or syslog's "TIME host slurmctld[1]: error: message".
func (l *Line) split(text []byte) {
	l.Text, l.Message, l.stamp = text, text, nil
	if len(text) > 0 && text[0] == '[' {
		if end := bytes.IndexByte(text, ']'); end > 0 {
			l.stamp, l.Message = text[1:end], bytes.TrimPrefix(text[end+1:], []byte(" "))
		}
	} else if before, after, found := bytes.Cut(text, []byte(": ")); found && bytes.Contains(before, []byte("slurmctld")) {
		l.stamp, l.Message = before, after
	}
	l.Level, l.Message = levelOf(l.Message)
}

func levelOf(message []byte) (Level, []byte) {
	if len(message) == 0 {
		return Info, message
	}
	level, mark := Info, ""
	switch message[0] {
	case 'e':
		level, mark = Error, "error:"
	case 'f':
		level, mark = Fatal, "fatal:"
	case 'w':
		level, mark = Warning, "warning:"
	case 'W': // before 23.02, warnings were ordinary messages that began so
		level, mark = Warning, "WARNING:"
		if bytes.HasPrefix(message, []byte("Wa")) {
			mark = "Warning:"
		}
	case 'd':
		level, mark = Debug, "debug:"
		if len(message) > len(mark) && isDigit(message[len("debug")]) {
			mark = "debug" + string(message[len("debug")]) + ":"
		}
	}
	if mark == "" || len(message) < len(mark) || string(message[:len(mark)]) != mark {
		return Info, message
	}
	return level, bytes.TrimLeft(message[len(mark):], " ")
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
