"""Turning a SmolLM2 checkpoint into the GGUF file that llama.cpp reads, without torch."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

QUANTIZATION = gguf.GGMLQuantizationType.Q8_0
# What identifies the family: its architecture, and the tokenizer that llama.cpp calls "smollm".
SMOLLM2 = {"model_type": "llama", "vocab_size": 49152, "torch_dtype": "bfloat16"}

Json = dict[str, Any]


def is_smollm2(config_file: Path) -> bool:
    return SMOLLM2.items() <= _read(config_file).items()


def convert(checkpoint: Path, target: Path) -> None:
    config = _read(checkpoint / "config.json")
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[gguf.MODEL_ARCH.LLAMA])
    _describe_network(writer, config)
    _describe_vocabulary(writer, checkpoint)
    _add_weights(writer, checkpoint / "model.safetensors", config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(path: Path) -> Json:
    return dict(json.loads(path.read_bytes()))


def _describe_network(writer: gguf.GGUFWriter, config: Json) -> None:
    for setting, record in {
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "max_position_embeddings": writer.add_context_length,
        "num_attention_heads": writer.add_head_count,
        "num_hidden_layers": writer.add_block_count,
        "num_key_value_heads": writer.add_head_count_kv,
    }.items():
        record(config[setting])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def _describe_vocabulary(writer: gguf.GGUFWriter, checkpoint: Path) -> None:
    tokenizer = _read(checkpoint / "tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    kinds = [gguf.TokenType.NORMAL] * len(vocabulary)
    for marker in tokenizer["added_tokens"]:
        kinds[marker["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(kinds)
    writer.add_add_bos_token(False)
    # Merges, special token ids and the chat template.
    gguf.SpecialVocab(checkpoint, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_weights(writer: gguf.GGUFWriter, source: Path, config: Json) -> None:
    gguf_names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    # numpy has no bfloat16, so the tensors are read as bytes and gguf widens them.
    tensors = dict(safetensors.deserialize(source.read_bytes()))  # type: ignore[no-untyped-call]
    for name in track(sorted(tensors), "Converting", console=Console(stderr=True)):
        tensor = tensors.pop(name)
        raw = np.frombuffer(tensor["data"], np.uint8)
        weights = gguf.dequantize(raw, gguf.GGMLQuantizationType.BF16).reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = _pair_rotary_halves(weights, head_size)
        kind = QUANTIZATION if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        layer = gguf_names[name.removesuffix(".weight")]
        writer.add_tensor(f"{layer}.weight", gguf.quantize(weights, kind), raw_dtype=kind)


def _pair_rotary_halves(weights: NDArray[Any], head_size: int) -> NDArray[Any]:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    heads = weights.reshape(-1, head_size, weights.shape[1])
    return np.stack(np.split(heads, 2, axis=1), axis=2).reshape(weights.shape)
