package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/test/lab"
)

func init() {
	scenarios["job"] = benchJob
	scenarios["peers"] = benchPeers
	scenarios["dump"] = benchDump
}

const (
	monthOfJobs = 84_000
	dumpColumns = "JobID,JobIDRaw,Cluster,JobName,User,Group,Account,Partition,QOS,State,ExitCode," +
		"Submit,Eligible,Start,End,Elapsed,Timelimit,NNodes,NodeList,AllocCPUS,NTasks,ReqMem,AllocTRES," +
		"TotalCPU,MaxRSS,TRESUsageInTot"
)

// benchJob times the report of one's own job, with advice from a warm store, beside bare sacct.
func benchJob(b *bench) {
	l := labWithOwnJobs(b)
	compareWithSacct(b, l, "one job", ownJob)
	compareWithSacct(b, l, "a 100-task array", ownArray)
}

const ownJob, ownArray job.Number = 1000150, 1000001

func labWithOwnJobs(b *bench) *lab.Lab {
	l := filledLab(b)
	// The made-up users have no logins, so ana takes over those two jobs, and the history of a middling user.
	l.Output(b, "root", "mariadb", "-S", filepath.Join(l.Dir, "db.sock"), "slurm_acct_db", "-e", fmt.Sprintf(
		`update lab_job_table set id_user = %s, id_assoc = (select min(id_assoc) from lab_assoc_table where user = 'ana')
		where id_user = 20100 or id_job = %d or id_array_job = %d`, l.Output(b, "ana", "id", "-u"), ownJob, ownArray))
	b.run(l.Command("ana", lab.Binary(b), "advise"))
	return l
}

// benchPeers times the same two reports beside seff and reportseff. seff shows one task, so it is run for each.
func benchPeers(b *bench) {
	lab.Need(b, "seff", "reportseff")
	l := labWithOwnJobs(b)
	command := func(name string, args ...string) func() *exec.Cmd {
		return func() *exec.Cmd { return l.Command("ana", name, args...) }
	}
	b.note("%s, %s", l.Output(b, "ana", "sacct", "--version"), l.Output(b, "ana", "reportseff", "--version"))
	compare := func(what string, number job.Number, seff func() *exec.Cmd) {
		id := number.String()
		times := b.sideBySide(11, command(lab.Binary(b), id), seff, command("reportseff", id))
		b.note("%s: sfit %v, seff %v, reportseff %v", what, times[0], times[1], times[2])
	}
	compare("one job", ownJob, command("seff", ownJob.String()))
	compare("a 100-task array", ownArray,
		command("sh", "-ec", fmt.Sprintf("for raw in $(seq %d %d); do seff $raw; done", ownArray, ownArray+99)))
}

// benchDump times reading a month's dump beside mawk.
func benchDump(b *bench) {
	lab.Need(b, "mawk")
	l := labFilledWith(b, monthOfJobs)
	month := filepath.Join(l.Work, "month.txt")
	file, err := os.Create(month)
	b.check(err)
	dump := l.Command("root", "sacct", "-a", "-P", "-S", "now-370days", "-o", dumpColumns)
	dump.Stdout = file
	b.run(dump)
	b.check(file.Close())
	compareWithMawk(b, l, month)
}

func compareWithSacct(b *bench, l *lab.Lab, what string, number job.Number) {
	bare := (&slurm.Client{}).SacctCommand(slurm.RecordQuery{IDs: []job.ID{{Number: number}}, Detail: sacct.Use,
		Version: cluster.ParseVersion(l.Output(b, "ana", "sacct", "--version"))})
	times := b.inTurns(101,
		func() *exec.Cmd { return l.Command("ana", bare.Name, bare.Args...) },
		func() *exec.Cmd { return l.Command("ana", lab.Binary(b), number.String()) })
	// sacct drifts by more than is measured here, so each run is compared with the one beside it.
	beyond := make([]time.Duration, len(times[0]))
	for round := range beyond {
		beyond[round] = times[1][round] - times[0][round]
	}
	b.note("%s: sacct %v, sfit %v", what, median(times[0]), median(times[1]))
	b.atMost(what+" with its history, time beyond sacct's", float64(median(beyond))/float64(time.Millisecond), 50, " ms")
}

func compareWithMawk(b *bench, l *lab.Lab, month string) {
	text, err := os.ReadFile(month)
	b.check(err)
	tenMonths := filepath.Join(l.Work, "ten-months.txt")
	b.check(repeatWithNewIDs(text, 10, tenMonths))
	byUser := func(path string) func() *exec.Cmd {
		return func() *exec.Cmd { return l.Command("ana", lab.Binary(b), "jobs", "--from", path, "--group-by", "user") }
	}
	const allocCPUS = "$20"
	mawk := func() *exec.Cmd {
		return l.Command("ana", "mawk", "-F|", "{ sum += "+allocCPUS+" } END { print sum }", month)
	}
	times := b.sideBySide(9, mawk, byUser(month), byUser(tenMonths))
	b.note("%d jobs, %.0f MB: mawk %v, sfit %v; ten times as many: sfit %v", monthOfJobs, float64(len(text))/1e6,
		times[0], times[1], times[2])
	b.atMost("a dump by user, time over mawk's", ratio(times[1], times[0]), 2, "")
	b.atMost("its memory", b.peakMegabytes(byUser(month)()), 100, " MB")
	b.atMost("ten times the input, time over once", ratio(times[2], times[1]), 11, "")
}

// repeatWithNewIDs writes the dump several times over. Each copy's ids get a prefix,
// since sfit counts a repeated job once.
func repeatWithNewIDs(dump []byte, copies int, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	header, rows, _ := bytes.Cut(dump, []byte("\n"))
	_, err = out.WriteString(string(header) + "\n")
	for copyNumber := 0; copyNumber < copies && err == nil; copyNumber++ {
		for row := range bytes.Lines(rows) {
			_, err = out.Write(append(strconv.AppendInt(out.AvailableBuffer(), int64(copyNumber+1), 10), row...))
		}
	}
	if err == nil {
		err = out.Flush()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}
