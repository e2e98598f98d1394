"""The one exception that is meant for the user's eyes."""


class UserError(Exception):
    """Bad usage or input: what is wrong, and what to do about it. The command exits with 2."""

    def __init__(self, message: str, *, hint: str) -> None:
        super().__init__(f"{message} {hint}")
        self.message = message
        self.hint = hint
