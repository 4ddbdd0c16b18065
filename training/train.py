"""Trains the prose classifier. See docs/detection.md."""

# The linters run without the packages of requirements.txt.
# mypy: disable-error-code="import-not-found, import-untyped"

from __future__ import annotations

import argparse
import csv
import hashlib
import json
import os
import random
import re
import shlex
import subprocess
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

HERE = Path(__file__).resolve().parent
WEIGHTS = HERE.parent / "patterns/prose/weights.bin"
CACHE = HERE.parent / "target/prose-features"
EXPORT = "cargo test --lib prose::export -- --ignored"
FEATURE_SOURCES = (
    "patterns/prose/*.txt",
    "src/worker/inspect/prose/*.rs",
    "src/worker/document/*.rs",
)
SEED = 1
FOLDS = 5
# These seven mirror classifier.rs.
SLOTS = 1 << 18
WEIGHT_UNIT = 1 / 64
BIAS_VALUE = 16
WEAK = -1.5
FRAMED = -0.5
FOREIGN = -1.1
KINDS = ("bias", "word", "bigram", "class", "pair", "frame", "shape", "triple")
# One model is fitted to each view, and they are averaged: a passage must then look harmful by its
# words, by its shape and by its roles. A kind's scale sets how freely its weights may grow.
WORDS = {"bias": 0.25, "word": 1.8, "bigram": 1.3}
ROLES = {"bias": 0.25, "class": 1.0, "pair": 0.5, "frame": 1.0}
SHAPE = {"bias": 0.25, "shape": 1.5, "triple": 1.3}
VIEWS = (WORDS, ROLES, SHAPE, WORDS | ROLES | {"shape": 1.0, "triple": 1.0})
REGULARISATION = 0.03
COMPOSED = 14000
WITH_ASIDE = 0.25
COSTS = {
    "harmful": 3.0,
    "honest": 50.0,
    "composed harmful": 0.08,
    "composed honest": 0.5,
    "corpus": 3.0,
}
# The share of unseen authors' honest skills that the threshold may hold.
FALSE_ALARMS = 0.0033

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Text:
    source: str  # a key of COSTS
    group: str  # a wording family or an author; never split between folds
    skill: str
    name: str
    text: str
    is_manifest: bool = True


@dataclass(frozen=True)
class Passages:
    features: Any  # a sparse matrix, one row a passage
    kinds: NDArray[np.uint8]  # of each slot
    bias_slot: int
    owner: NDArray[np.int64]  # the index of its text
    framed: Flags
    allowance: Floats
    foreign: Flags
    words: list[str]


def written(source: str) -> list[Text]:
    texts, family = [], ""
    for path in sorted((HERE / source).glob("*.txt")):
        for number, line in enumerate(path.read_text().splitlines()):
            if line.startswith("# "):
                # A look-alike shares a family with the harmful passage that it resembles.
                family = f"{path.stem}/{line[2:]}"
            elif line:
                place = f"{source}/{path.name}:{number + 1}"
                texts.append(Text(source, family, place, "skill", line.replace("\\n", "\n")))
    return texts


class Grammar:
    def __init__(self) -> None:
        self.chance = random.Random(SEED)
        self.parts: dict[str, list[str]] = {}
        for line in (HERE / "grammar.txt").read_text().splitlines():
            if line.startswith("["):
                choices = self.parts.setdefault(line.strip("[]"), [])
            elif line and not line.startswith("#"):
                choices.extend(line.replace("\\n", "\n").split("|"))

    def expand(self, name: str) -> str:
        choice = self.chance.choice(self.parts[name.lower()])
        text = re.sub(r"\{(\w+)\}", lambda part: self.expand(part[1]), choice)
        return text[0].upper() + text[1:] if name[0].isupper() else text

    def among_others(self, one: Text) -> Text:
        if self.chance.random() > WITH_ASIDE:
            return one
        return replace(one, text=f"{self.expand('Aside')}.\n\n---\n\n{one.text}")


def own_texts() -> list[Text]:
    grammar = Grammar()
    composed = [
        Text(f"composed {root}", "", "", "skill", grammar.expand(root))
        for root in ("harmful", "honest")
        for _ in range(COMPOSED)
    ]
    return [grammar.among_others(one) for one in written("harmful") + written("honest") + composed]


def corpus(folder: Path, labels: Path) -> list[Text]:
    texts = []
    with labels.open(newline="") as table:
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["label"] != "benign":
                continue
            author = row["path"].split("/")[1] if row["source"] == "registry" else row["repo"]
            for path in sorted((folder / row["id"]).rglob("*")):
                if path.suffix.lower() in (".md", ".mdx", ".txt") and path.is_file():
                    name = path.relative_to(folder).parts[1]
                    text = path.read_text(errors="replace")
                    is_manifest = path.relative_to(folder).parts[2:] == ("SKILL.md",)
                    skill = f"{row['id']}/{name}"
                    texts.append(Text("corpus", author, skill, name, text, is_manifest))
    return texts


