#!/bin/bash
#SBATCH --job-name=align
#SBATCH --cpus-per-tasks=16
#SBATCH --mem=1.5G
#SBATCH -time=2:00:00
module load align
#SBATCH --partition=gpu
srun align reads.fq
