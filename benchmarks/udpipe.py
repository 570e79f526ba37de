"""UDPipe 1 as a peer. Its training is slow, so the trained model is kept in the user's cache folder.

python -m benchmarks.udpipe FILE    trains it ahead of the benchmark
"""

import gzip
import hashlib
import os
import sys
from pathlib import Path

from ufal import udpipe

# Its own defaults are 100 epochs and 20 iterations. It learns UPOS alone, as our tagger does.
TOKENIZER = "epochs=5"
TAGGER = "iterations=5;use_lemma=0;provide_lemma=0;use_xpostag=0;provide_xpostag=0;use_feats=0;provide_feats=0"


def trained(path):
    """The file of a model trained on a packed CoNLL-U file."""
    key = hashlib.sha256(path.read_bytes() + f"{TOKENIZER} {TAGGER}".encode()).hexdigest()[:12]
    cached = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rosenblatt" / f"{key}.udpipe"
    if not cached.exists():
        reader, sentences, error = (
            udpipe.InputFormat.newConlluInputFormat(),
            udpipe.Sentences(),
            udpipe.ProcessingError(),
        )
        reader.setText(gzip.decompress(path.read_bytes()).decode())
        while reader.nextSentence(sentence := udpipe.Sentence(), error):
            sentences.push_back(sentence)
        model = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), TOKENIZER, TAGGER, "none", error
        )
        if error.occurred():
            raise RuntimeError(error.message)
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(model if isinstance(model, bytes) else model.encode("utf-8", "surrogateescape"))
    return cached


class Annotator:
    def __init__(self, path):
        self.model = udpipe.Model.load(str(trained(path)))

    def tag(self, texts):
        """The tagged sentences of each text, as UDPipe's own objects."""
        tokenizer, found = self.model.newTokenizer(""), []
        for text in texts:
            tokenizer.setText(text)
            found.append([])
            while tokenizer.nextSentence(sentence := udpipe.Sentence()):
                self.model.tag(sentence, "")
                found[-1].append(sentence)
        return found

    def annotate(self, texts):
        """In the form of ours, as far as scoring needs."""
        return [_annotation(text, sentences) for text, sentences in zip(texts, self.tag(texts), strict=True)]


def _annotation(text, sentences):
    """The words of a contraction share out its letters, as they do in English."""
    found, done = {"tokens": [], "sentences": []}, 0
    for sentence in sentences:
        words, first = list(sentence.words)[1:], len(found["tokens"])
        for word in words:
            start = text.lower().find(word.form.lower(), done, done + len(word.form) + 8)
            done = start + len(word.form) if start >= 0 else done
            found["tokens"].append({"start": start, "end": done, "tag": word.upostag})
        found["sentences"].append([found["tokens"][first]["start"], done])
    return found


if __name__ == "__main__":
    print(trained(Path(sys.argv[1])))
