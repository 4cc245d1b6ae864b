#!/usr/bin/env bash
# Trains the default netlist model: the corpus's netlists, its RTL as Yosys synthesizes it, and the ten
# reference Trojans of the ICCAD 2025 contest as known Trojans. Needs Yosys.
set -euo pipefail

data=${HTSCAN_NETLIST_DATA:-build/netlist-data}
scripts/synthesize.sh "$HTSCAN_CORPUS/rtl.tsv" "$data/hosts"
scripts/synthesize.sh --library "$HTSCAN_CORPUS/gate/iccad25/reference-trojans" "$data/library"
"$HTSCAN" train --method netlist "$HTSCAN_CORPUS/gate.tsv" "$data/hosts/synthesized.tsv" \
    --set "known-trojans=$data/library" -o models/netlist.model
