#!/usr/bin/env bash
# Tables 3 and 5 of Pan and Mishra, with htscan's own commands. Usage: seb_tables.sh 3 | 5 [bare|matched]
# Table 3 needs Yosys on PATH. HTSCAN names the program, HTSCAN_CORPUS the corpus, and HOSTS fewer hosts.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
htscan=$(realpath "${HTSCAN:-$root/build/htscan}")
corpus=$(realpath "${HTSCAN_CORPUS:-$root/../shared/corpus}")
read -ra hosts <<<"${HOSTS:-$(echo iscas85/{c2670,c5315,c6288,c7552} iscas89/{s13207,s15850,s35932})}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

synthesize() {
    (cd "$corpus/rtl/trusthub/$1" && yosys -q -p "read_verilog *.v; synth -auto-top; write_verilog -noattr -noexpr \"$work/$1.v\"") 2>/dev/null
}

table_3() {
    echo "id,label,family,path" | tee iscas.csv >aes.csv
    for host in "${hosts[@]}"; do
        echo "${host#*/},clean,${host#*/},\"$corpus/gate/$host.v\"" >>iscas.csv
    done
    synthesize AES-TjFree
    for trojan in AES-T100 AES-T200 AES-T1000; do
        synthesize $trojan
        printf '%s\n' "$trojan,trojan,$trojan,$trojan.v" "$trojan-free,clean,$trojan,AES-TjFree.v" >>aes.csv
    done
    for method in seb forest; do
        "$htscan" eval iscas.csv aes.csv --method $method --protocol paper
        "$htscan" eval iscas.csv --method $method --protocol paper --set clean=matched
        "$htscan" eval iscas.csv --method $method --protocol family --folds 7 --set trojans=143 --set clean=matched
    done
}

# Makes the folder $1 with $2 Trojans in $host, and as many clean designs, listed in trojan.tsv and clean.tsv.
make_designs() {
    local watch=rare
    [[ $host == *s35932* ]] && watch=ordinary # with its reset off, it has no rare nets
    "$htscan" inject "$host" -o "$1" --count "$2" --seed "$2" --watch $watch --harmless -q
    awk -F '\t' -v to="$1/" 'NR == 1 { print > (to "trojan.tsv"); print > (to "clean.tsv"); next }
        { print > (to ($2 == "trojan" ? "trojan" : "clean") ".tsv") }' "$1/manifest.tsv"
    if [ "$clean" = bare ]; then
        printf 'id,label,path\nhost,clean,"%s"\n' "$host" >host.csv
        "$htscan" mutate host.csv -o "$1/bare" --count "$2" --rewrite rename -q
    fi
}

clean_of() {
    if [ "$clean" = bare ]; then echo "$1/bare/manifest.tsv"; else echo "$1/clean.tsv"; fi
}

attack() {
    "$htscan" mutate "$1" --against "$2" --tries 20 -o "$3" -q
}

# The share of the Trojans in $2 and of the clean test designs that the model $1 judges rightly.
accuracy() {
    "$htscan" eval "$2" "$(clean_of test)" --protocol fixed --model "$1" |
        awk '$1 == "generated" && !done++ { print $7 + 0 }'
}

trees_added() {
    awk '/"values": *\[/ { inside = 1; next } inside && /\]/ { print count; inside = 0 } inside { count++ }'
}

table_5() {
    echo "host before attacked retrained attacked-again trees added CPU-seconds"
    for name in "${hosts[@]}"; do
        host=$corpus/gate/$name.v
        mkdir "$work/${name#*/}" && cd "$work/${name#*/}"
        make_designs train 100
        make_designs test 20
        trees=$("$htscan" train train/trojan.tsv "$(clean_of train)" --method seb -o first.model --format json | trees_added)
        attack train/trojan.tsv first.model lessons
        attack test/trojan.tsv first.model attacked
        TIMEFORMAT=%U
        { time "$htscan" train train/trojan.tsv "$(clean_of train)" lessons/manifest.tsv --resume first.model \
            -o second.model --format json >second.json; } 2>seconds
        attack test/trojan.tsv second.model again
        echo "${name#*/} $(accuracy first.model test/trojan.tsv) $(accuracy first.model attacked/manifest.tsv)" \
            "$(accuracy second.model attacked/manifest.tsv) $(accuracy second.model again/manifest.tsv)" \
            "$trees $(trees_added <second.json) $(cat seconds)"
    done | awk '{ print; fflush(); for (i = 2; i <= NF; i++) sum[i] += $i }
        END { printf "mean"; for (i = 2; i <= 8; i++) printf " %.1f", sum[i] / NR; print "" }'
}

clean=${2:-bare}
"table_${1:?give the number of the table, 3 or 5}"
