"""Google's Gemini CLI."""

from garrison.base.lazy import lazily

__getattr__ = lazily(__name__, VENDOR="homes")
