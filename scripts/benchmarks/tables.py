"""The docs' tables, from the results. A page holds one between `<!-- table: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Iterable, Sequence
from statistics import mean, median, stdev
from typing import Any

from modeling_heat.language.detection import language_name
from modeling_heat.training.recipe import load_recipe

from . import published
from .accuracy import ABLATIONS, DEFAULT_SEED, LANGUAGES, PAPER_MODELS, SEMEVAL
from .results import read

DATASETS = (*SEMEVAL, "mams")
CONTENDERS = {
    "cross-encoder/torch": "BERT cross-encoder, stock pipeline",
    "cross-encoder/int8": "BERT cross-encoder, int8",
    "accurate/torch": "`accurate`, PyTorch",
    "starter/torch": "starter, PyTorch",
    "starter/int8": "starter, int8 (the default)",
    "fast/torch": "`fast`, PyTorch",
    "fast/onnx": "`fast`, ONNX",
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
    names, theirs = ("accuracy", "macro_f1", "detection_f1"), published.PAPER_BEST
    rows = (
        [name, *figures_of([run], names), theirs.get(name, "–"), published.CROSS_ENCODER.get(name, "–")]
        for name, run in read("starter")["corpora"].items()
    )
    return table(["", "accuracy", "macro-F1", "detection F1", "the paper's best", "BERT cross-encoder"], rows)


def transfer() -> str:
    runs, names = read("starter")["transfer"], ("keywords", "names", "hints", "polarity")
    runs = {domain: {name: value for name, value in run.items() if value is not None} for domain, run in runs.items()}
    runs["**mean**"] = {name: mean(run[name] for run in runs.values() if name in run) for name in names}
    header = ["", "keyword match", "starter, names alone", "starter, with hints", "starter's polarity"]
    return table(header, ([domain, *figures_of([run], names)] for domain, run in runs.items()))


def multilingual() -> str:
    ours, theirs = (read("languages")[f"{model}/sets"] for model in ("multilingual", "starter"))

    def row(title: str, names: Sequence[str], share: str = "–") -> list[str]:
        figures = [[run[name][figure] for name in names] for run in (ours, theirs) for figure in ("f1", "polarity")]
        detection, polarity, *of_the_starter = (percent([mean(values)]) for values in figures)
        return [title, detection, share, polarity, *of_the_starter]

    rows = []
    for name, run in ours.items():
        product, code = name.split("-")
        share = f"{run['f1'] / ours['laptops-en']['f1']:.0%}" if product == "laptops" else "–"
        rows.append(row(f"{product}, {language_name(code)}", [name], share))
    header = ["", "detection F1", "as a share of English", "polarity", "the starter's detection F1", "its polarity"]
    return table(header, [*rows, row("**mean**", list(ours))])


def against_the_starter() -> str:
    runs, rows = read("languages"), []
    for figure, its_own, title in (("f1", "names", "detection F1"), ("polarity", "polarity", "polarity")):
        both = ((runs["multilingual/english"], figure), (read("starter")["transfer"], its_own))
        means = (mean(run[key] for run in own.values() if run[key] is not None) for own, key in both)
        rows.append([f"English transfer suite, {title}", *(percent([value]) for value in means)])
    english, both_languages = (percent([mean(own.values())]) for own in runs["multilingual/pairs"].values())
    rows.append(["Pair F1 of themes, English reviews", english, percent([mean(read("themes")["themes"].values())])])
    rows.append(["The same with as many French ones", both_languages, "–"])
    shares = runs["multilingual/speed"]
    rows.append(["Speed on one thread", f"{median(shares):.2f} ({min(shares):.2f} to {max(shares):.2f})", "1"])
    return table(["", "multilingual", "starter"], rows)


def rivals() -> str:
    titles = {
        "keywords": "Searching for the aspect's name",
        "entailment": "A zero-shot model 8 times the size (DeBERTa-v3)",
        "starter": "heat-absa's starter",
    }
    runs = read("starter")["sample"] | {"entailment": read("starter")["entailment"]}
    rows = ([title, percent([runs[name]["detection_f1"]])] for name, title in titles.items())
    return table(["", "finds what a text is about (F1)"], rows)


def extraction() -> str:
    figures = figures_of([read("starter")["extraction"]], ("overlap", "exact"))
    return table(["", "words overlap", "words match exactly"], [["triple F1", *figures]])


def discovered() -> str:
    runs = read("discovery")["names"]
    lines = ["| | Proposed | Missed |", "| --- | --- | --- |"]
    for domain, run in runs.items():
        lines.append(f"| {domain} | {', '.join(run['discover']['names'])} | {', '.join(run['discover']['missed'])} |")
    common = sum(run["common"] for run in runs.values())
    ours, nouns = (common - sum(len(run[way]["missed"]) for run in runs.values()) for way in ("discover", "nouns"))
    return "\n".join([*lines, "", f"It recovers {ours} of {common} aspects, and the commonest nouns {nouns}."])


def kinds() -> str:
    return table(["", "problem", "request"], [["F1", *figures_of([read("themes")["kinds"]], ("problem", "request"))]])


def pair_f1() -> str:
    runs = {
        "`find_themes`": read("themes")["themes"],
        "One vector a review": read("themes")["vectors"],
    }
    files = list(read("themes")["themes"])
    rows = ([title, *figures_of([run], files), percent([mean(run.values())])] for title, run in runs.items())
    return table(["", *(name.replace("-", ", ") for name in files), "mean"], rows)


def topics() -> str:
    titles = {"bertopic": "BERTopic", "bertopic-3": "BERTopic, topics of 3 or more", "find_themes": "`find_themes`"}
    rows = []
    for name, run in read("topics").items():
        costs = (f"{run[figure]:,.0f}" if figure in run else "–" for figure in ("seconds", "megabytes"))
        rows.append([titles[name], percent([mean(run["pair_f1"].values())]), *costs])
    return table(["", "pair F1", "processor seconds", "peak MB"], rows)


def _adapted(start: str) -> list[dict[str, Any]]:
    return [run for key, run in read("adaptation").items() if key.startswith(f"{start}/")]


def adapting() -> str:
    titles = {f"labels/{domain}": f"300 texts of {domain}" for domain in ("apps", "shoes")}
    titles |= {f"complaints/{name}": f"120 complaints and 1 praise, {name}" for name in ("apps", "rest14")}

    def row(title: str, runs: list[dict[str, Any]]) -> list[Any]:
        changes = (
            f"{percent([runs[0]['before'][name]])} → {percent([run['after'][name] for run in runs])}"
            for name in ("detection_f1", "accuracy", "other_product_f1")
        )
        cosine = mean(run["kept"]["cosine"] for run in runs)
        return [title, len(runs), *changes, percent([run["kept"]["statements"] for run in runs]), f"{cosine:.3f}"]

    header = ["adapted on", "seeds", "detection F1", "polarity", "other product", "statements", "cosine"]
    return table(header, (row(title, runs) for start, title in titles.items() if (runs := _adapted(start))))


def fine_tuned() -> str:
    rows = (
        [name, *(percent([run[when]["accuracy"]]) for when in ("before", "after")), published.PAPER_BEST[name]]
        for name in SEMEVAL
        for run in _adapted(f"corpus/{name}")
    )
    return table(["", "as bundled", "fine-tuned", "the paper's best"], rows)


def evidence() -> str:
    names, runs = ("precision", "recall", "hit", "score_drop", "flipped"), read("starter")["evidence"]
    rows = (
        [title, *figures_of([runs[name]], names)]
        for name, title in (("evidence", "evidence"), ("random", "random words"))
    )
    return table(["", "precision", "recall", "any overlap", "score lost on deletion", "verdicts changed"], rows)


def _rate(rate: float) -> str:
    return f"{rate:,.0f}" if rate >= 100 else f"{rate:.1f}"


def _lead(name: str) -> float:
    ours, theirs = (read("speed")[one]["one_core"]["aspects_5"]["rate"] for one in (name, "cross-encoder/int8"))
    return ours / theirs


def _accuracy(name: str) -> str:
    run = read("speed")[name]
    if name.startswith("cross-encoder"):
        return f"{published.CROSS_ENCODER['rest14']} (published)"
    return percent([run["accuracy"]] if "accuracy" in run else seeds("accurate", "rest14"))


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
        latency, peak = run["one_core"]["latency_ms"], run["one_core"]["peak_mb"]
        rows.append([title, _accuracy(name), f"{latency:.1f}", f"{peak:,.0f}", f"{run['size_mb']:.0f}"])
    return table(["", "rest14 accuracy", "one text, ms", "peak MB", "size, MB"], rows)


def agreement() -> str:
    figures = figures_of([read("speed")["agreement"]], ("torch", "alone"))
    return table(["", "with PyTorch", "alone and in a batch"], [["labels that agree, %", *figures]])


def startup() -> str:
    titles = {
        "imports": "importing numpy, onnxruntime and tokenizers",
        "predict": "`heat-absa predict`",
        "help": "`heat-absa --help`",
        "wrong_flag": "a wrong flag",
        "wrong_column": "a wrong column",
    }
    runs = read("startup")
    rows = (
        [title, f"{run['seconds']:.2f}", f"{run['seconds'] / runs['imports']['seconds']:.1f}×", f"{run['peak_mb']:.0f}"]
        for name, title in titles.items()
        if (run := runs[name])
    )
    return table(["", "seconds", "of the imports", "peak MB"], rows)


def breakdown() -> str:
    rows = (
        [
            CONTENDERS[name],
            *(f"{run['stages'][stage]:.0%}" for stage in ("tokenising", "network", "results")),
            ", ".join(f"{operator} {share:.0%}" for operator, share in run["operators"].items()),
        ]
        for name, run in read("breakdown").items()
    )
    return table(["", "tokenising", "network", "batches and results", "within the network"], rows)


def job_speed() -> str:
    names = {"": "Eight aspects", "discover_": "`--discover --report`"}
    runs = [run for key, run in read("job").items() if key == "speed"]
    rows = (
        [name, f"{run[f'{prefix}one_core']:.1f}", f"{run[f'{prefix}two_cores']:.1f}"]
        for run in runs
        for prefix, name in names.items()
    )
    return table(["", "seconds, one core", "seconds, two cores"], rows)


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
    transfer,
    multilingual,
    against_the_starter,
    rivals,
    extraction,
    discovered,
    kinds,
    pair_f1,
    topics,
    fine_tuned,
    adapting,
    evidence,
    throughput,
    costs,
    agreement,
    startup,
    breakdown,
    job_speed,
    serving,
    page,
)


def filled(page: str) -> str:
    tables = {make.__name__: make for make in _TABLES}
    pattern = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return pattern.sub(lambda match: f"{match[1]}{tables[match[2]]()}\n{match[3]}", page)
