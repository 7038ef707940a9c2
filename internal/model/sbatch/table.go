package sbatch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
)

// Argument tells whether an option has a value.
type Argument int

// The kinds of option. An optional value counts only within the option's own word.
const (
	NoValue Argument = iota
	NeedsValue
	OptionalValue
)

// Spec describes one option.
type Spec struct {
	Name string
	// Letter is its short form, or 0.
	Letter   byte
	Argument Argument
	// Since and Until are the first and last releases that have it, or 0 for all from 20.11 to 26.05.
	Since, Until cluster.Version
}

// Specs lists every option of sbatch. A site's plugins can add more.
var Specs = slices.Concat(
	specs(NeedsValue, `account/A acctg-freq array/a batch bb bbf begin/b chdir/D cluster cluster-constraint clusters/M
		comment constraint/C core-spec/S cores-per-socket cpu-freq cpus-per-gpu cpus-per-task/c deadline delay-boot
		dependency/d distribution/m error/e exclude/x export export-file extra-node-info/B gid gpu-bind gpu-freq gpus/G
		gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint input/i job-name/J kill-on-invalid-dep
		licenses/L mail-type mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu mincpus network nodefile/F
		nodelist/w nodes/N ntasks/n ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket ntasks-per-tres
		open-mode output/o partition/p priority profile qos/q reservation signal sockets-per-node switches
		tasks-per-node thread-spec threads-per-core time/t time-min tmp uid wait-all-nodes wckey wrap`),
	specs(NoValue, `contiguous help/h hold/H ignore-pbs no-requeue overcommit/O oversubscribe/s parsable quiet/Q reboot
		spread-job test-only usage use-min-nodes verbose/v version/V wait/W`),
	// --get-user-env lost its value in 25.05, and --requeue gained one in 25.11.
	specs(OptionalValue, "exclusive get-user-env nice no-kill/k propagate requeue"),
	[]Spec{
		{"power", 0, NeedsValue, 0, 2311},
		{"container", 0, NeedsValue, 2108, 0}, {"context", 0, NeedsValue, 2108, 0},
		{"prefer", 0, NeedsValue, 2205, 0},
		{"autocomplete", 0, NeedsValue, 2302, 0}, {"container-id", 0, NeedsValue, 2302, 0},
		{"extra", 0, NeedsValue, 2302, 0}, {TRESPerTask, 0, NeedsValue, 2302, 0},
		{"tres-bind", 0, NeedsValue, 2311, 0},
		{"resv-ports", 0, OptionalValue, 2405, 0}, {"segment", 0, NeedsValue, 2405, 0}, {"stepmgr", 0, NoValue, 2405, 0},
		{"oom-kill-step", 0, OptionalValue, 2411, 0},
		{"external", 0, NoValue, 2505, 0},
		{"consolidate-segments", 0, NoValue, 2511, 0}, {"resources", 0, NeedsValue, 2511, 0},
		{"spread-segments", 0, NoValue, 2511, 0},
		{"container-type", 0, NeedsValue, 2605, 0}, {"mem-update", 0, NeedsValue, 2605, 0},
	},
)

// launcherSpecs adds the options of srun and salloc, whose command lines jobs also record. Their -W has a value.
var launcherSpecs = slices.Concat(
	specs(NeedsValue, `accel-bind bcast-exclude cpu-bind cpu_bind epilog het-group ignore-signals jobid mpi msg-timeout
		pack-group prolog relative/r slurmd-debug task-epilog task-prolog threads/T treewidth wait/W`),
	specs(NoValue, `async bell debugger-test disable-status/X exact interactive label/l multi-prog no-allocate/Z no-bell
		no-shell preserve-env/E quit-on-interrupt unbuffered/u wait-for-children whole`),
	specs(OptionalValue, `bcast compress external-launcher immediate/I kill-command/K kill-on-bad-exit overlap pty
		send-libs x11`),
	Specs,
)

// specs reads a list of names, each with any short form after a slash.
func specs(argument Argument, names string) []Spec {
	var list []Spec
	for word := range strings.FieldsSeq(names) {
		name, letter, hasLetter := strings.Cut(word, "/")
		spec := Spec{Name: name, Argument: argument}
		if hasLetter {
			spec.Letter = letter[0]
		}
		list = append(list, spec)
	}
	return list
}

// IsIn reports whether a release of sbatch has the option.
func (s Spec) IsIn(version cluster.Version) bool {
	return version >= s.Since && (s.Until == 0 || version <= s.Until)
}

// Lookup finds an option of sbatch by its long name, or by an abbreviation that has one meaning in some release.
func Lookup(name string) (Spec, bool) { return lookup(Specs, name) }

func lookup(table []Spec, name string) (Spec, bool) {
	var starting []Spec
	for _, spec := range table {
		if spec.Name == name {
			return spec, true
		}
		if strings.HasPrefix(spec.Name, name) {
			starting = append(starting, spec)
		}
	}
	slices.SortStableFunc(starting, func(a, b Spec) int { return cmp.Compare(a.Since, b.Since) })
	if len(starting) == 0 || len(starting) > 1 && starting[0].Since == starting[1].Since {
		return Spec{}, false
	}
	return starting[0], true
}
