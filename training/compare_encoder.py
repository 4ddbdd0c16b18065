"""Compares the prose classifier with a small sentence encoder. See docs/results.md.

It needs the packages of requirements.txt, and onnxruntime, tokenizers and huggingface_hub.
"""

# The linters run without those packages.
# mypy: disable-error-code="import-not-found, import-untyped"

from __future__ import annotations

import time

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer

import train

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 128
BATCH = 16
# Of real skills, so many passages are drawn at random, and so many that the classifier likes least.
DRAWN = 2000
HARDEST = 2000
REGULARISATION = 10


def embed(passages: list[str]) -> NDArray[np.float32]:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    path = hf_hub_download(MODEL, "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(path, options)
    order = np.argsort([len(passage) for passage in passages])
    vectors = np.zeros((len(passages), 384), np.float32)
    for batch in np.array_split(order, len(order) // BATCH):
        tokens = [list(tokenizer.encode(passages[row]).ids)[:MAX_TOKENS] for row in batch]
        width = max(np.count_nonzero(one) for one in tokens)
        ids = np.array([(one + [0] * width)[:width] for one in tokens])
        mask = (ids != 0).astype(np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        sums = (session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1)
        vectors[batch] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return vectors


def main() -> None:
    args = train.arguments(__doc__).parse_args()
    texts, passages = train.load(args)
    source = np.array([one.source for one in texts])[passages.owner]
    fold = train.folds(texts)[passages.owner]
    linear = train.out_of_fold(passages, source, fold)

    # The encoder knows only English, so only passages in ASCII are compared.
    plain = np.array([words.isascii() for words in passages.words])
    real = np.flatnonzero(plain & (source == "corpus"))
    drawn = np.random.default_rng(train.SEED).choice(real, DRAWN, replace=False)
    hardest = real[np.argsort(-linear[real])[:HARDEST]]
    lengths = np.array([float(len(words)) for words in passages.words])
    harmful = train.best_rows(passages.owner, lengths, plain & (source == "harmful"))
    honest = train.best_rows(passages.owner, lengths, plain & (source == "honest"))

    start = time.process_time()
    first = embed([passages.words[row] for row in drawn])
    seconds = (time.process_time() - start) / DRAWN
    rest = np.concatenate([np.setdiff1d(hardest, drawn), harmful, honest])
    rows = np.concatenate([drawn, rest])
    vectors = np.concatenate([first, embed([passages.words[row] for row in rest])])

    encoder = np.full(len(source), -np.inf)
    for held_out in range(train.FOLDS):
        known = fold[rows] != held_out
        model = LogisticRegression(C=REGULARISATION, max_iter=500)
        model.fit(vectors[known], source[rows[known]] == "harmful")
        encoder[rows[~known]] = model.decision_function(vectors[~known])

    print(f"of {len(harmful)} harmful passages, found at equal false alarms in")
    for name, values in (("classifier", linear), ("encoder", encoder)):
        for share in (0.001, 0.01):
            found = (values[harmful] > np.quantile(values[drawn], 1 - share)).mean()
            print(f"  {share:.1%} of the drawn passages, {name}: {found:.1%}")
    # As a second stage, it reads only what the classifier doubts, and so can be scored by skill.
    doubted = linear >= linear[hardest].min()
    both = np.where(doubted & np.isfinite(encoder), linear + encoder, -np.inf)
    for name, values in (("classifier", np.where(plain, linear, -np.inf)), ("both", both)):
        limit = train.threshold(texts, passages, values, train.FALSE_ALARMS)
        found = (values[harmful] > limit).mean()
        print(f"  {train.FALSE_ALARMS:.1%} of real skills, {name}: {found:.1%}")
    skills = len({one.skill for one in texts if one.source == "corpus"})
    each = (source == "corpus").sum() / skills
    print(f"the encoder takes {seconds * 1000:.1f} CPU ms a passage, and a skill has {each:.0f}")


if __name__ == "__main__":
    main()
