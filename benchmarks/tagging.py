"""The tagger's and the segmenter's accuracy and speed, beside CRFsuite, NLTK, LTP and UDPipe.

    python -m benchmarks.tagging [PART...] [--folder FOLDER]

FOLDER holds the corpora; by default it is ../shared/data/sequences. Each part prints a Markdown table. The peers are in
the `bench` extra. The exit status is 1 if a target is missed. UDPipe's first run trains it, which takes minutes.
"""

import argparse
import copy
import os
import statistics
import sys
import tempfile
import time
import warnings
from functools import cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.speed.contest import Contender, compete, ratio
from rosenblatt import Notice, Segmenter, StructuredPerceptron, load, read_sentences, save
from rosenblatt.jobs.tagger.raw_evaluation import evaluate_raw
from rosenblatt.sequence.corpus.options import CorpusOptions
from rosenblatt.sequence.features.kinds import features_for
from rosenblatt.sequence.measures import TagCounts, typed_spans
from rosenblatt.sequence.raw.running_text import running_text
from rosenblatt.sequence.sentences import bounds_of, end_to_end, tags_of

SEEDS = range(3)
EPOCHS = 10


class Task(NamedTuple):
    title: str
    train: str
    test: str
    target: float
    features: int | None = None
    segment: bool = False


ENGLISH = Task("English EWT, UPOS, accuracy", "en_ewt-ud-train.conllu.gz", "en_ewt-ud-test.conllu", 95.3)
WORDS = Task("Chinese GSDSimp, words, F1", "zh_gsdsimp-ud-train.iob2", "zh_gsdsimp-ud-test.iob2", 92.9, segment=True)
CHINESE_NAMES = Task("Chinese GSDSimp, entities, F1", WORDS.train, WORDS.test, 68.5)
ENGLISH_NAMES = Task("English EWT, entities, F1", "en_ewt-ud-dev.iob2", "en_ewt-ud-test.iob2", 58.0)
TASKS = [
    ENGLISH,
    Task("French Sequoia, UPOS, accuracy", "fr_sequoia-ud-train.conllu", "fr_sequoia-ud-test.conllu", 97.4),
    Task("CoNLL-2000, chunks, F1", "conll2000_train.txt", "conll2000_test.txt", 94.0, 2),
    WORDS,
    CHINESE_NAMES,
    Task("WNUT-17, entities, F1", "wnut17train.conll", "emerging.test.annotated", 20.0),
]


@cache
def corpus(task, folder):
    return [read_sentences(folder / name, features=task.features) for name in (task.train, task.test)]


@cache
def trained(task, folder):
    """As the command trains it."""
    model = Segmenter() if task.segment else StructuredPerceptron(probability=True)
    return model.fit(*corpus(task, folder)[0])


def on_tokens(**arguments):
    """A tagger that does the work of its peers: they learn nothing about raw text."""
    return StructuredPerceptron(learn_splitting=False, **arguments)


def accuracy(folder, scratch):
    yield "task", "mean of seeds 0 to 2", "lowest", "highest", "target"
    for task in TASKS:
        train, test = corpus(task, folder)
        kind = Segmenter if task.segment else on_tokens
        scores = [100 * kind(random_state=seed).fit(*train).score(*test) for seed in SEEDS]
        mean = statistics.mean(scores)
        yield task.title, *(f"{each:.2f}" for each in (mean, min(scores), max(scores))), against(mean, task.target)


def crfsuite(folder, scratch):
    """Its averaged perceptron, given all of our features: what is left is the difference between the trainers."""
    import pycrfsuite

    yield "task", "CRFsuite's averaged perceptron, with our features"
    for task in (task for task in TASKS if not task.segment):
        (X, y), (X_test, y_test) = corpus(task, folder)
        trainer, features = crfsuite_trainer(X, y)
        trainer.train(str(scratch / "crfsuite"))
        tagger, sentences = pycrfsuite.Tagger(), end_to_end(X_test)
        tagger.open(str(scratch / "crfsuite"))
        x, shared = features.find(sentences)
        own = as_attributes(shared.x)
        tokens = [attributes + own[number] for attributes, number in zip(as_attributes(x), shared.numbers, strict=True)]
        predicted = map(tagger.tag, sentences._replace(tokens=tokens).nested())
        notation = "prefix" if "F1" in task.title else None
        tags = (tags_of(sentences, each) for each in (y_test, predicted))
        yield task.title, f"{100 * TagCounts.of_tags(*tags, sentences.bounds, None, notation).score():.2f}"


