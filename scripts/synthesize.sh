#!/usr/bin/env bash
# Turns the RTL designs of a manifest into labelled netlists of two-input gates and flip-flops, as further
# training data for the netlist detector. Needs Yosys.
#
#   scripts/synthesize.sh RTL_MANIFEST FOLDER           writes FOLDER/synthesized.tsv
#   scripts/synthesize.sh --library RTL_FOLDER FOLDER   two netlists of each file, a Trojan on its own
#   scripts/synthesize.sh --again MUTANT_FOLDER FOLDER  resynthesizes what `htscan mutate` wrote; no labels
#
# Labels survive because the cells that come from labelled lines are mapped as a module of their own, which
# is flattened into the host at the end. Designs that Yosys cannot read, or that are too large, are listed
# on stderr and left out. Netlists that are already there are kept.
set -euo pipefail

yosys -q -p 'flatten -noscopeinfo' >/dev/null 2>&1 ||
    { echo 'needs a newer Yosys than Debian 12 has; see docs/install.md' >&2 && exit 2; }

readonly MOST_SOURCE_BYTES=200000
readonly MOST_CELL_BITS=${MOST_CELL_BITS:-30000}
readonly GATES=AND,NAND,OR,NOR,XOR,XNOR
readonly QUICK='+strash;dc2;map,-a' THOROUGH='+strash;&get,-n;&dch;&nf,-R,1000;&put'

# The Yosys commands from word-level cells to a written netlist: recipe, file.
mapping() {
    echo "synth -run coarse:fine -nofsm; opt -fast -full; memory_map; techmap; opt -fast"
    echo "dfflegalize -cell \$_DFF_?_ 01 -cell \$_DFF_???_ 01 -cell \$_DFFSR_???_ 01 -cell \$_DLATCH_?_ 01" \
        "-cell \$_DLATCH_???_ 01"
    echo "abc -g $GATES -script $1; opt_clean -purge; rename -enumerate; flatten -noscopeinfo"
    echo "opt_expr; opt_clean -purge; write_verilog -noattr -noexpr $2"
}

# Estimates the gates of a design from the output of `stat -width`.
cell_bits() {
    awk '/memory bits/ { for (i = 1; i <= NF; i++) if ($i ~ /^[0-9]+$/) bits += 3 * $i }
         match($0, /\$[a-z_]+_[0-9]+/) {
             n = split(substr($0, RSTART, RLENGTH), part, "_")
             count = $1 ~ /^[0-9]+$/ ? $1 : $2
             bits += count * part[n] * (part[1] ~ /mul|div|mod|pow/ ? 3 * part[n] : part[1] ~ /pmux|sh/ ? 4 : 1)
         }
         END { print bits + 0 }'
}

# Selects the cells of lines such as "rx.v:41-48;tx.v:7-7".
selection() {
    local range lines line
    for range in ${1//;/ }; do
        lines=${range##*:}
        for line in $(seq "${lines%-*}" "${lines#*-}"); do printf 'c:* a:src=*/%s:%s.* %%i ' "${range%:*}" "$line"; done
    done
}

# source folder, top, labelled lines or "-", netlist
synthesize() {
    local files read recipe=$QUICK
    files=$(find "$1" -name '*.v' | sort | tr '\n' ' ')
    [ -n "$files" ] && [ "$(xargs cat <<<"$files" | wc -c)" -le $MOST_SOURCE_BYTES ] || return 1
    read="read_verilog -defer -I$1 $files; hierarchy -check -top $2; proc; opt_clean"
    read="$read; setattr -mod -unset keep_hierarchy; flatten -noscopeinfo"
    [ "$(yosys -q -p "$read; tee -o /dev/stdout stat -width" 2>/dev/null | cell_bits)" -le "$MOST_CELL_BITS" ] || return 1
    (($(cksum <<<"${4##*/}" | cut -d' ' -f1) % 2)) && recipe=$THOROUGH
    {
        echo "$read; tribuf -logic; opt; wreduce; opt_clean"
        [ "$3" = - ] || echo "submod -name trojan $(selection "$3")"
        mapping "$recipe" "$4"
    } | yosys -q -s /dev/stdin >/dev/null 2>&1
}

designs() {
    local root id label family path top lines origin name gates
    root=$(dirname "$1")
    printf 'id\tlabel\tfamily\tset\tpath\ttrojan_gates\torigin\n'
    awk -F'\t' -v OFS='\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        { print $at["id"], $at["label"], $at["family"], $at["path"], $at["top"], $at["trojan_lines"],
                "origin" in at ? $at["origin"] : "-" }' "$1" |
        while IFS=$'\t' read -r id label family path top lines origin; do
            name=${id//\//.} gates=-
            if [ ! -s "$2/$name.v" ] && ! synthesize "$root/$path" "$top" "$lines" "$2/$name.v"; then
                echo "left out $id: too large, or not read by Yosys" >&2
                continue
            fi
            if [ "$label" = trojan ]; then
                gates=$name.gates
                awk '$1 ~ /^\\\$_/ && $2 ~ /^\\trojan\./ { print substr($2, 2) }' "$2/$name.v" >"$2/$gates"
                [ -s "$2/$gates" ] || { echo "left out $id: synthesis removed its Trojan" >&2 && continue; }
            fi
            printf '%s\t%s\t%s\tsynthesized\t%s\t%s\t%s\n' "synthesized.$name" "$label" "$family" "$name.v" "$gates" \
                "$origin"
        done
}

library() {
    local file name recipe
    for file in "$1"/*.v; do
        for recipe in QUICK THOROUGH; do
            name=$(basename "$file" .v)-${recipe,,}
            {
                echo "read_verilog -sv $file; hierarchy -check -auto-top; proc; flatten -noscopeinfo"
                mapping "${!recipe}" "$2/$name.v"
            } | yosys -q -s /dev/stdin >/dev/null
        done
    done
}

again() {
    local id label family set path
    echo 'module dff (input CK, D, RN, SN, output reg Q);
        always @(posedge CK, negedge RN, negedge SN) if (!RN) Q <= 0; else if (!SN) Q <= 1; else Q <= D;
    endmodule' >"$2/dff.sv"
    printf 'id\tlabel\tfamily\tset\tpath\n'
    tail -n +2 "$1/manifest.tsv" | while IFS=$'\t' read -r id label family set path _; do
        {
            echo "read_verilog -sv $2/dff.sv $1/$path; proc; flatten -noscopeinfo; delete dff; opt"
            mapping '+strash;dc2;dc2;dch;map,-a' "$2/$path"
        } | yosys -q -s /dev/stdin >/dev/null
        printf '%s\t%s\t%s\t%s\t%s\n' "$id" "$label" "$family" "$set" "$path"
    done
}

if [ $# = 3 ] && [ "$1" = --library ]; then
    mkdir -p "$3" && library "$2" "$3"
elif [ $# = 3 ] && [ "$1" = --again ]; then
    mkdir -p "$3" && again "$2" "$3" >"$3/synthesized.tsv"
elif [ $# = 2 ]; then
    mkdir -p "$2" && designs "$1" "$2" >"$2/synthesized.part" && mv "$2/synthesized.part" "$2/synthesized.tsv"
else
    sed -n '2,11s/^# \{0,1\}//p' "$0" >&2
    exit 2
fi
