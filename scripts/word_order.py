"""Write `domain/prompts/word_order.py` from the default embedding model's vocabulary.

    python scripts/word_order.py

That vocabulary is BERT's, and lists words by how often they occur in books and Wikipedia.
"""

import json
import textwrap
from pathlib import Path

from memstrata.domain import prompts
from memstrata.embedding import embedder_files
from memstrata.text.terms import text_terms

KEPT = 8000
HEAD = f'''"""The {KEPT:,} commonest English stems, commonest first.

Written by `scripts/word_order.py`.
The order is that of the vocabulary of Google's BERT (Apache License 2.0).
"""

STEMS = """
'''


def main():
    model = embedder_files.DEFAULT_MODEL
    files = embedder_files.local_files(model) or embedder_files.download(model)
    ids = json.loads(files.tokenizer.read_text(encoding="utf-8"))["model"]["vocab"]
    words = [word for word in sorted(ids, key=ids.get) if word.isascii() and word.isalpha()]
    stems = list(dict.fromkeys(text_terms(word)[0] for word in words if len(word) > 1))[:KEPT]
    # A space on both sides of every stem lets one `str.find` look it up.
    lines = "".join(f" {line} \\\n" for line in textwrap.wrap(" ".join(stems), 96))
    Path(prompts.__file__).with_name("word_order.py").write_text(f'{HEAD}{lines}"""\n')


if __name__ == "__main__":
    main()
