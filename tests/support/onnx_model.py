"""A second embedding model for tests, written out as protocol buffers."""

import numpy as np


def lookup_model(dimensions):
    """A real ONNX model of one step, which looks each token up in a table of random rows."""

    def field(number, value):
        if isinstance(value, int):
            return varint(number << 3) + varint(value)
        return varint(number << 3 | 2) + varint(len(value)) + value

    def varint(value):
        return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)

    def tensor(name, element_type):
        return field(1, name) + field(2, field(1, field(1, element_type)))

    rows = np.random.default_rng(0).normal(size=(30_522, dimensions)).astype("<f4")
    table = field(1, len(rows)) + field(1, dimensions) + field(2, 1)
    table += field(8, b"table") + field(9, rows.tobytes())
    step = field(1, b"table") + field(1, b"input_ids") + field(2, b"out") + field(4, b"Gather")
    graph = field(1, step) + field(2, b"lookup") + field(5, table)
    graph += field(11, tensor(b"input_ids", 7)) + field(12, tensor(b"out", 1))
    return field(1, 8) + field(7, graph) + field(8, field(2, 13))
