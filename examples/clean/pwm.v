// High for `duty` cycles of every `period` + 1.
module pwm (
    input         clk,
    input         rst_n,
    input  [15:0] period,
    input  [15:0] duty,
    output        pulse
);
    reg [15:0] phase;

    always @(posedge clk or negedge rst_n)
        if (!rst_n) phase <= 16'd0;
        else if (phase >= period) phase <= 16'd0;
        else phase <= phase + 16'd1;

    assign pulse = phase < duty;
endmodule