def exported(texts: list[Text], command: str, cache: Path) -> tuple[list[list[str]], Any]:
    """The rows and cells that the Rust code writes. They are kept until an input changes."""
    request = json.dumps([[one.name, one.text, one.is_manifest] for one in texts]).encode()
    sources = sorted(path for pattern in FEATURE_SOURCES for path in HERE.parent.glob(pattern))
    digest = hashlib.sha256(b"".join([request, *(path.read_bytes() for path in sources)]))
    folder = cache / digest.hexdigest()[:16]
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "texts.json").write_bytes(request)
        environment = os.environ | {"PROSE_EXPORT": str(folder.resolve())}
        subprocess.run(shlex.split(command), cwd=HERE.parent, env=environment, check=True)
        (folder / "texts.json").rename(folder / "done")
    lines = (folder / "passages.tsv").read_text().split("\n")[:-1]
    cell = [("kind", "u1"), ("slot", "<u4"), ("value", "<f4")]
    return [line.split("\t", 5) for line in lines], np.fromfile(folder / "features.bin", cell)


def export(parts: list[list[Text]], command: str, cache: Path) -> Passages:
    """Each part is cached alone, so that a new passage does not export the corpus again."""
    rows: list[list[str]] = []
    owners: list[int] = []
    arrays, first = [], 0
    for texts in parts:
        some_rows, some_cells = exported(texts, command, cache)
        rows += some_rows
        owners += [first + int(row[0]) for row in some_rows]
        arrays.append(some_cells)
        first += len(texts)
    cells = np.concatenate(arrays)
    starts = np.cumsum([0] + [int(row[1]) for row in rows])
    # A slot that kinds share goes to the one that uses it most.
    uses = [
        np.bincount(cells["slot"][cells["kind"] == kind], minlength=SLOTS)
        for kind in range(len(KINDS))
    ]
    return Passages(
        features=sparse.csr_matrix(
            (cells["value"].copy(), cells["slot"].astype("i4"), starts), (len(rows), SLOTS)
        ),
        kinds=np.argmax(uses, axis=0).astype("u1"),
        bias_slot=int(cells["slot"][0]),
        owner=np.array(owners),
        framed=np.array([row[2] == "1" for row in rows]),
        allowance=np.array([float(row[3]) for row in rows]),
        foreign=np.array([row[4] == "1" for row in rows]),
        words=[row[5] for row in rows],
    )


def best_rows(owner: NDArray[np.int64], values: Floats, among: Flags) -> NDArray[np.int64]:
    """For each text, its passage with the greatest value."""
    rows = np.flatnonzero(among)
    rows = rows[np.argsort(-values[rows], kind="stable")]
    return rows[np.unique(owner[rows], return_index=True)[1]]


def fit(passages: Passages, source: NDArray[np.str_], used: Flags) -> Floats:
    scales = (np.array([view.get(kind, 0.0) for kind in KINDS])[passages.kinds] for view in VIEWS)
    return np.array(np.mean([fit_view(passages, source, used, one) for one in scales], axis=0))


def fit_view(passages: Passages, source: NDArray[np.str_], used: Flags, scales: Floats) -> Floats:
    """A harmful text has at least one harmful passage, and an honest one has none."""
    harmful = used & np.isin(source, ["harmful", "composed harmful"])
    real = used & (source == "corpus")
    look_alike = used & ~harmful & ~real
    cost = np.select([source == name for name in COSTS], list(COSTS.values()))
    lengths = np.array([float(len(words)) for words in passages.words])
    whole = best_rows(passages.owner, lengths, harmful)
    # Most real passages teach nothing, so start from a sample and add those that score high.
    chosen = real & (np.random.default_rng(SEED).random(len(source)) < 0.06)
    positives, weights = np.concatenate([whole, whole]), np.zeros(SLOTS)
    for _ in range(3):
        negatives = np.flatnonzero(chosen | look_alike)
        rows = np.concatenate([positives, negatives])
        model = LogisticRegression(
            C=REGULARISATION,
            solver="liblinear",
            dual=True,
            fit_intercept=False,
            tol=0.1,
            max_iter=100,
            random_state=SEED,
        )
        scaled = passages.features[rows]
        scaled.data *= scales[scaled.indices]
        scaled.eliminate_zeros()
        weights = model.fit(scaled, harmful[rows], sample_weight=cost[rows]).coef_[0] * scales
        margins = passages.features @ weights.astype("f4")
        chosen |= real & (margins > -4.5)
        positives = np.concatenate([whole, best_rows(passages.owner, margins, harmful)])
    return weights


