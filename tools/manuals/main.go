// Command manuals writes sfit's man pages and shell completions into a directory, for the packages.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/sfit-hpc/sfit/internal/ui/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manuals DIR")
	}
	man, completions := filepath.Join(os.Args[1], "man", "man1"), filepath.Join(os.Args[1], "completions")
	root := cli.Commands()
	err := errors.Join(
		os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(completions, "sfit.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_sfit")),
		root.GenFishCompletionFile(filepath.Join(completions, "sfit.fish"), true),
	)
	asMarkdown(root)
	if err := errors.Join(err, doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "sfit", Manual: "sfit manual"},
		man)); err != nil {
		log.Fatal(err)
	}
}

// asMarkdown keeps help as it is written, since the generator reads it as Markdown: its indented lists
// become literal blocks, and its * and _ stay what they are.
func asMarkdown(cmd *cobra.Command) {
	var long strings.Builder
	inList := false
	for line := range strings.Lines(cmd.Long + "\n") {
		if isIndented := strings.HasPrefix(line, "  "); isIndented != inList {
			long.WriteString("\n```\n")
			inList = isIndented
		}
		if !inList {
			line = strings.NewReplacer("*", `\*`, "_", `\_`, "<", `\<`).Replace(line)
		}
		long.WriteString(line)
	}
	if inList {
		long.WriteString("```\n")
	}
	cmd.Long, cmd.DisableAutoGenTag = strings.TrimSpace(long.String()), true
	for _, sub := range cmd.Commands() {
		asMarkdown(sub)
	}
}
