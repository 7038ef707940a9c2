package golden_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/ui/cli"
)

var release = flag.Bool("release", false, "add today's interface to the released one")

const releasedPath = "testdata/released.txt"

// Unlike the golden files, -update leaves this list alone: what a release offered may only be added to.
func TestReleasedInterfaceHolds(t *testing.T) {
	offered := map[string]bool{}
	addFlags(offered, cli.Commands())
	for _, a := range answers() {
		addFields(offered, a)
	}
	for _, promise := range linesOf(releasedPath) {
		if !offered[promise] {
			t.Errorf("released, and now gone: %s", promise)
		}
	}
	if *release && !t.Failed() {
		lines := strings.Join(slices.Sorted(maps.Keys(offered)), "\n")
		check(os.WriteFile(releasedPath, []byte(lines+"\n"), 0o644))
	}
}

func addFlags(offered map[string]bool, cmd *cobra.Command) {
	for _, name := range append([]string{cmd.Name()}, cmd.Aliases...) {
		offered[cmd.CommandPath()+": called "+name] = true
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		offered[fmt.Sprintf("%s: --%s, takes a value: %t", cmd.CommandPath(), f.Name, f.NoOptDefVal == "")] = true
		if f.Shorthand != "" {
			offered[fmt.Sprintf("%s: -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name)] = true
		}
	})
	for _, sub := range cmd.Commands() {
		addFlags(offered, sub)
	}
}

func addFields(offered map[string]bool, a answer) {
	offered[fmt.Sprintf("%s: ends with %d", a.fileName(), a.code)] = true
	switch a.form {
	case "csv":
		// Programs may take columns by place, so every leading part of the header is on offer.
		header, _, _ := strings.Cut(a.stdout, "\n")
		columns := strings.Split(header, ",")
		for i := range columns {
			if *release && i < len(columns)-1 && !slices.Contains(linesOf(releasedPath), csvPromise(a, columns[:i+1])) {
				continue
			}
			offered[csvPromise(a, columns[:i+1])] = true
		}
	case "json":
		var document any
		check(json.Unmarshal([]byte(a.stdout), &document))
		addPaths(offered, a.fileName()+": ", document)
	}
}

func csvPromise(a answer, columns []string) string {
	return a.fileName() + ": " + strings.Join(columns, ",")
}

func addPaths(offered map[string]bool, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			offered[path+"."+name] = true
			addPaths(offered, path+"."+name, member)
		}
	case []any:
		for _, item := range value {
			addPaths(offered, path+"[]", item)
		}
	}
}
