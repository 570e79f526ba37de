"""Wrote older_rules.*. Run it with release 0.2.0 and regex 2024.11.6, in which Khmer's coeng joins nothing."""

import json
from pathlib import Path

from rosenblatt import Segmenter, save

LINES = ["ខ្ញុំ ស្រឡាញ់ ភាសា ខ្មែរ", "កម្ពុជា ជា ប្រទេស ស្អាត", "គាត់ ទៅ ផ្សារ ថ្មី", "हम क्षेत्र में स्कूल"]
cut = [line.split() for line in LINES]
model = Segmenter().fit(cut)
texts = ["".join(words[::-1]) for words in cut] + ["ស្ត្រីខ្មែរស្រឡាញ់ផ្សារ", "ប្រទេសថ្មីស្អាតខ្ញុំ"]
save(model, "older_rules.npz")
Path("older_rules.json").write_text(json.dumps({"inputs": texts, "outputs": model.predict(texts)}))
