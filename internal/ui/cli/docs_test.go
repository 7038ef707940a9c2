package cli_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

var updateDocs = flag.Bool("update-docs", false, "write today's output into the documents' console blocks")

func documents(t *testing.T) []string {
	pages := []string{"../../../README.md"}
	for _, pattern := range []string{"*.md", "*/*.md"} {
		found, err := filepath.Glob("../../../docs/" + pattern)
		if err != nil || len(found) == 0 {
			t.Fatal(pattern, err)
		}
		pages = append(pages, found...)
	}
	return pages
}

// shellWords splits a command up to its first pipe, redirection or comment. Quoted words lose their quotes.
func shellWords(line string) []string {
	var words []string
	for _, word := range regexp.MustCompile(`'[^']*'|"[^"]*"|\$\([^)]*\)|\S+`).FindAllString(line, -1) {
		if strings.ContainsAny(word[:1], "|>#&;") {
			break
		}
		words = append(words, strings.Trim(word, `'"`))
	}
	return words
}

// A console block that is one command on the demo shows exactly what an 80-column terminal does.
func TestDocumentedOutputIsReal(t *testing.T) {
	block := regexp.MustCompile("(?s)```console\n\\$ sfit ([^\n]*--demo[^\n]*)\n(.*?)```")
	checked := 0
	for _, page := range documents(t) {
		text := textOf(t, page)
		current := block.ReplaceAllStringFunc(text, func(shown string) string {
			parts := block.FindStringSubmatch(shown)
			checked++
			got := clitest.Call{Width: 80}.Run(shellWords(parts[1])...).Stdout
			if got != parts[2] && !*updateDocs {
				t.Errorf("%s: `sfit %s` now prints this (go test ./internal/ui/cli -update-docs):\n%s", page, parts[1], got)
			}
			return "```console\n$ sfit " + parts[1] + "\n" + got + "```"
		})
		if *updateDocs && current != text {
			if err := os.WriteFile(page, []byte(current), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	if checked == 0 {
		t.Error("no example was found")
	}
}

// Every command in the documents and in help must parse, and those on the demo must also work.
func TestDocumentedCommandsWork(t *testing.T) {
	examples := map[string]string{}
	for _, page := range documents(t) {
		examples[page] = strings.Join(regexp.MustCompile("(?s)```sh\n.*?```").FindAllString(textOf(t, page), -1), "\n")
	}
	for _, cmd := range everyCommand(cli.Commands()) {
		examples[cmd.CommandPath()] = cmd.Example
	}
	t.Chdir(t.TempDir())
	for where, text := range examples {
		for _, match := range regexp.MustCompile(`(?m)^ *sfit( .*?)?(  .*)?$`).FindAllStringSubmatch(text, -1) {
			args := shellWords(match[1])
			cmd, rest, err := cli.Commands().Find(args)
			if err == nil && !slices.Contains(args, "--help") && !slices.Contains(args, "--version") {
				err = cmd.ParseFlags(rest)
			}
			if err != nil {
				t.Errorf("%s: %s: %v", where, match[0], err)
			} else if slices.Contains(args, "--demo") && cmd.Name() != "serve" {
				if result := clitest.Run(args...); result.Code != 0 {
					t.Errorf("%s: %s: exit code %d: %s", where, match[0], result.Code, result.Stderr)
				}
			}
		}
	}
}

func TestLinksBetweenDocumentsLead(t *testing.T) {
	for _, page := range documents(t) {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]+)(#[^)]*)?\)`).FindAllStringSubmatch(textOf(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
