package golden_test

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/source/config"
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

// fields has, for each object in a command's JSON, the type of each of its members.
type fields map[string]map[string]string

func (f fields) add(path string, value any) (kind string) {
	switch value := value.(type) {
	case map[string]any:
		if f[path] == nil {
			f[path] = map[string]string{}
		}
		for name, member := range value {
			if kind := f.add(strings.TrimPrefix(path+"."+name, "."), member); kind != "" || f[path][name] == "" {
				f[path][name] = kind
			}
		}
		return "object"
	case []any:
		for _, item := range value {
			f.add(path+"[]", item)
		}
		return "list"
	}
	return map[string]string{"string": "text", "float64": "number", "bool": "boolean"}[fmt.Sprintf("%T", value)]
}

func writeFields(_ *testing.T, page *strings.Builder) {
	page.WriteString("# JSON and CSV fields\n\nThese are the fields of each command on the demo, by the object that holds " +
		"them. One with no type is null there.\n[The conventions](conventions.md#json-and-csv) hold for all, and a " +
		"[command's help](commands.md) says what its columns mean.\n")
	objects, headers, root := map[string]fields{}, map[string]string{}, cli.Commands()
	for _, a := range answers() {
		words := strings.Fields(a.asked)
		cmd, rest, err := root.Find(words[1:])
		if words[0] != "sfit" || err != nil {
			continue
		}
		name := cmd.CommandPath()
		if cmd == root && len(rest) > 0 {
			name = "sfit job"
		}
		if a.form == "json" {
			var document any
			check(json.Unmarshal([]byte(a.stdout), &document))
			if objects[name] == nil {
				objects[name] = fields{}
			}
			objects[name].add("", document)
		} else if a.form == "csv" && headers[name] == "" {
			header := regexp.MustCompile(`.*`).FindString(a.stdout)
			headers[name] = fmt.Sprintf("\nThe CSV of `%s` has `%s`.\n", a.asked, strings.ReplaceAll(header, ",", "`, `"))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(objects)) {
		fmt.Fprintf(page, "\n## %s\n\n| Object | Fields |\n|---|---|\n", name)
		for _, path := range slices.Sorted(maps.Keys(objects[name])) {
			var members []string
			for _, member := range slices.Sorted(maps.Keys(objects[name][path])) {
				members = append(members, strings.TrimSpace("`"+member+"` "+objects[name][path][member]))
			}
			fmt.Fprintf(page, "| `.%s` | %s |\n", path, strings.Join(members, ", "))
		}
		page.WriteString(headers[name])
	}
}
