"""OpenCode. Its "home" is one SQLite database, which holds every session of every project."""

from garrison.base.lazy import lazily

__getattr__ = lazily(__name__, VENDOR="homes", data_folder="homes")