def training(folder, scratch):
    """Ours starts from lists of words. CRFsuite's time is that of its `train` call, with the features loaded."""
    from nltk.tag.perceptron import PerceptronTagger

    (X, y), _ = corpus(ENGLISH, folder)
    trainer, pairs = crfsuite_trainer(X, y)[0], [list(zip(*each, strict=True)) for each in zip(X, y, strict=True)]
    ours = Contender("Rosenblatt", lambda: on_tokens(max_iter=EPOCHS).fit(X, y), rounds=2, calls=EPOCHS)
    peers = [
        Contender(
            "Rosenblatt, also learning to cut text", lambda: StructuredPerceptron().fit(X, y), rounds=1, calls=EPOCHS
        ),
        Contender("CRFsuite", lambda: trainer.train(str(scratch / "crfsuite")), target=5, rounds=2, calls=EPOCHS),
        Contender("NLTK", lambda: PerceptronTagger(load=False).train(pairs, nr_iter=2), target=20, rounds=1, calls=2),
    ]
    yield "training on EWT", "seconds an epoch", "against ours", "target"
    for each in compete(ours, *peers):
        yield each.name, f"{each.seconds:.3g}", *relative(ours, each)


def tagging(folder, scratch):
    """On one thread, in one call, from lists of words or from texts."""
    from ltp_extension.perceptron import CWSTrainer, POSTrainer

    (X, y), (X_test, _) = corpus(ENGLISH, folder)
    lines = (" ".join(map("/".join, zip(*each, strict=True))) for each in zip(X, y, strict=True))
    taggers = trained(ENGLISH, folder), ltp_model(POSTrainer(sorted(set(chain(*y)))), lines, scratch)
    (words, _), (words_test, _) = corpus(WORDS, folder)
    segmenters = trained(WORDS, folder), ltp_model(CWSTrainer(), map(" ".join, words), scratch)

    yield "job", "contender", "thousands a second", "against ours", "target"
    yield from race("tokens of EWT's test file", *taggers, X_test, 3)
    yield from race("characters of GSDSimp's test file", *segmenters, list(map("".join, words_test)), 1)


def race(job, model, peer, inputs, target):
    ours = Contender("Rosenblatt", lambda: model.predict(inputs), rounds=9)
    theirs = Contender("LTP", lambda: peer.batch_predict(inputs, parallelism=False), target=target, rounds=9)
    for each in compete(ours, theirs):
        speed = f"{sum(map(len, inputs)) / each.seconds / 1e3:,.0f}"
        yield job if each is ours else "", each.name, speed, *relative(ours, each)


def size(folder, scratch):
    (X, y), (X_test, _) = corpus(ENGLISH, folder)
    # Here each copy has words of its own, so that the model grows too, and by more than a real corpus makes it.
    larger = [[word + "x" * copy for word in sentence] for copy in range(10) for sentence in X]
    save(model := trained(ENGLISH, folder), path := scratch / "ewt.npz")
    model.predict(X_test[:1])
    loading = statistics.median(seconds(lambda: load(path).predict(X_test[:1])) for _ in range(3))
    once, *tenfold = (seconds(on_tokens().fit, *data) for data in ((X, y), (X * 10, y * 10), (larger, y * 10)))
    yield "the EWT model", "measured", "target"
    megabytes = path.stat().st_size / 1e6
    yield "file", f"{megabytes:.1f} MB", at_most(megabytes, 10, " MB")
    yield "load it and tag a sentence", f"{loading:.2f} s", at_most(loading, 1, " s")
    for title, each in zip(("train on ten copies", "on ten copies, each with its own words"), tenfold, strict=True):
        yield title, f"{each / once:.1f} times as long", at_most(each / once, 12)


