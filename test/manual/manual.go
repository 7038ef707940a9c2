// Package manual reads the README and the pages under docs/, so that tests can run their examples.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sfit-hpc/sfit/test/lab"
)

// Page is one Markdown file. Its Name is its path from the root of the source tree.
type Page struct{ Name, Text string }

// Pages returns the README and all of docs/.
func Pages(t lab.T) (pages []Page) {
	t.Helper()
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/*/*.md"} {
		paths, err := filepath.Glob(filepath.Join(lab.Root(), pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no page fits %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatalf("%v", err)
			}
			pages = append(pages, Page{strings.TrimPrefix(path, lab.Root()+"/"), string(text)})
		}
	}
	return pages
}

// IsGenerated reports whether test/golden writes the page.
func (p Page) IsGenerated() bool { return strings.HasPrefix(p.Text, "<!-- Generated") }

// Block is a fenced block of code.
type Block struct{ Language, Text string }

var fenced = regexp.MustCompile("(?ms)^ *```(.*?)\n(.*?)^ *```")

// Blocks returns the page's blocks, in order.
func (p Page) Blocks() (blocks []Block) {
	for _, match := range fenced.FindAllStringSubmatch(p.Text, -1) {
		blocks = append(blocks, Block{match[1], match[2]})
	}
	return blocks
}

// Prose returns the page without its blocks.
func (p Page) Prose() string { return fenced.ReplaceAllString(p.Text, "") }

// BlocksIn returns the text of every block that is in a language.
func BlocksIn(t lab.T, language string) (texts []string) {
	t.Helper()
	for _, page := range Pages(t) {
		for _, block := range page.Blocks() {
			if block.Language == language {
				texts = append(texts, block.Text)
			}
		}
	}
	return texts
}

// Commands returns each line of some shell text, without its comment.
func Commands(text string) (commands []string) {
	for line := range strings.Lines(text) {
		command, _, _ := strings.Cut(" "+line, " #")
		if command = strings.TrimSpace(command); command != "" {
			commands = append(commands, command)
		}
	}
	return commands
}

// Installs matches the commands that build sfit and copy it, which test/packages runs.
var Installs = regexp.MustCompile(`\bmake (build|install)$|^scp |^git config |\bgo install `)
