"""Draw the figures of speed.py. It needs matplotlib, which nothing else here does.

python benchmarks/plot.py WORK_FOLDER/results.json docs/images/speed.png
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

PANELS = (
    "Warm search at 10,000, ms",
    "Warm search at 100,000, ms",
    "search at 10,000, ms",
    "Prompt hook at 10,000, ms",
    "Prompt hook at 100,000, ms",
    "Ingest, messages a second",
)


def main(results_path, image_path):
    results = json.loads(Path(results_path).read_text())
    figure, axes = plt.subplots(2, 3, figsize=(11, 4.6), layout="constrained")
    for title, panel in zip(PANELS, axes.flat, strict=True):
        figures = results[title]
        colours = ["#2563eb" if name == "memstrata" else "#a1a1aa" for name in figures]
        bars = panel.barh(list(figures), list(figures.values()), color=colours, height=0.6)
        panel.bar_label(bars, fmt="{:,.0f}", padding=3)
        better = "less" if title.endswith("ms") else "more"
        panel.set_title(f"{title}\n({better} is better)", loc="left", fontsize=9)
        panel.invert_yaxis()
        panel.margins(x=0.18)
        panel.set_xticks([])
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(image_path, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