def raw(folder, scratch):
    """From raw text, by `tagger evaluate --raw`."""
    yield "from raw text", "tokens", "sentences", "on true tokens", "tags or spans", "target"
    for task, most_lost in ((ENGLISH, None), (TASKS[1], None), (ENGLISH_NAMES, 1), (CHINESE_NAMES, 4)):
        save(model := trained(task, folder), scratch / "model")
        found = evaluate_raw(scratch / "model", [folder / task.test], CorpusOptions()).to_dict()
        figures = [found["token_f1"], found["sentence_f1"], model.score(*corpus(task, folder)[1]), found["f1"]]
        target = 94.7 if task is ENGLISH else most_lost and round(100 * figures[2] - most_lost, 2)
        yield (
            task.title,
            *(f"{100 * each:.2f}" for each in figures),
            against(100 * figures[3], target) if target else "",
        )


def udpipe(folder, scratch):
    """Both learn from EWT's train file. Tokens and tags start from a sentence to a line, the rest from paragraphs."""
    from benchmarks.udpipe import Annotator

    (X, y), model, peer = corpus(ENGLISH, folder)[1], trained(ENGLISH, folder), Annotator(folder / ENGLISH.train)
    lines, paragraphs = running_text(X, "sentences"), running_text(X, "paragraphs")
    tagged = set(zip(*lines.in_lines(), chain(*y), strict=True))
    starts, ends = paragraphs.in_lines()
    sentences = set(zip(starts[paragraphs.bounds[:-1]], ends[paragraphs.bounds[1:] - 1], strict=True))
    ours = Contender("Rosenblatt", lambda: model.annotate(paragraphs.lines))
    theirs = Contender("UDPipe 1", lambda: peer.tag(paragraphs.lines), target=5)
    yield "EWT's test file", "tokens", "sentences", "UPOS", "thousand tokens a second", "against ours", "target"
    for each, annotate in zip(compete(ours, theirs), (model.annotate, peer.annotate), strict=True):
        tokens = {
            (at + t["start"], at + t["end"], t["tag"]) for at, found in placed(annotate, lines) for t in found["tokens"]
        }
        cut = {
            (at + start, at + end) for at, found in placed(annotate, paragraphs) for start, end in found["sentences"]
        }
        scores = f1({t[:2] for t in tagged}, {t[:2] for t in tokens}), f1(sentences, cut), f1(tagged, tokens)
        yield each.name, *scores, f"{len(tagged) / each.seconds / 1e3:,.0f}", *relative(ours, each)


def placed(annotate, running):
    return zip(bounds_of(running.lines).tolist(), annotate(running.lines), strict=False)


def f1(true, found):
    return f"{200 * len(true & found) / (len(true) + len(found)):.2f}"


def long_line(folder, scratch):
    """A line of the train file's text, again and again."""
    yield "annotate one line", "1 MB", "10 MB", "growth", "target"
    for task in (ENGLISH, CHINESE_NAMES):
        model, text = trained(task, folder), " ".join(sentence.text for sentence in corpus(task, folder)[0][0]).encode()
        if task is CHINESE_NAMES:
            text = text.replace(b" ", b"")
        lines = [(text * 30)[:size].decode(errors="ignore") for size in (10**6, 10**7)]
        model.annotate("Warm up.")
        for measure, unit in ((seconds, "s"), (peak_megabytes, "MB")):
            small, large = (measure(model.annotate, line) for line in lines)
            figures = f"{small:,.1f} {unit}", f"{large:,.1f} {unit}", f"{large / small:.1f}"
            yield task.title.split(",")[0], *figures, at_most(large / small, 12)


def peak_megabytes(work, *arguments):
    contender = Contender("", lambda: work(*arguments))
    contender.run()
    return contender.peak / 1e6


def confidence(folder, scratch):
    """The expected calibration error is over ten bins of equal width."""
    yield "task", "calibration error of tokens", "spans given 0.9 or more", "right", "target"
    for task in (ENGLISH, ENGLISH_NAMES, CHINESE_NAMES):
        X, y = corpus(task, folder)[1]
        found = trained(task, folder).annotate_tokens(X)
        tokens = [token for each in found for token in each["tokens"]]
        said, right = np.array([(t["confidence"], t["tag"] == tag) for t, tag in zip(tokens, chain(*y), strict=True)]).T
        error = 100 * np.abs(np.bincount(np.minimum(said * 10, 9).astype(int), said - right)).sum() / len(said)
        sure = [is_right for each, tags in zip(found, y, strict=True) for is_right in sure_spans(each, tags)]
        share = 100 * statistics.mean(sure) if sure else 100
        verdict = f"2; 85{'' if error < 2 and share >= 85 else ', missed'}"
        yield task.title, f"{error:.2f}", *((f"{len(sure):,}", f"{share:.1f}") if sure else ("", "")), verdict


