"""Copies 100,000 samples from GNU Radio's ZMQ SUB Source to standard output: receive.py HOST:PORT."""
import sys

from gnuradio import blocks, gr, zeromq

size = gr.sizeof_gr_complex
graph = gr.top_block()
graph.connect(zeromq.sub_source(size, 1, "tcp://" + sys.argv[1]), blocks.head(size, 100_000), blocks.file_descriptor_sink(size, 1))
graph.run()
