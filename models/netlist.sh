#!/usr/bin/env bash
# Trains the default netlist model. Beside the corpus's netlists it learns the corpus's RTL as Yosys synthesizes
# it, RTL Trojans injected into the smaller of those designs, and the ten reference Trojans of the ICCAD 2025
# contest as known Trojans. The netlists stay in build/netlist-data, where `htscan eval` can use them too.
set -euo pipefail

readonly FEWEST_GATES=150 MOST_GATES=2500
data=build/netlist-data
corpus=$(realpath "$HTSCAN_CORPUS")

scripts/synthesize.sh "$corpus/rtl.tsv" $data/hosts
scripts/synthesize.sh --library "$corpus/gate/iccad25/reference-trojans" $data/library

# The clean designs that came out small.
grep -c '^  \\\$_' $data/hosts/*.v |
    awk -v fewest=$FEWEST_GATES -v most=$MOST_GATES -v root="$corpus" -v OFS='\t' '
        FILENAME == "-" { sub(/.*\//, "", $1); is_small[$1] = $2 >= fewest && $2 <= most; next }
        FNR == 1 { print; next }
        { name = $1 ".v"; gsub("/", ".", name); $5 = root "/" $5 }
        is_small[name] && $2 == "clean"' FS=: - FS='\t' "$corpus/rtl.tsv" >$data/small.tsv
rm -rf $data/injected
# A design without a clock takes no Trojan, which `inject` reports by its exit status.
"$HTSCAN" inject $data/small.tsv --count 2 -o $data/injected || [ -s $data/injected/manifest.tsv ]
scripts/synthesize.sh $data/injected/manifest.tsv $data/infected

"$HTSCAN" train --method netlist "$corpus/gate.tsv" $data/hosts/synthesized.tsv $data/infected/synthesized.tsv \
    --set known-trojans=$data/library -o models/netlist.model
