package manual_test

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/manual"
)

// place is where an example runs.
type place int

const (
	onDemo place = iota
	onLab
	inSourceTree
	byCI
	byPackageTests
)

// needsSlurm matches what the demo refuses or only pretends: Slurm's commands and files, changes, mail and recording.
var needsSlurm = regexp.MustCompile(
	`\b(sbatch|sacct) |--(from|write|submit|send|flush|status)\b|^sfit mail .*@|^sfit record\b`)

func placeOf(example string) place {
	switch {
	case manual.Installs.MatchString(example):
		return byPackageTests
	case strings.HasPrefix(example, "make "):
		return byCI
	case strings.HasPrefix(example, "go "):
		return inSourceTree
	case needsSlurm.MatchString(example):
		return onLab
	}
	return onDemo
}

// examplesFor returns those of one place, from the manual's shell blocks, its sentences, and the commands' help.
func examplesFor(t *testing.T, where place) []string {
	root := cli.Commands()
	all := manual.Commands(strings.Join(manual.BlocksIn(t, "sh"), "") + helpExamples(root))
	for _, page := range manual.Pages(t) {
		for _, quoted := range regexp.MustCompile("`(sfit [^`]*)`").FindAllStringSubmatch(page.Prose(), -1) {
			example := strings.Join(strings.Fields(quoted[1]), " ")
			named, _, err := root.Find(strings.Fields(example)[1:])
			isOnlyAName := err == nil && named.CommandPath() == example
			if !page.IsGenerated() && !isOnlyAName {
				all = append(all, example)
			}
		}
	}
	all = slices.DeleteFunc(all, func(example string) bool { return placeOf(example) != where })
	if len(all) == 0 {
		t.Fatal("no example was found")
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func helpExamples(cmd *cobra.Command) string {
	text := cmd.Example + "\n"
	for _, sub := range cmd.Commands() {
		text += helpExamples(sub)
	}
	return text
}

// exitCodes has the examples that are meant to end with another code than 0.
var exitCodes = map[string]int{"sfit quota --all --warn 80%": 4, "sfit quota -A bio --warn 80%": 4}

func shell(line string) []string { return []string{"-euo", "pipefail", "-c", line} }

// setUp runs a script in a folder. In it, $SFIT is the built program, and $SAMPLES what a real Slurm has printed.
func setUp(t *testing.T, dir, script string) {
	command := exec.Command("bash", shell(script)...)
	command.Dir = dir
	command.Env = append(os.Environ(), "SFIT="+lab.Binary(t), "SAMPLES="+lab.Root()+"/testdata/samples/22.05")
	lab.Capture(t, command).Expect(t, 0)
}

// demoHome has the files that examples name, and an sfit that always takes the demo.
const demoHome = `
mkdir -p bin .local/bin
printf '#!/bin/sh\nexec %s --demo "$@"\n' "$SFIT" >bin/sfit
chmod +x bin/sfit
echo '[2026-03-18T13:56:00.000] error: Node cn10 not responding' >slurmctld.log`

func TestExamplesOnTheDemo(t *testing.T) {
	t.Parallel()
	for _, example := range examplesFor(t, onDemo) {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			home := lab.TempDir(t)
			setUp(t, home, demoHome)
			check(t, os.WriteFile(home+"/job.sh", tutorialScript(t), 0o644))
			command := exec.Command("bash", shell(madeLocal(t, example, home))...)
			command.Dir = home
			command.Env = []string{"HOME=" + home, "PATH=" + home + "/bin:" + os.Getenv("PATH"), "TZ=UTC"}
			if strings.HasPrefix(example, "sfit serve") {
				serveAndStop(t, command)
				return
			}
			lab.Capture(t, command).Expect(t, exitCodes[example])
		})
	}
}

// madeLocal puts the test's own job, database, port and files in the place of those that a reader would fill in.
func madeLocal(t *testing.T, example, home string) string {
	if server := regexp.MustCompile(`postgres://\S+`).FindString(example); server != "" {
		example = strings.Replace(example, server, "'"+lab.StartPostgres(t).URL("public")+"'", 1)
	}
	if strings.Contains(example, "--listen 8765") {
		example = strings.Replace(example, "8765", strconv.Itoa(lab.Ports(t)), 1)
	}
	return strings.NewReplacer(" ID", " 48140", "/run/sfit", home, "sudo -u slurm cat /var/log/slurm/", "cat ").
		Replace(example)
}

// serveAndStop waits until a server says that it serves, and then stops it as a user would.
func serveAndStop(t *testing.T, server *exec.Cmd) {
	server.Stderr = t.Output()
	stdout, err := server.StdoutPipe()
	check(t, err)
	check(t, server.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	check(t, errors.Join(err, server.Process.Signal(syscall.SIGTERM), server.Wait()))
}

// labFolder has the files that examples name, with a job small enough for the lab, and a sendmail that sends nothing.
const labFolder = `
chmod 777 .
ln -s "$SFIT" sfit
printf '#!/bin/sh\n#SBATCH --job-name=align --mem=2G --time=10\n' >job.sh
cp "$SAMPLES/sacct.txt" saved.txt
gzip <saved.txt >2019.txt.gz
chown ana job.sh saved.txt
printf '#!/bin/sh\ncat >/dev/null\n' | tee sendmail >simulate
chmod +x sendmail simulate`

func TestExamplesOnRealSlurm(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{Conf: "FirstJobId=48120"})
	l.WaitEnded(t, l.Submit(t, "ana", "./burn 50 1 2", "--job-name=align", "--mem=2G"))
	for _, example := range examplesFor(t, onLab) {
		t.Run(example, func(t *testing.T) {
			t.Parallel()
			dir := lab.TempDir(t)
			setUp(t, dir, labFolder)
			login := "ana"
			if strings.HasPrefix(example, "sfit mail") || strings.HasPrefix(example, "sfit digest") {
				login = "root"
			}
			command := l.Command(login, "bash", shell(example)...)
			if strings.HasPrefix(example, "sfit record") {
				command = l.Command(login, "sbatch", "--wait", "--time=10", "--wrap", example)
			}
			command.Dir = dir
			command.Env = append(command.Env, "PATH="+dir+":"+os.Getenv("PATH"),
				"SFIT_MAIL_SENDMAIL="+dir+"/sendmail", "SFIT_MAIL_SPOOL="+dir+"/spool")
			lab.Capture(t, command).Expect(t, exitCodes[example])
		})
	}
}

func TestExamplesInTheSourceTree(t *testing.T) {
	t.Parallel()
	for _, example := range examplesFor(t, inSourceTree) {
		command := exec.Command("bash", shell(example)...)
		command.Dir = lab.Root()
		lab.Capture(t, command).Expect(t, 0)
	}
}

// A test cannot run `make test`, of which it is a part.
func TestCIRunsTheOtherMakeExamples(t *testing.T) {
	script, err := os.ReadFile(filepath.Join(lab.Root(), ".ci", "run"))
	check(t, err)
	for _, example := range examplesFor(t, byCI) {
		if !strings.Contains(string(script), example+"\n") {
			t.Errorf("nothing runs `%s`", example)
		}
	}
}
