"""The docs' tables, from the results. A page holds one between `<!-- table: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Iterable, Sequence
from statistics import mean, stdev
from typing import Any

from modeling_heat.training.recipe import load_recipe

from . import published
from .accuracy import ABLATIONS, DEFAULT_SEED, LANGUAGES, PAPER_MODELS, REVIEWS, SEMEVAL
from .results import read

DATASETS = (*SEMEVAL, "mams")
CONTENDERS = {
    "cross-encoder/torch": "BERT cross-encoder, stock pipeline",
    "cross-encoder/int8": "BERT cross-encoder, int8",
}
CONTENDERS |= {
    f"{model}/{backend}": f"{model}, {title}"
    for model in ("accurate", "starter", "fast")
    for backend, title in (("torch", "PyTorch"), ("onnx", "ONNX"), ("int8", "int8"))
}


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def percent(values: Sequence[float]) -> str:
    """The mean, and the standard deviation where there are several."""
    if not values:
        return "–"
    return f"{100 * mean(values):.1f}" + (f" ± {100 * stdev(values):.1f}" if len(values) > 1 else "")


def seeds(system: str, dataset: str, figure: str = "accuracy") -> list[float]:
    runs = (run for key, run in read("accuracy").items() if key.startswith(f"{system}/{dataset}/"))
    return [run["test"][figure] for run in runs if figure in run["test"]]


def figures_of(runs: Sequence[dict[str, float]], names: Sequence[str]) -> list[str]:
    return [percent([run[name] for run in runs if name in run]) for name in names]


def recipes() -> str:
    others = {"the paper's best": published.PAPER_BEST, "BERT cross-encoder": published.CROSS_ENCODER}
    others["CapsNet-BERT"] = published.CAPSNET_BERT
    rows = [[f"{name} (published)", *(own.get(one, "–") for one in DATASETS)] for name, own in others.items()]
    for figure, title in (("accuracy", "accuracy"), ("detection_f1", "detection F1"), ("term_f1", "term F1")):
        for recipe in ("fast", "accurate"):
            rows.append([f"`{recipe}`, {title}", *(percent(seeds(recipe, one, figure)) for one in DATASETS)])
    return table(["", *DATASETS], rows)


def paper() -> str:
    rows = []
    for system, theirs in published.PAPER.items():
        for dataset, figure in theirs.items():
            ours = seeds(system, dataset)
            rows.append(
                [f"{system}, {dataset}", figure, percent(ours), f"{100 * mean(ours) - figure:+.1f}" if ours else "–"]
            )
    return table(["", "published", "ours", "gap"], rows)


def default_run() -> str:
    run = read("accuracy")[f"no-flags/rest14/{DEFAULT_SEED}"]["test"]
    names = ("accuracy", "detection_f1", "term_f1")
    return table(["", "accuracy", "detection F1", "term F1"], [[f"seed {DEFAULT_SEED}", *figures_of([run], names)]])


def disagreeing() -> str:
    results, pools = read("accuracy"), {"rest14, rest15 and rest16": SEMEVAL[:3], "mams": ("mams",)}

    def pooled(system: str, datasets: Sequence[str]) -> list[float]:
        accuracies = []
        for seed in range(3):
            keys = [f"{system}/{dataset}/{seed}" for dataset in datasets]
            if all(key in results for key in keys):
                counts = [results[key]["disagreeing"] for key in keys]
                accuracies.append(sum(count["right"] for count in counts) / sum(count["opinions"] for count in counts))
        return accuracies

    rows = ([system, *(percent(pooled(system, datasets)) for datasets in pools.values())] for system in PAPER_MODELS)
    return table(["", *pools], rows)


def example() -> str:
    def answer(result: dict[str, Any]) -> str:
        return "; ".join([result["label"], *(", ".join(result[kind]) or "–" for kind in ("terms", "evidence"))])

    rows = []
    for key, run in read("accuracy").items():
        if "example" in run:
            system, _, seed = key.split("/")
            rows.append([f"{system}, seed {seed}", *map(answer, run["example"].values())])
    return table(["", "food: verdict; terms; evidence", "service: verdict; terms; evidence"], rows)


def ablations() -> str:
    names, fast = ("aspect_attention", "location_mask", "lexical_loss_weight"), load_recipe("fast").config_settings
    rows = (
        [*(changes.get(name, fast[name]) for name in names), percent(seeds(system, "mams"))]
        for system, changes in ABLATIONS.items()
    )
    return table([*(f"`{name}`" for name in names), "accuracy"], rows)


def languages() -> str:
    runs = {name: read("accuracy").get(f"multilingual/{name}/0") for name in LANGUAGES}
    names = ("accuracy", "detection_f1", "term_f1")
    rows = ([name, percent([run["majority"]]), *figures_of([run["test"]], names)] for name, run in runs.items() if run)
    return table(["", "majority class", "accuracy", "detection F1", "term F1"], rows)


def starter() -> str:
    names, theirs = ("accuracy", "macro_f1", "detection_f1", "term_f1"), published.PAPER_BEST
    rows = (
        [name, *figures_of([run], names), theirs.get(name, "–"), published.CROSS_ENCODER.get(name, "–")]
        for name, run in sorted(
            read("starter")["corpora"].items(), key=lambda item: (item[0] in REVIEWS, "terms" in item[0])
        )
    )
    return table(
        ["", "accuracy", "macro-F1", "detection F1", "term F1", "the paper's best", "BERT cross-encoder"], rows
    )


def hotels() -> str:
    titles = {
        "starter": "starter",
        "starter-two-way": "starter, not allowed to say neutral",
        "sst2-and-keywords": "keyword match; DistilBERT tuned on SST-2",
        "tfidf-and-keywords": "keyword match; TF-IDF on the starter's data",
    }
    runs = read("starter")["hotels"]
    rows = (
        [title, *figures_of([runs[name]], ("detection_f1", "mean_recall", "accuracy"))]
        for name, title in titles.items()
    )
    return table(["", "detection F1", "mean recall", "accuracy"], rows)


def adaptation() -> str:
    titles = {"starter": "starter as it is", "adapted": "starter, adapted", "tfidf": "TF-IDF, logistic regression"}
    runs = read("starter")["adaptation"]
    seconds = {"adapted": max(run["seconds"] for run in runs["adapted"])}
    names = ("accuracy", "macro_f1", "detection_f1")
    rows = ([title, *figures_of(runs[name], names), seconds.get(name, "–")] for name, title in titles.items())
    return table(["", "accuracy", "macro-F1", "detection F1", "longest run, s"], rows)


def adapting() -> str:
    titles = {f"labels/{domain}": f"300 texts of {domain}" for domain in ("apps", "shoes")}
    titles |= {f"complaints/{domain}": f"120 complaints and 1 praise, {domain}" for domain in ("apps", "shoes")}
    titles |= {f"corpus/{name}": f"all of {name}" for name in ("rest14", "mams")}
    names = ("detection_f1", "accuracy", "other_products_f1", "own_opinion", "triple_f1")

    def row(start: str) -> list[Any]:
        runs = [run for key, run in read("adaptation").items() if key.startswith(f"{start}/")]
        cells = [
            f"{percent([runs[0]['before'][name]])} → {percent([run['after'][name] for run in runs])}"
            if runs and name in runs[0]["after"]
            else "–"
            for name in names
        ]
        return [titles[start], len(runs), *cells, f"{max(run['seconds'] for run in runs):.0f}" if runs else "–"]

    header = ["adapted on", "seeds", "detection F1", "polarity", "other products", "own opinion", "triples", "seconds"]
    return table(header, map(row, titles))


def evidence() -> str:
    names, runs = ("precision", "recall", "hit", "score_drop", "flipped"), read("starter")["evidence"]
    rows = (
        [title, *figures_of([runs[name]], names)]
        for name, title in (("evidence", "evidence"), ("random", "random words"))
    )
    return table(["", "precision", "recall", "any overlap", "score lost on deletion", "verdicts changed"], rows)


def lexical() -> str:
    names, runs = ("accuracy", "precision", "score_drop"), read("starter")["lexical_ablation"]
    rows = ([name, *figures_of([run], names)] for name, run in runs.items())
    return table(["", "rest16 validation accuracy", "precision of evidence", "score lost on deletion"], rows)


def training_times() -> str:
    runs = {name: run for name, run in read("accuracy").items() if "/rest14/" in name}
    systems = {"HEATB-BiGRU": "paper", "fast": "fast", "accurate": "accurate"}
    seconds = ([run["seconds"] for name, run in runs.items() if name.startswith(f"{one}/")] for one in systems)
    longest = [max(runs, default="–") for runs in seconds]
    return table(["", *(f"`{recipe}`" for recipe in systems.values())], [["seconds, at most", *longest]])


def _rate(rate: float) -> str:
    return f"{rate:,.0f}" if rate >= 100 else f"{rate:.1f}"


def _lead(name: str) -> float:
    ours, theirs = (read("speed")[one]["one_core"]["aspects_5"]["rate"] for one in (name, "cross-encoder/int8"))
    return ours / theirs


def _accuracy(name: str) -> str:
    run = read("speed")[name]
    return percent([run["accuracy"]]) if "accuracy" in run else f"{published.CROSS_ENCODER['rest14']} (published)"


def throughput() -> str:
    rows = []
    for name, title in CONTENDERS.items():
        one, every = (read("speed")[name][setting] for setting in ("one_core", "all_cores"))
        rates = [_rate(setting[f"aspects_{count}"]["rate"]) for setting in (one, every) for count in (1, 5, 30)]
        rates[1] += f" ({_rate(one['aspects_5']['low'])}–{_rate(one['aspects_5']['high'])})"
        rows.append([title, *rates, f"{_lead(name):,.1f}×"])
    return table(["", "one core: 1 aspect", "5", "30", "all cores: 1 aspect", "5", "30", "lead"], rows)


def costs() -> str:
    rows = []
    for name, title in CONTENDERS.items():
        run = read("speed")[name]
        times = [f"{run['one_core'][figure]:.1f}" for figure in ("latency_ms", "cold_start_seconds")]
        rows.append([title, _accuracy(name), *times, f"{run['one_core']['peak_mb']:,.0f}", f"{run['size_mb']:.0f}"])
    return table(["", "rest14 accuracy", "one text, ms", "cold start, s", "peak MB", "size, MB"], rows)


def headline() -> str:
    rows = (
        [
            CONTENDERS[name],
            _accuracy(name),
            _rate(read("speed")[name]["one_core"]["aspects_5"]["rate"]),
            f"{_lead(name):,.1f}×",
        ]
        for name in ("cross-encoder/int8", "accurate/int8", "starter/int8", "fast/onnx")
    )
    return table(["", "rest14 accuracy", "sentences a second", "speed"], rows)


def scale() -> str:
    rows = (
        [f"{int(count):,}", f"{run['seconds']:.0f}", f"{run['peak_mb']:.0f}", f"{run['report_mb']:.2f}"]
        for count, run in read("scale").items()
    )
    return table(["rows", "seconds", "peak MB", "report, MB"], rows)


def page() -> str:
    columns = {
        "page, MB": "{page_mb:.1f}",
        "opens, s": "{open_seconds:.1f}",
        "filters, ms (slowest)": "{filter_ms:.0f} ({slowest_filter_ms:.0f})",
        "built in, s": "{build_seconds:.0f}",
        "peak MB": "{peak_mb:.0f}",
        "processor": "{processor}",
    }
    rows = (
        [f"{int(count):,}", *(cell.format(**run) for cell in columns.values())] for count, run in read("page").items()
    )
    return table(["reviews", *columns], rows)


def serving() -> str:
    if not (runs := read("serving")):
        return "Not measured yet."
    batch, machine = runs["batch"], runs["machine"]
    loads = {
        "16 clients": runs["steady"],
        **{f"400 clients, round {number}": run for number, run in enumerate(runs["overloaded"], 1)},
        "16 clients afterwards": runs["recovered"],
    }
    rows = [["one batched call, no server", _rate(batch["rate"]), "100%", *["–"] * 6]]
    for title, run in loads.items():
        shares = f"{run['rate'] / batch['rate']:.0%}", f"{run['refused']:.0%}"
        figures = (run[name] for name in ("p50_ms", "p99_ms", "refusal_p99_ms", "health_p99_ms", "memory_mb"))
        rows.append([title, _rate(run["rate"]), *shares, *(f"{figure:,.0f}" if figure else "–" for figure in figures)])
    header = ["", "sentences a second", "of the batch", "refused", "p50", "p99", "refusal, p99", "/health, p99", "MB"]
    return f"{table(header, rows)}\n\nOn {machine['cores']} cores of: {machine['processor']}. Times are in ms."


_TABLES = (
    recipes,
    default_run,
    paper,
    disagreeing,
    example,
    ablations,
    languages,
    starter,
    hotels,
    adaptation,
    adapting,
    evidence,
    lexical,
    training_times,
    throughput,
    costs,
    headline,
    scale,
    serving,
    page,
)


def filled(page: str) -> str:
    tables = {make.__name__: make for make in _TABLES}
    pattern = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return pattern.sub(lambda match: f"{match[1]}{tables[match[2]]()}\n{match[3]}", page)
