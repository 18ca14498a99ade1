#!/bin/sh
#SBATCH --job-name=varbench-merge
shards=$1 folder=$2
exec "${VARBENCH:-varbench}" merge "$folder"/*-of-"$shards".json -o "$folder/report.json"
