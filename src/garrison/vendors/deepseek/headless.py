"""DeepSeek Harness with nobody there. Its sandbox lets a command run in the project without a question."""

from garrison.vendors.headless import Headless

HEADLESS = Headless()
