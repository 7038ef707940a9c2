package golden_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/ui/cli"
)

func TestTheGeneratedReferenceIsCurrent(t *testing.T) {
	for name, write := range map[string]func(*testing.T, *strings.Builder){
		"commands": writeCommands, "settings": writeSettings, "findings": writeFindings, "fields": writeFields,
	} {
		var page strings.Builder
		page.WriteString("<!-- Generated from the code by `go test ./test/golden -update`. Do not edit. -->\n\n")
		write(t, &page)
		path := "../../docs/reference/" + name + ".md"
		if *update {
			check(os.WriteFile(path, []byte(page.String()), 0o644))
		}
		if kept, err := os.ReadFile(path); string(kept) != page.String() {
			t.Errorf("%s is stale (%v), and -update rewrites it:\n%s", path, err, firstDifference(string(kept), page.String()))
		}
	}
}

func writeCommands(_ *testing.T, page *strings.Builder) {
	root := cli.Commands()
	fmt.Fprintf(page, "# Commands and flags\n\nEvery command takes these flags:\n\n```text\n%s```\n",
		root.PersistentFlags().FlagUsagesWrapped(100))
	var write func(*cobra.Command)
	write = func(cmd *cobra.Command) {
		text := strings.TrimSpace(cmd.Long)
		if text == "" {
			text = cmd.Short + "."
		}
		flags := cmd.LocalNonPersistentFlags().FlagUsagesWrapped(100)
		fmt.Fprintf(page, "\n## %s\n\n```text\n", cmd.CommandPath())
		for _, part := range []string{cmd.UseLine(), text, cmd.Example, flags} {
			if part != "" {
				page.WriteString(strings.TrimRight(part, "\n") + "\n\n")
			}
		}
		page.WriteString("```\n")
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				write(sub)
			}
		}
	}
	write(root)
	writeRoutes(page)
}

func writeRoutes(page *strings.Builder) {
	page.WriteString("\n## Routes of sfit serve\n\nA route's parameters are its command's flags, without the dashes. " +
		"One that sfit does not know is named in `notes`.\nAdd `format=csv` for CSV, whose notes are in the headers " +
		"`Sfit-Note` and `Sfit-Partial`. A failure is\n`{\"schema\": 1, \"error\": \"...\"}`. " +
		"`/api/status` tells who you are, and how old the figures are.\n\n| Route | Command |\n|---|---|\n")
	for _, question := range catalog.All() {
		if question.API != "" {
			fmt.Fprintf(page, "| `%s` | `sfit %s` |\n", question.API, question.Command)
		}
	}
}

// writeSettings takes the keys from the type that holds them, and their meanings from the example file.
func writeSettings(_ *testing.T, page *strings.Builder) {
	example, err := os.ReadFile("../../packaging/config.toml")
	check(err)
	page.WriteString("# Settings\n\n```toml\n" + string(example) + "```\n\n| Key | Variable |\n|---|---|\n")
	var walk func(section string, of reflect.Type)
	walk = func(section string, of reflect.Type) {
		for member := range of.Fields() {
			name := member.Tag.Get("toml")
			isList := member.Type.Kind() == reflect.Slice && member.Type.Elem().Kind() == reflect.Struct
			switch {
			case name == "" || name == "-" || isList:
			case member.Type.Kind() == reflect.Struct && section == "":
				walk(name+".", member.Type)
			default:
				variable := "SFIT_" + strings.ToUpper(strings.ReplaceAll(section+name, ".", "_"))
				fmt.Fprintf(page, "| `%s%s` | `%s` |\n", section, name, variable)
			}
		}
	}
	walk("", reflect.TypeFor[config.Settings]())
}

func writeFindings(t *testing.T, page *strings.Builder) {
	sources, err := filepath.Glob("../../internal/analysis/findings/*.go")
	check(err)
	page.WriteString("# Finding codes\n\n[The figures](../explanation/figures.md#findings) says how they are ordered.\n\n")
	page.WriteString("| Code | When it is given |\n|---|---|\n")
	for _, source := range sources {
		writeCodes(t, page, source)
	}
}

func writeCodes(t *testing.T, page *strings.Builder, source string) {
	file, err := parser.ParseFile(token.NewFileSet(), source, nil, parser.ParseComments)
	check(err)
	for node := range ast.Preorder(file) {
		constant, isConstant := node.(*ast.ValueSpec)
		if !isConstant || fmt.Sprint(constant.Type) != "Code" || len(constant.Values) == 0 {
			continue
		}
		code := strings.Trim(constant.Values[0].(*ast.BasicLit).Value, `"`)
		when, isExplained := strings.CutPrefix(constant.Doc.Text(), constant.Names[0].Name+": ")
		if !isExplained {
			t.Errorf("no comment says when %s is given", code)
		}
		fmt.Fprintf(page, "| `%s` | %s |\n", code, strings.Join(strings.Fields(when), " "))
	}
}
