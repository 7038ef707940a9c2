// shape WORKERS SPIN MIB GROWTH SAMPLES: holds MIB of memory, and shares it with forked workers, which spin or sleep.
// It ends when this node's recording has so many more samples, and takes GROWTH MiB more after each but the last few.
// It then prints what the kernel says: when it began and ended, and its CPU time.
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_REALTIME, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}

static double cpu(int who) {
	struct rusage u;
	getrusage(who, &u);
	return u.ru_utime.tv_sec + u.ru_stime.tv_sec + (u.ru_utime.tv_usec + u.ru_stime.tv_usec) / 1e6;
}

static void take(size_t mebibytes) {
	volatile char *held = malloc((mebibytes << 20) + 1);
	for (size_t at = 0; at < mebibytes << 20; at += 4096) held[at] = 1;
}

static int lines(void) {
	char pattern[512];
	glob_t found;
	int count = 0;
	snprintf(pattern, sizeof pattern, "%s/.local/state/sfit/recordings/%s,*,%s.rec", getenv("HOME"),
		getenv("SLURM_JOB_ID"), getenv("SLURMD_NODENAME"));
	if (glob(pattern, 0, NULL, &found) != 0) return 0;
	FILE *file = fopen(found.gl_pathv[0], "r");
	for (int c; (c = getc(file)) != EOF;) count += c == '\n';
	fclose(file);
	globfree(&found);
	return count;
}

static void await(int samples) {
	for (int goal = lines() + samples; lines() < goal;) usleep(30000);
}

int main(int argc, char **argv) {
	if (argc != 6) return 2;
	int workers = atoi(argv[1]), spins = atoi(argv[2]), samples = atoi(argv[5]), pids[16];
	while (lines() == 0) usleep(30000);
	double began = now();
	take(atoi(argv[3]));
	for (int i = 0; i < workers; i++) {
		if ((pids[i] = fork()) != 0) continue;
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		for (;;)
			if (!spins) pause();
	}
	for (int i = 0; i < samples - 2; i++) {
		take(atoi(argv[4]));
		await(1);
	}
	await(2);
	for (int i = 0; i < workers; i++) kill(pids[i], SIGKILL);
	while (wait(NULL) > 0) {}
	printf("%s %f %f %f\n", getenv("SLURMD_NODENAME"), began, now(), cpu(RUSAGE_SELF) + cpu(RUSAGE_CHILDREN));
	fflush(stdout);
	await(2); // so that its last CPU time is sampled
	return 0;
}
