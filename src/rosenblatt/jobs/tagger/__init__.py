"""The jobs of `rosenblatt tagger`: files of sentences in, results out."""
