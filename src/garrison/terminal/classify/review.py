"""The review screen: one item, its categories by likelihood, and a key for each choice."""

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.events import Key

from garrison.base.text import folded
from garrison.classify import Category, Result, Review
from garrison.terminal.printing import plain
from garrison.terminal.top.canvas import Canvas
from garrison.terminal.top.frame import keys_line
from garrison.terminal.whole_screen import WholeScreen

_MOST_CHOICES, _MOST_CRITERIA_LINES, _BAR_CELLS = 9, 5, 12
_MOST_CHARS = 50_000
_KEYS = ("enter", "choose"), ("1-9 ↑↓", "other"), ("/", "find"), ("s", "skip"), ("u", "undo"), ("q", "quit")
_FINDING_KEYS = ("enter", "choose"), ("↑↓", "other"), ("esc", "back")


class ReviewScreen(WholeScreen):
    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review, self._canvas = review, Canvas()
        self._note, self._cursor, self._page = "", 0, 0
        # What has been typed to find a category; None outside that mode.
        self._sought: str | None = None

    def compose(self) -> ComposeResult:
        yield self._canvas

    def on_key(self, event: Key) -> None:
        choices = self._choices()
        if event.key in ("up", "down"):
            self._cursor = max(0, min(self._cursor + (1 if event.key == "down" else -1), len(choices) - 1))
        elif event.key in ("pageup", "pagedown"):
            self._page = max(0, self._page + (1 if event.key == "pagedown" else -1))
        elif event.key == "enter":
            self._decide(choices[self._cursor :][:1])
        elif self._sought is not None:
            self._type(event, self._sought)
        elif event.key in tuple("123456789"):
            self._decide(self._in_view(choices)[int(event.key) - 1 :][:1])
        elif event.character == "/":
            self._sought, self._cursor = "", 0
        elif event.key == "s":
            self._review.skip()
            self._begin_item()
            self._note = "Skipped."
        elif event.key == "u":
            self._note = "Undone." if self._review.undo() else "There is nothing to undo."
            self._begin_item()
        elif event.key == "q":
            self.exit()
        self._draw()

    def _begin_item(self) -> None:
        self._cursor, self._page, self._sought = 0, 0, None

    def _type(self, event: Key, sought: str) -> None:
        self._cursor = 0
        if event.key == "escape":
            self._sought = None
        elif event.key == "backspace":
            self._sought = sought[:-1]
        elif event.is_printable:
            self._sought = f"{sought}{event.character}"

    def _decide(self, chosen: list[Category]) -> None:
        for category in chosen:
            self._review.decide(category.name)
            self._begin_item()
            self._note = f"The last one: {category.name}"

    def _choices(self) -> list[Category]:
        if (item := self._review.current) is None:
            return []
        words, shares = folded(self._sought or "").split(), item.probabilities or {}
        found = [each for each in self._review.rubric.categories if all(word in folded(each.name) for word in words)]
        return sorted(found, key=lambda each: (each.name != item.prediction, -shares.get(each.name, 0)))

    def _in_view(self, choices: list[Category]) -> list[Category]:
        room = max(1, min(_MOST_CHOICES, self._canvas.size.height // 3))
        return choices[self._cursor // room * room :][:room]

    @on(Canvas.Resized)
    def _draw(self) -> None:
        review, item, height = self._review, self._review.current, self._canvas.size.height
        head = Text.assemble(
            (" Review ", "bold reverse"), " ", f"{review.waiting:,} waiting, {review.reviewed:,} done  "
        )
        head.append(plain(f"{review.rubric.name} {review.rubric.version}", "dim"))
        if item is None:
            body = [Text(), Text("Only skipped items are left." if review.waiting else "Nothing is left to review.")]
            foot = [plain(self._note, "dim"), keys_line(_KEYS[-2:])]
        else:
            finding = self._sought is not None
            note = plain(f"Find: {self._sought}_", "bold") if finding else plain(self._note, "dim")
            foot = [Text(), *self._choice_lines(item), note, keys_line(_FINDING_KEYS if finding else _KEYS)]
            body = self._item_lines(item, max(1, height - len(foot) - 3))
        gap = [Text()] * (height - len(body) - len(foot) - 1)
        self._canvas.draw([head, *body, *gap, *foot])

    def _item_lines(self, item: Result, room: int) -> list[Text]:
        lines = self._wrapped(item.text[:_MOST_CHARS].strip())
        pages = max(1, -(-len(lines) // room))
        self._page = min(self._page, pages - 1)
        paging = f"  page {self._page + 1} of {pages} (PgUp, PgDn)" * (pages > 1)
        title = Text(f"Item {item.position:,}: {item.state_reason}{paging}", "dim")
        return [Text(), title, *lines[self._page * room :][:room]]

    def _choice_lines(self, item: Result) -> list[Text]:
        if not (choices := self._choices()):
            return [Text("No category has that in its name.")]
        lines, chosen = [], choices[self._cursor]
        for number, category in enumerate(self._in_view(choices), 1):
            share = (item.probabilities or {}).get(category.name, 0)
            key = str(number) if self._sought is None else " "
            line = Text.assemble("» " if category is chosen else "  ", (key, "bold cyan"), f" {share:4.0%} ")
            line.append(f"{'■' * round(share * _BAR_CELLS):<{_BAR_CELLS}} ", "cyan")
            lines.append(line.append(plain(category.name, "bold" if category is chosen else "")))
        rules = [*(f"Include: {rule}" for rule in chosen.include), *(f"Exclude: {rule}" for rule in chosen.exclude)]
        guide = "\n".join(filter(None, [chosen.description, *rules])) or self._review.rubric.instructions
        # Always as many lines, so that the choices stay where the eye expects them.
        room = min(_MOST_CRITERIA_LINES, self._canvas.size.height // 6)
        return [*lines, *[*self._wrapped(guide, "dim"), *[Text()] * room][:room]]

    def _wrapped(self, text: str, style: str = "") -> list[Text]:
        width = max(10, self._canvas.size.width)
        return [
            part for line in text.expandtabs(4).split("\n") for part in plain(line, style).wrap(self.console, width)
        ]
