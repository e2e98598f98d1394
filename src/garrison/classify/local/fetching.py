"""Where the sentence model's two files are: in a folder of the user's, or in the model hub's cache."""

import logging
import sys
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.extras import needing

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Pinned, since a validation holds for one exact model.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_NETWORK, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_FOLDER_HINT = (
    f"Put {_NETWORK} and {_TOKENIZER} of {REPOSITORY} in a folder, and name it with --model or GARRISON_MODEL_DIR."
)


class ModelFiles(NamedTuple):
    network: Path
    tokenizer: Path


def model_files(folder: Path | None = None) -> ModelFiles:
    """Without a folder, the first call downloads 23 MB. Later ones make no request."""
    if folder is None:
        return ModelFiles(_from_hub(_NETWORK), _from_hub(_TOKENIZER))
    return ModelFiles(_in_folder(folder, _NETWORK), _in_folder(folder, _TOKENIZER))


def _in_folder(folder: Path, name: str) -> Path:
    for path in (folder / name, folder / Path(name).name):
        if path.is_file():
            return path
    raise UserError(f"{folder} has no {Path(name).name}.", hint=_FOLDER_HINT)


def _from_hub(name: str) -> Path:
    with needing("classify"):
        import httpx2
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str):
        return Path(cached)
    print(f"Downloading {name} of {REPOSITORY}, once ...", file=sys.stderr)
    # It advises signing in, which a public model does not need.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION, token=False))
    except (OSError, ImportError, ValueError, httpx2.HTTPError) as error:
        cause = str(error.__cause__ or error).partition("\n")[0].rstrip(".")
        raise UserError(
            f"The model could not be downloaded: {cause}.", hint=f"Try again with a network. Or: {_FOLDER_HINT}"
        ) from error
