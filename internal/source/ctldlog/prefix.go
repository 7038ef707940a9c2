package ctldlog

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// cutPrefix parts a message from what a journal, syslog, a container's runtime or grep put before it. The message
// starts at Slurm's own stamp, at the daemon's name or at a level's mark, whichever comes first.
func cutPrefix(text []byte) (prefix, message []byte) {
	startsWord := true
	for at := 0; at < len(text); at++ {
		rest := text[at:]
		if colour := colourLength(rest); colour > 0 {
			at, startsWord = at+colour-1, true
			continue
		}
		if rest[0] == '[' && (at == 0 && stampLength(rest) > 0 || hasDatedStamp(rest)) {
			return text[:at], rest
		}
		if startsWord && isLetter(rest[0]) {
			if level, _ := levelOf(rest); level != Info || tagLength(rest) > 0 {
				return text[:at], rest
			}
		}
		startsWord = !isLetter(rest[0]) && rest[0] != '_'
	}
	return text, text
}

// stampLength measures "[TIME] " in any LogTimeFormat.
func stampLength(text []byte) int {
	if len(text) == 0 || text[0] != '[' {
		return 0
	}
	end := bytes.IndexByte(text, ']')
	if end < 0 || !hasDatedStamp(text) && len(bytes.Trim(text[1:end], "0123456789 .")) > 0 {
		return 0
	}
	return len(text) - len(bytes.TrimPrefix(text[end+1:], []byte(" ")))
}

func hasDatedStamp(text []byte) bool {
	const iso, short = len("[" + isoMinute), len("[" + shortMinute)
	return len(text) > iso && text[iso] == ':' && text[iso-3] == ':' && text[5] == '-' ||
		len(text) > short && text[short] == ':' && text[short-3] == ':' && isLetter(text[1])
}

// tagLength measures "slurmctld: " or "slurmctld[812]: ", which the journal can put twice.
func tagLength(text []byte) int {
	if len(text) == 0 || text[0] != 's' {
		return 0
	}
	rest, isTag := bytes.CutPrefix(text, []byte("slurmctld"))
	if !isTag {
		rest, isTag = bytes.CutPrefix(text, []byte("slurmscriptd"))
	}
	rest, isClosed := bytes.CutPrefix(bytes.TrimLeft(rest, "[0123456789]"), []byte(": "))
	if !isTag || !isClosed {
		return 0
	}
	return len(text) - len(rest)
}

// colourLength measures a terminal's escape code for a colour.
func colourLength(text []byte) int {
	if len(text) == 0 || text[0] != '\x1b' {
		return 0
	}
	return bytes.IndexByte(text, 'm') + 1
}

var prefixTime = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d[.\d]*)(Z|[+-]\d\d:?\d\d| UTC)?|(\d*\pL+)\.? +(\d\d?) (\d\d:\d\d:\d\d[.\d]*)`)
})

// stampIn finds the time in a prefix, and writes it as Slurm would.
func stampIn(prefix []byte) []byte {
	parts := prefixTime().FindStringSubmatch(string(prefix))
	if parts == nil {
		return nil
	}
	if parts[1] != "" {
		return []byte(parts[1] + "T" + parts[2] + strings.Replace(parts[3], " UTC", "Z", 1))
	}
	name := strings.ToLower(parts[4])
	month := slices.IndexFunc(monthNames[:], func(names string) bool { return strings.Contains(names, " "+name+" ") })
	if month < 0 {
		return nil
	}
	day := " " + parts[5]
	return []byte(time.Month(month + 1).String()[:3] + " " + day[len(day)-2:] + " " + parts[6])
}

// monthNames has the journal's months in English, German, French, Spanish, Italian, Portuguese, Dutch, the Scandinavian
// languages, Russian, Chinese, Japanese and Korean.
var monthNames = [...]string{
	" jan jän janv ene gen янв 1月 1월 ",
	" feb févr fev фев 2月 2월 ",
	" mar mär mrz mars mrt мар 3月 3월 ",
	" apr avril avr abr апр 4月 4월 ",
	" may mai mag mei maj мая май 5月 5월 ",
	" jun juin juni giu июн 6月 6월 ",
	" jul juil juli lug июл 7月 7월 ",
	" aug août ago авг 8月 8월 ",
	" sep sept set сен 9月 9월 ",
	" oct okt ott out окт 10月 10월 ",
	" nov ноя 11月 11월 ",
	" dec dez déc dic des дек 12月 12월 ",
}
