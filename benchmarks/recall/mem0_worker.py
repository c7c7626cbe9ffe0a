"""Stores lines in mem0 and searches them, talking JSON lines. It imports nothing of ours."""

import json
import os
import sys

CHANNEL, sys.stdout = sys.stdout, sys.stderr


def send(message):
    print(json.dumps(message), file=CHANNEL, flush=True)


class ParentEmbedder:
    def embed_batch(self, texts, memory_action=None):
        send({"embed": texts})
        return json.loads(input())

    def embed(self, text, memory_action=None):
        return self.embed_batch([text])[0]


def open_mem0(folder, stop_words):
    os.environ.update(MEM0_DIR=folder, MEM0_TELEMETRY="False", ORT_DISABLE_TELEMETRY="1")
    import spacy
    from fastembed import SparseTextEmbedding
    from mem0 import Memory

    spacy.load("en_core_web_sm")  # Without it, mem0 would go on, but weakened.
    embedder = ParentEmbedder()
    never_called = {"provider": "openai", "config": {"api_key": "none"}}
    qdrant = {"path": f"{folder}/vectors", "embedding_model_dims": len(embedder.embed("probe"))}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": qdrant},
            "embedder": never_called,
            "llm": never_called,
            "history_db_path": ":memory:",
        }
    )
    memory.embedding_model = embedder
    # Its keyword model is only a list of stop words, which need not be downloaded.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=folder, stopwords=set(stop_words)
    )
    return memory


def main(folder):
    job = json.loads(input())
    memory = open_mem0(folder, job["stop_words"])
    owner = {"user_id": "bench"}
    for number, line in enumerate(job["lines"]):
        memory.add(line, metadata={"number": number}, infer=False, **owner)
    if not memory.vector_store.keyword_search(job["lines"][0], filters=owner):
        sys.exit("its keyword search finds nothing")
    found = [memory.search(query, filters=owner, top_k=job["depth"]) for query in job["queries"]]
    send({"rankings": [[hit["metadata"]["number"] for hit in hits["results"]] for hits in found]})
    memory.vector_store.client.close()


if __name__ == "__main__":
    main(sys.argv[1])
