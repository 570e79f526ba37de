"""Wrote the files in this folder. Run it with release 0.2.0 and regex 2026.12.28, from this folder."""

import json
import pickle
from pathlib import Path

from rosenblatt import Segmenter, StructuredPerceptron, load, read_sentences, save
from rosenblatt.cli.app import main

X, y = read_sentences("example:english")
chunks = [["B-NP" if tag in ("NOUN", "PRON") else "O" for tag in tags] for tags in y]
pairs = [list(zip(*each, strict=True)) for each in zip(X, y, strict=True)]
own = [[{"word": word, "length": len(word)} for word in words] for words in X]
KHMER = ["ខ្ញុំ ស្រឡាញ់ ភាសា ខ្មែរ", "កម្ពុជា ជា ប្រទេស ស្អាត", "គាត់ ទៅ ផ្សារ ថ្មី", "हम क्षेत्र में स्कूल", "မြန်မာ စက္ကူ"]
cut = [line.split() for line in [*KHMER, "感知机 是 一 种 线性 模型 。", "我们 用 GitHub 训练 模型 。"]]
texts = ["".join(words[::-1]) for words in cut] + ["模型是 TensorFlow 👩‍👩‍👧🇫🇷e\u0301 한\r\n", "ស្ត្រីខ្មែរស្រឡាញ់ផ្សារ"]

Path("rows").write_text(
    "".join(
        "".join(f"{a} {b} {c}\n" for (a, b), c in zip(*s, strict=True)) + "\n"
        for s in zip(pairs[:9], chunks, strict=False)
    )
)
main(["tagger", "train", "rows", "--epochs", "2", "-o", "columns.npz"])
Path("rows").unlink()
cases = {
    "words": (StructuredPerceptron(max_iter=1).fit(X[:12] * 25, y[:12] * 25), X[12:24]),
    "spans": (StructuredPerceptron(max_iter=2).fit(X[:9], chunks[:9]), X[12:24]),
    "columns": (load("columns.npz"), pairs[12:24]),
    "own": (StructuredPerceptron(max_iter=2).fit(own[:9], y[:9]), own[12:18]),
    "segments": (Segmenter(max_iter=2).fit(cut * 40), texts),
}
for name, (model, _) in cases.items():
    save(model, f"{name}.npz")
    Path(f"{name}.pickle").write_bytes(pickle.dumps(model))
answers = {name: {"inputs": inputs, "outputs": model.predict(inputs)} for name, (model, inputs) in cases.items()}
Path("answers.json").write_text(json.dumps(answers))
