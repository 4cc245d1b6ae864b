# a list
+incdir+. +define+D+N=2 -DX -GP=0 --top a
-y . +libext+.v+.sv -v a.v
"a.v" a.vh -F a.f -timescale 1ns
