"""The pictures in the docs and on the starter's card."""

from pathlib import Path
from statistics import mean, stdev

import torch
from matplotlib.figure import Figure

from modeling_heat import load

from . import published
from .results import read
from .tables import DATASETS, seeds

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#555d66"
EXAMPLE = "The tastes are great, but the service is dreadful."


def accuracy(path: Path) -> None:
    figure = Figure((7, 3.2), layout="constrained")
    axes = figure.subplots()
    systems = (("HEATB-BiGRU", "paper", GREEN, "s"), ("fast", "fast", ORANGE, "^"), ("accurate", "accurate", BLUE, "o"))
    for shift, (system, title, colour, marker) in enumerate(systems, -1):
        runs = {x + 0.2 * shift: own for x, name in enumerate(DATASETS) if (own := seeds(system, name))}
        spreads = [100 * stdev(own) if len(own) > 1 else 0 for own in runs.values()]
        means = [100 * mean(own) for own in runs.values()]
        axes.errorbar(list(runs), means, spreads, fmt=marker, color=colour, label=title, capsize=3)
    for theirs, title, style in (
        (published.PAPER_BEST, "the paper's best", "-"),
        (published.CAPSNET_BERT, "CapsNet-BERT", ":"),
    ):
        xs = [x for x, name in enumerate(DATASETS) if name in theirs]
        levels = [theirs[DATASETS[x]] for x in xs]
        axes.hlines(levels, [x - 0.35 for x in xs], [x + 0.35 for x in xs], GREY, style, label=f"{title} (published)")  # type: ignore[arg-type]
    axes.set(xticks=range(len(DATASETS)), xticklabels=DATASETS, ylabel="three-way accuracy, %")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize=8)
    figure.savefig(path, dpi=110)


def paper_attention(path: Path) -> None:
    """Both attentions of the paper's two networks on its example, as the runs of seed 0 recorded them."""
    figure = Figure((7.5, 4.6), layout="constrained")
    panels = iter(figure.subplots(4))
    for system in ("HEAT-BiGRU", "HEATB-BiGRU"):
        for aspect, result in read("accuracy")[f"{system}/rest14/0"]["example"].items():
            axes, weights = next(panels), [result["aspect_attention"], result["sentiment_attention"]]
            image = axes.imshow(weights, cmap="Blues", vmin=0, vmax=1, aspect="auto")
            axes.set_title(f"{system}, asked about {aspect}: {result['label']}", loc="left", fontsize=10)
            axes.set_yticks([0, 1], ["aspect attention", "sentiment attention"], fontsize=9)
            axes.set_xticks(range(len(result["tokens"])), result["tokens"], fontsize=8)
    figure.colorbar(image, ax=figure.axes, aspect=40)
    figure.savefig(path, dpi=110)


def speed(path: Path) -> None:
    figure = Figure((7, 2.9), layout="constrained")
    axes, results = figure.subplots(), read("speed")
    for model, colour in (("cross-encoder", GREY), ("accurate", GREEN), ("starter", BLUE), ("fast", ORANGE)):
        runs = {name.partition("/")[2]: run for name, run in results.items() if name.startswith(model)}
        for backend, run in runs.items():
            level = 100 * run.get("accuracy", mean(seeds("accurate", "rest14")))
            level = published.CROSS_ENCODER["rest14"] if model == "cross-encoder" else level
            point = run["one_core"]["aspects_5"]["rate"], level
            axes.plot(*point, {"torch": "o", "onnx": "s", "int8": "^"}[backend], color=colour)
        titles = {"cross-encoder": "BERT cross-encoder\n(published accuracy)", "starter": "starter\n(never saw rest14)"}
        offset, side = ((0, -28), "center") if model == "cross-encoder" else ((0, 8), "left")
        fastest = max(run["one_core"]["aspects_5"]["rate"] for run in runs.values())
        axes.annotate(
            titles.get(model, model), (fastest, level), offset, textcoords="offset points", ha=side, color=colour
        )
    for marker, title in (("o", "PyTorch"), ("s", "ONNX"), ("^", "ONNX int8")):
        axes.plot([], [], marker, color="black", fillstyle="none", label=title)
    axes.set(xscale="log", xlabel="sentences a second, five aspects each, one core", ylabel="rest14 accuracy, %")
    axes.margins(0.14, 0.3)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower left")
    figure.savefig(path, dpi=110)


@torch.no_grad()
def attention(path: Path) -> None:
    absa, aspects = load(device="cpu"), ["food", "service"]
    encoding = absa.tokenizer([EXAMPLE] * 2, aspects, return_tensors="pt")
    output = absa.model(**encoding)
    figure = Figure((7.5, 2.6), layout="constrained")
    for row, axes in enumerate(figure.subplots(2, sharex=True)):
        weights = torch.stack([output.aspect_attention[row], output.sentiment_attention[row]])
        axes.imshow(weights, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_title(f"{aspects[row]}: {absa.model.config.labels[output.logits[row].argmax()]}", loc="left")
        axes.set_yticks([0, 1], ["aspect attention", "sentiment attention"])
        axes.set_xticks(range(weights.shape[1]), encoding.tokens(row), fontsize=8)
    figure.savefig(path, dpi=110)
