"""A text as a point on the unit sphere."""

import os

from garrison.base.errors import UserError
from garrison.base.extras import needing
from garrison.base.text import without_colour
from garrison.classify.local.fetching import ModelFiles

# ONNX Runtime reports to Microsoft from the moment it is imported, unless this is set.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

with needing("classify"):
    import numpy as np
    import onnxruntime
    from numpy.typing import NDArray
    from tokenizers import Tokenizer, Truncation

# The length that the model's makers use it with.
MAX_TOKENS = 256
# More than those tokens can cover, so that the rest of a long text is not tokenized for nothing.
_MAX_CHARS = 8_000
_ERRORS_ONLY = 3


class Embedder:
    """Threads can share it."""

    def __init__(self, files: ModelFiles) -> None:
        options = onnxruntime.SessionOptions()
        # Texts are too short to be worth splitting over cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        try:
            tokenizer = Tokenizer.from_file(files.tokenizer)
            tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(files.network, options, providers=["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.embed("A first text shows whether the two files fit together.")
        except Exception as error:
            # Both libraries raise plain Exceptions.
            cause = str(error).partition("\n")[0][:200].rstrip(".")
            problem = f"The model in {files.tokenizer.parent} cannot be used: {cause}."
            raise UserError(problem, hint="Delete its files, and download them again.") from error

    def embed(self, text: str) -> NDArray[np.float64]:
        """One text a call: int8 is scaled over the whole input, so in a batch a text's neighbours would change it."""
        words = " ".join(without_colour(text).split())[:_MAX_CHARS]
        ids = np.array([self._tokenizer.encode(words).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (tokens,) = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        mean: NDArray[np.float64] = tokens.mean(axis=0, dtype=np.float64)
        return mean / np.linalg.norm(mean)
