"""Serves three channels of a ramp from GNU Radio: flowgraph.py PUB|PUSH KEY PASS_TAGS.

It prints its address, then runs until standard input closes. Sample i of the interleaved stream is (i % 3000, -1).
"""
import sys

import pmt
from gnuradio import blocks, gr, zeromq

kind, key, pass_tags = sys.argv[1], sys.argv[2], sys.argv[3] == "true"
CHANNELS, PERIOD = 3, 1000

values = [
    pmt.PMT_T, pmt.PMT_F, pmt.PMT_NIL, pmt.intern("text"), pmt.from_long(-3), pmt.from_long(1 << 40),
    pmt.from_uint64(7), pmt.from_double(1.5), pmt.from_complex(1j), pmt.cons(pmt.PMT_T, pmt.from_long(1)),
    pmt.make_vector(2, pmt.from_long(1)), pmt.to_pmt((1, 2.5)), pmt.to_pmt({"a": 1, "b": {"c": 2.0}}),
] + [
    getattr(pmt, f"init_{element}vector")(3, [1, 2, 3])
    for element in "u8 s8 u16 s16 u32 s32 u64 s64 f32 f64 c32 c64".split()
]
tags = [gr.tag_utils.python_to_tag((i, pmt.intern("key"), v, pmt.intern("source"))) for i, v in enumerate(values)]

graph = gr.top_block()
join = blocks.streams_to_vector(gr.sizeof_gr_complex, CHANNELS)
for k in range(CHANNELS):
    ramp = [complex(CHANNELS * i + k, -1) for i in range(PERIOD)]
    graph.connect(blocks.vector_source_c(ramp, True, 1, tags if k == 0 else []), (join, k))
options = (gr.sizeof_gr_complex, CHANNELS, "tcp://127.0.0.1:*", 100, pass_tags, -1)
sink = zeromq.pub_sink(*options, key) if kind == "PUB" else zeromq.push_sink(*options)
graph.connect(join, blocks.throttle(gr.sizeof_gr_complex * CHANNELS, 250e3), sink)
graph.start()
print(sink.last_endpoint().strip("\0").removeprefix("tcp://"), flush=True)
sys.stdin.read()
graph.stop()
graph.wait()
