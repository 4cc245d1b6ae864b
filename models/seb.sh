#!/usr/bin/env bash
# Trains models/seb.model on every netlist of the corpus, the clean twins included.
set -euo pipefail
"$HTSCAN" train "$HTSCAN_CORPUS/gate.tsv" --method seb -o models/seb.model
