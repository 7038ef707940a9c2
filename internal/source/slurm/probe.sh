# Prints one job's processes on this node, for probe_text.go to read. It needs only a POSIX shell and /proc.
# Arguments: the word that marks a probe, the job's raw id, and the node's name unless srun gives it.

# From Slurm 26.05 a job's cgroup is named by its SLUID. That name is taken from a probe that srun started, or else
# from the processes whose environment names the job, provided that they agree.
name_cgroup() {
	if [ -z "$named_node" ]; then
		members=/proc/$$/cgroup
	else
		members=$(grep -slzx "SLURM_JOB_ID=$job" /proc/[0-9]*/environ | sed 's/environ$/cgroup/')
	fi
	cgroup=$(cat $members 2>/dev/null | sed -n 's|.*/\(s[0-9A-Z]\{13\}\)/step_.*|\1|p' | sort -u)
	[ ${#cgroup} -eq 14 ] || cgroup=job_$job
}

list_processes() {
	listed=$(scontrol listpids "$job" "$node" 2>/dev/null | while read -r pid owner step _; do
		[ "$owner" = "$job" ] && [ "$pid" -gt 0 ] && echo "$pid:$step"
	done 2>/dev/null)
	[ -z "$listed" ] || return
	# Where the nodes lack scontrol, the cgroup tells.
	[ -n "$cgroup" ] || name_cgroup
	listed=$(grep -sH "/$cgroup/step_" /proc/[0-9]*/cgroup |
		sed 's|^/proc/\([0-9]*\)/.*/step_\([^/]*\).*|\1:\2|' | sort -u)
}

print_stats() {
	for entry in $listed; do
		# A process's name may hold newlines and brackets; the fields start after the last bracket.
		stat=
		{ while IFS= read -r part; do stat=$stat$part; done <"/proc/${entry%:*}/stat"; } 2>/dev/null
		read -r uptime _ </proc/uptime
		[ -z "$stat" ] || echo "$1 ${entry%:*} ${entry#*:} $uptime ${stat##*) }"
	done
}

print_commands() {
	for entry in $listed; do
		line=$({ tr '\000\n' '  ' <"/proc/${entry%:*}/cmdline"; } 2>/dev/null)
		if [ ${#line} -le 800 ]; then
			printf 'command %s %s\n' "${entry%:*}" "$line"
		else # srun breaks longer lines
			printf '%.8000s\n' "$line" | fold -b -w 800 | sed "s/^/command ${entry%:*} /"
		fi
	done
}

print_gpus() {
	command -v nvidia-smi >/dev/null || return
	limit=$(command -v timeout >/dev/null && echo "timeout 3")
	$limit nvidia-smi --format=csv,noheader,nounits --query-gpu=uuid,index,utilization.gpu,memory.used,memory.total,name | sed 's/^/gpu /'
	$limit nvidia-smi --format=csv,noheader,nounits --query-compute-apps=gpu_uuid,pid,used_memory | sed 's/^/gpuprocess /'
	[ "$SLURM_JOB_ID" != "$job" ] || echo "owngpus $CUDA_VISIBLE_DEVICES"
}

probe() {
	job=$2 named_node=$3 node=${3:-$SLURMD_NODENAME} cgroup=
	export LC_ALL=C
	echo "node $node $(getconf CLK_TCK || echo 100) $(getconf PAGESIZE) $$"
	# A probe that srun started must at least find itself.
	[ -n "$3" ] && command -v scontrol >/dev/null && echo scontrol
	list_processes
	print_stats before
	sleep 1
	list_processes
	print_stats after
	print_commands
	print_gpus 2>/dev/null
	echo end
}

# A failed step would show in the job's DerivedExitCode.
probe "$@" </dev/null
exit 0
