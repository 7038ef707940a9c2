package manual_test

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
)

// The sizes of the recording, in pixels, and how long it shows each command.
const (
	screenWidth, margin, lineHeight = 720, 20, 18
	secondsEach                     = 7
)

const recordingFrame = `<svg xmlns="http://www.w3.org/2000/svg" %s>
<style>%s</style>
<rect %[1]s rx="8" fill="#171c24"/>
%[3]s</svg>
`

// A viewer that plays no animation shows the first command.
const recordingStyle = `
text { font: 14px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; fill: #dde3ea; white-space: pre }
.sgr1 { font-weight: bold; fill: #fff } .sgr2 { fill: #8f9aa7 } .sgr31 { fill: #ff8585 } .sgr32 { fill: #7fdc8f }
.sgr33 { fill: #f0c764 } .sgr36 { fill: #6fd3e6 }
g { visibility: hidden; animation: show %ds step-end infinite } g:first-of-type { visibility: visible }
@keyframes show { 0%% { visibility: visible } %d%%, 100%% { visibility: hidden } }
`

// The README's recording is an SVG that shows the real output of each command in turn.
func TestTheRecordingShowsTheRealOutput(t *testing.T) {
	commands := []string{"sfit check job.sh", "sfit submit job.sh", "sfit logs 48050", "sfit retry 48050"}
	var frames strings.Builder
	rows := 0
	for i, command := range commands {
		screen := stepsLine(commands, i) + "\n\n" + tinted("32", "$ ") + tinted("1", command+" --demo") + "\n" +
			onScreen(t, command+" --demo --color always")
		lines := strings.Split(strings.TrimRight(screen, "\n"), "\n")
		rows = max(rows, len(lines))
		fmt.Fprintf(&frames, "<g style=\"animation-delay: %ds\">\n", i*secondsEach)
		for row, line := range lines {
			fmt.Fprintf(&frames, "<text x=\"%d\" y=\"%d\">%s</text>\n", margin, margin+(row+1)*lineHeight-4, asSVG(line))
		}
		frames.WriteString("</g>\n")
	}
	size := fmt.Sprintf(`width="%d" height="%d"`, screenWidth, 2*margin+rows*lineHeight)
	style := fmt.Sprintf(recordingStyle, secondsEach*len(commands), 100/len(commands))
	keepCurrent(t, "docs/images/loop.svg", fmt.Sprintf(recordingFrame, size, style, &frames))
}

// stepsLine names all the commands, and marks the one that is shown.
func stepsLine(commands []string, shown int) (line string) {
	for i, command := range commands {
		code := "2"
		if i == shown {
			code = "33"
		}
		line += tinted(code, fmt.Sprintf("%d. %-10s", i+1, strings.Fields(command)[1]))
	}
	return line + tinted("2", "       (a made-up cluster)")
}

func tinted(code, text string) string { return "\x1b[" + code + "m" + text + "\x1b[m" }

func asSVG(line string) string {
	line = regexp.MustCompile(`\x1b\[(\d+)m`).ReplaceAllString(html.EscapeString(line), `<tspan class="sgr$1">`)
	return strings.ReplaceAll(line, "\x1b[m", "</tspan>")
}