def sure_spans(found, tags):
    """Whether each span with a confidence of 0.9 or more is right."""
    sentence, tokens = end_to_end([tags]), found["tokens"]
    spans = typed_spans(tags_of(sentence, [tags]), sentence.bounds, "prefix")
    true = {(label, tokens[first]["start"], tokens[last]["end"]) for label, first, last in spans}
    return [(span["label"], span["start"], span["end"]) in true for span in found["spans"] if span["confidence"] >= 0.9]


def corrections(folder, scratch):
    """The first wrong sentences of the test file's first tenth are corrected, and the rest of the file is scored."""
    yield "task", "learnt", "ten at once", "worst of ten, one at a time", "target"
    for task in (ENGLISH, WORDS, ENGLISH_NAMES, CHINESE_NAMES):
        model, (X, y) = trained(task, folder), corpus(task, folder)[1]
        tenth = len(X) // 10
        wrong = [at for at in range(tenth) if not is_right(model, X[at], y[at])][:10]
        before, changes, learnt = model.score(X[tenth:], y[tenth:]), [], 0
        for chosen in (wrong, *([at] for at in wrong)):
            corrected = (
                copy.copy(model).set_params(warm_start=True).fit([X[at] for at in chosen], [y[at] for at in chosen])
            )
            changes.append(100 * (corrected.score(X[tenth:], y[tenth:]) - before))
            learnt += sum(is_right(corrected, X[at], y[at]) for at in chosen)
        figures = f"{learnt} of {2 * len(wrong)}", f"{changes[0]:+.2f}", f"{min(changes[1:]):+.2f}"
        yield task.title, *figures, against(min(changes), -0.5)


def is_right(model, tokens, tags):
    return model.count([tokens], [tags]).right_tokens == len(tokens)


def crfsuite_trainer(X, y):
    import pycrfsuite

    sentences = end_to_end(X)
    features, x = features_for(sentences).learn(sentences, tags_of(sentences, y))
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": EPOCHS, "epsilon": 0}, verbose=False)
    for sentence, tags in zip(sentences._replace(tokens=as_attributes(x)).nested(), y, strict=True):
        trainer.append(sentence, tags)
    return trainer, features


def as_attributes(x):
    return [[sys.intern(str(each)) for each in x.features[start:stop].tolist()] for start, stop in pairwise(x.starts)]


def ltp_model(trainer, lines, scratch):
    (scratch / "ltp.txt").write_text("\n".join(lines), encoding="utf-8")
    trainer.load_train_data(str(scratch / "ltp.txt"))
    trainer.epoch = EPOCHS
    output = os.dup(1)  # It prints a line for each epoch, whatever it is told.
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        model = trainer.train()
    os.dup2(output, 1)
    return model


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def relative(ours, other):
    if other is ours:
        return "", ""
    return f"{ratio(ours, other):.1f}×", against(ratio(ours, other), other.target, "×") if other.target else ""


def against(figure, target, unit=""):
    return f"{target:g}{unit}{', missed' if figure < target else ''}"


def at_most(figure, target, unit=""):
    return f"{target:g}{unit}{', missed' if figure > target else ''}"


def main():
    parts = {
        part.__name__: part
        for part in (accuracy, crfsuite, raw, confidence, corrections, udpipe, training, tagging, size, long_line)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(parts)}")
    parser.add_argument("--folder", type=Path, default=Path(__file__).resolve().parents[2] / "shared/data/sequences")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    warnings.simplefilter("ignore", Notice)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts or parts:
            for number, cells in enumerate(parts[name](options.folder, Path(scratch))):
                print(f"| {' | '.join(cells)} |", flush=True)
                if number == 0:
                    print(f"|---|{'--:|' * (len(cells) - 1)}")
                missed |= cells[-1].endswith("missed")
            print()
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
