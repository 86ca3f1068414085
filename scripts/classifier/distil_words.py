"""Distils a multilingual sentence encoder into one small vector per word.

usage: python distil_words.py DATA_FOLDER    (needs numpy, tokenizers 0.21, safetensors and huggingface_hub)

Writes words.txt here and data/classifier-vectors.bin. Both are committed, so training needs no Python.
"""
import gzip
import json
import re
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

HERE = Path(__file__).parent
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS, DIMENSIONS, STEPS_PER_UNIT = 48_000, 56, 24
LAYERS, HEADS, BATCH = 12, 12, 256
NEAR = 0.82
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(f"[{UNSPACED}]|(?:(?![{UNSPACED}])(?:[^\\W\\d_]|[\u0900-\u0963]))+")


def fold(word):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.lower()))


def vocabulary_of(model):
    return Path(hf_hub_download(model, "vocab.txt")).read_text().split("\n")


def choose_words(folder, tokenizer):
    """The commonest spelling of each word, commonest word first, with the number of texts that hold it."""
    with gzip.open(Path(folder) / "train.jsonl.gz", "rt") as lines:
        texts = [json.loads(line)["text"].replace("\\n", " ") for line in lines]
    counts = Counter(word for text in texts for word in sorted(set(WORD.findall(text.lower()))))
    for file in sorted(HERE.glob("grammar/**/*.txt")):
        counts.update(WORD.findall(file.read_text().lower()) * 10)
    pieces = sorted(tokenizer.get_vocab().items(), key=lambda piece: piece[1])
    multilingual = {word.lower() for word in vocabulary_of("google-bert/bert-base-multilingual-cased")}
    candidates = [word for word, count in counts.most_common() if count >= 2]
    candidates += vocabulary_of("google-bert/bert-base-uncased")[2000:]
    candidates += [piece[1:].lower() for piece, _ in pieces if piece[0] == "▁" and piece[1:].lower() in multilingual]
    chosen = {}
    for word in candidates:
        if WORD.fullmatch(word) and len(word) <= 24:
            chosen.setdefault(fold(word), word)
    words = list(chosen.values())[:WORDS]
    return words, np.array([counts[word] for word in words])


def encode(weights, ids):
    """BERT's forward pass with mean pooling, for sequences of one length."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalize(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    count, length = ids.shape
    x = weights["embeddings.word_embeddings.weight"][ids] + weights["embeddings.position_embeddings.weight"][:length]
    x = normalize(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings").reshape(count * length, -1)
    for layer in (f"encoder.layer.{index}" for index in range(LAYERS)):
        query, key, value = (
            dense(x, f"{layer}.attention.self.{part}").reshape(count, length, HEADS, -1).transpose(0, 2, 1, 3)
            for part in ("query", "key", "value")
        )
        scores = query @ key.transpose(0, 1, 3, 2) / query.shape[-1] ** 0.5
        attention = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = (attention / attention.sum(-1, keepdims=True) @ value).transpose(0, 2, 1, 3).reshape(x.shape)
        x = normalize(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner *= 0.5 + 0.5 * np.tanh(0.7978846 * (inner + 0.044715 * inner * inner * inner))
        x = normalize(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return x.reshape(count, length, -1).mean(1)


def embed(words, tokenizer):
    weights = load_file(hf_hub_download(ENCODER, "model.safetensors"))
    sequences = [tokenizer.encode(word).ids for word in words]
    vectors = np.zeros((len(words), 384), np.float32)
    for length in sorted({len(ids) for ids in sequences}):
        rows = [row for row, ids in enumerate(sequences) if len(ids) == length]
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            vectors[batch] = encode(weights, np.array([sequences[row] for row in batch]))
    return vectors


def reduce(vectors, counts):
    """Whitened principal components, weighted so that they serve the words that texts really use."""
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    share = counts**0.75 / (counts**0.75).sum()
    centred = vectors - share @ vectors
    variances, axes = np.linalg.eigh((centred * share[:, None]).T @ centred)
    reduced = (centred @ axes / np.sqrt(np.abs(variances)))[:, ::-1][:, :DIMENSIONS]
    reduced *= DIMENSIONS**0.5 / np.linalg.norm(reduced, axis=1, keepdims=True)
    return np.clip(np.round(reduced * STEPS_PER_UNIT), -127, 127).astype(np.int8)


def assign_concepts(words, vectors):
    """A listed word has its line's class. A foreign word has that of a listed word which it nearly equals."""
    lines = (HERE / "concepts.txt").read_text().splitlines()[1:]
    rows = {fold(word): row for row, word in enumerate(words)}
    seeds = {}
    for concept, line in enumerate(lines, 1):
        for word in line.split()[1:]:
            if fold(word) in rows:
                seeds.setdefault(rows[fold(word)], concept)
    vectors = vectors - vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    similarity = vectors @ vectors[list(seeds)].T
    concepts = np.array(list(seeds.values()))[similarity.argmax(1)] * (similarity.max(1) >= NEAR)
    english = set(vocabulary_of("google-bert/bert-base-uncased"))
    return [seeds.get(row, 0 if word.isascii() and word in english else concepts[row]) for row, word in enumerate(words)]


def save(words, counts, vectors):
    concepts = assign_concepts(words, vectors)
    (HERE / "words.txt").write_text("".join(f"{word} {concept}\n" for word, concept in zip(words, concepts)))
    reduce(vectors, counts).tofile(HERE / "../../data/classifier-vectors.bin")


if __name__ == "__main__":
    tokenizer = Tokenizer.from_file(hf_hub_download(ENCODER, "tokenizer.json"))
    words, counts = choose_words(sys.argv[1], tokenizer)
    save(words, counts, embed(words, tokenizer))