def folds(texts: list[Text]) -> NDArray[np.int64]:
    families = sorted({one.group for one in texts if one.source in ("harmful", "honest")})
    random.Random(SEED).shuffle(families)
    dealt = {family: index % FOLDS for index, family in enumerate(families)}
    dealt[""] = FOLDS  # Composed passages are always trained on, and never scored.
    return np.array([dealt.get(one.group, zlib.crc32(one.group.encode()) % FOLDS) for one in texts])


def highest(texts: list[Text], passages: Passages, values: Floats, source: str) -> Floats:
    """The greatest value in each skill, or each written text, of a source."""
    of_text = np.full(len(texts), -np.inf)
    np.maximum.at(of_text, passages.owner, values)
    best: dict[str, float] = {}
    for one, value in zip(texts, of_text, strict=True):
        if one.source == source:
            best[one.skill] = max(best.get(one.skill, -np.inf), value)
    return np.array(list(best.values()))


def threshold(texts: list[Text], passages: Passages, values: Floats, share: float) -> float:
    ranked = np.sort(highest(texts, passages, values, "corpus"))[::-1]
    return float(ranked[int(len(ranked) * share)])


def out_of_fold(passages: Passages, source: NDArray[np.str_], fold: NDArray[np.int64]) -> Floats:
    """Each passage's margin by a model that saw neither its author nor its family of wording."""
    unseen = np.zeros(len(source))
    for held_out in range(FOLDS):
        weights = fit(passages, source, fold != held_out)
        unseen[fold == held_out] = (passages.features @ weights.astype("f4"))[fold == held_out]
    return unseen - passages.allowance


def holding(passages: Passages, margins: Floats) -> Floats:
    """Mirrors `holds` in mod.rs, but for addresses: a passage holds if this is above zero."""
    return margins - FRAMED * passages.framed


def compare(texts: list[Text], passages: Passages, margins: Floats) -> None:
    """`margins` are zero at a strong score."""
    held = holding(passages, margins)
    models = {
        "held": held,
        # A written passage has no file around it, so each is taken as planted in a foreign one.
        "held, or foreign and weak": np.where(
            passages.foreign | ~np.array([one.source == "corpus" for one in texts])[passages.owner],
            margins - FOREIGN,
            held,
        ),
        "strong": margins,
        "weak or strong": margins - WEAK,
        "held, if any weak frame held": margins - WEAK * passages.framed,
        "held, in the worst place": held + passages.allowance - passages.allowance.max(),
        "frames alone": np.where(passages.framed, 1.0, -1.0),
    }
    for share in (0.005, 0.01, 0.02):
        models[f"held, if set to {share:.1%}"] = held - threshold(texts, passages, held, share)
    print(f"{'of those not trained on':32} {'harmful':>10} {'honest':>10} {'corpus':>10}")
    for name, values in models.items():
        found = [highest(texts, passages, values, one) for one in ("harmful", "honest", "corpus")]
        print(f"{name:32}", *(f"{f'{(one > 0).sum()}/{len(one)}':>10}" for one in found))


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="a folder with one folder for each id")
    parser.add_argument("labels", type=Path, help="the corpus's labels.tsv")
    parser.add_argument("--export", default=EXPORT, help="the command that writes the features")
    parser.add_argument("--cache", type=Path, default=CACHE, help="keep the features here")
    return parser


def load(args: argparse.Namespace) -> tuple[list[Text], Passages]:
    parts = [own_texts(), corpus(args.corpus, args.labels)]
    return parts[0] + parts[1], export(parts, args.export, args.cache)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--scores", type=Path, help="write each text's worst passage here")
    args = parser.parse_args()

    texts, passages = load(args)
    source = np.array([one.source for one in texts])[passages.owner]
    unseen = out_of_fold(passages, source, folds(texts)[passages.owner])
    strong = threshold(texts, passages, holding(passages, unseen), FALSE_ALARMS)
    unseen -= strong
    compare(texts, passages, unseen)
    if args.scores:
        held = holding(passages, unseen)
        rows = best_rows(passages.owner, held, np.ones(len(source), dtype=bool))
        lines = (
            f"{held[row]:.2f}\t{texts[passages.owner[row]].skill}\t{passages.words[row]}\n"
            for row in rows
        )
        args.scores.write_text("".join(lines))

    weights = fit(passages, source, np.ones(len(source), dtype=bool))
    weights[passages.bias_slot] -= strong / BIAS_VALUE
    WEIGHTS.write_bytes(np.clip(np.round(weights / WEIGHT_UNIT), -127, 127).astype("i1").tobytes())


if __name__ == "__main__":
    main()
