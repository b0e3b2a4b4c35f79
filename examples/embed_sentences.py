"""Embed the summary lines of Python's own docstrings. Needs `pip install sentence-transformers`."""

import importlib
import inspect

import pandas as pd
from sentence_transformers import SentenceTransformer

MODULES = ["asyncio", "decimal", "logging", "os", "pathlib", "statistics", "tarfile", "typing", "unittest"]

sentences = set()
for name in MODULES:
    members = [member for _, member in inspect.getmembers(importlib.import_module(name))]
    members += [method for member in members if inspect.isclass(member) for method in vars(member).values()]
    summaries = (inspect.getdoc(member) or "" for member in members if callable(member))
    sentences |= {" ".join(text.split("\n\n")[0].split()) for text in summaries if len(text) > 20}

texts = sorted(sentences)
vectors = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts)
pd.DataFrame({"sentence": texts, "embedding": list(vectors)}).to_parquet("embeddings.parquet")
