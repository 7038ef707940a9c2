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

	// stamp is the time that Slurm wrote, and prefix what others put before the message.
	stamp, prefix []byte
	clock         *clock
}

// Time returns when the line was written, or the zero time if it does not say.
func (l *Line) Time() time.Time {
	if written := l.clock.read(l.stamp); !written.IsZero() {
		return written
	}
	if written := l.clock.read(l.prefix); !written.IsZero() { // as most journals start
		return written
	}
	return l.clock.read(stampIn(l.prefix))
}

// split takes apart "[TIME] error: message", whatever stands before it, or "TIME host slurmctld[1]: error: message".
func (l *Line) split(text []byte) {
	l.Text, l.stamp = text, nil
	l.prefix, l.Message = cutPrefix(text)
	for {
		stamp := stampLength(l.Message)
		if stamp > 0 {
			l.stamp = l.Message[1:bytes.IndexByte(l.Message, ']')]
		}
		skipped := stamp + tagLength(l.Message) + colourLength(l.Message)
		if skipped == 0 {
			break
		}
		l.Message = l.Message[skipped:]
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
