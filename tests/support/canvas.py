"""Read a page's canvas from outside: the words that it last drew, its colours, and how often it draws."""

from tests.support.running import eventually

_SPY = """
const context = CanvasRenderingContext2D.prototype;
const { fillText, drawImage, rect } = context;
const request = requestAnimationFrame;
window.spy = { frames: 0, images: 0, words: [] };
let [words, isWhole] = [[], false];
context.rect = function (x, y, width, height) {
    isWhole ||= width === this.canvas.width && height === this.canvas.height;
    rect.call(this, x, y, width, height);
};
context.fillText = function (text, x, y) {
    words.push({ text, x: x / devicePixelRatio, y: y / devicePixelRatio });
    fillText.call(this, text, x, y);
};
context.drawImage = function (image, x, y) {
    spy.images++;
    drawImage.call(this, image, x, y);
};
window.requestAnimationFrame = (callback) => request((time) => {
    const before = spy.images;
    [words, isWhole] = [[], false];
    callback(time);
    if (spy.images > before) spy.frames++;
    // A frame that draws only round those who walk leaves the other words where they are.
    if (isWhole) spy.words = words;
});
"""

# From a copy, since reading the page's own canvas would change how the browser draws it.
_COPY = """canvas => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    return new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
}"""

_FIND = """async (canvas, name) => {
    const { PALETTE } = await import("/art/palette.js");
    const pixels = (COPY)(canvas);
    const wanted = parseInt("ff" + PALETTE[name].match(/\\w\\w/g).reverse().join(""), 16);
    let [count, x, y] = [0, 0, 0];
    pixels.forEach((pixel, at) => {
        if (pixel === wanted) [count, x, y] = [count + 1, x + at % canvas.width, y + Math.floor(at / canvas.width)];
    });
    return count ? { count, x: x / count / devicePixelRatio, y: y / count / devicePixelRatio } : null;
}""".replace("COPY", _COPY)

# A headless tab is never hidden. This one still gets its animation frames, so the page has to stop by itself.
_HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


class Canvas:
    """Made before the tab is sent to the page. Places are in CSS pixels from the canvas's corner."""

    def __init__(self, tab):
        self.tab = tab
        self.element = tab.locator("canvas")
        tab.add_init_script(f"{{{_SPY}}}")

    def frames(self):
        return self.tab.evaluate("spy.frames")

    def frames_in(self, seconds):
        before = self.frames()
        self.tab.wait_for_timeout(seconds * 1000)
        return self.frames() - before

    def words(self):
        return [word["text"] for word in self.tab.evaluate("spy.words")]

    def word(self, start):
        """Waits for a word that begins so, and takes the shortest."""

        def find():
            found = [word for word in self.tab.evaluate("spy.words") if word["text"].startswith(start)]
            return min(found, key=lambda word: len(word["text"]), default=None)

        return eventually(find, explain=lambda: f"{start!r} is not among {self.words()}")

    def colour(self, name):
        """How many pixels have a colour of the palette, and their middle; None if none has."""
        return self.element.evaluate(_FIND, name)

    def corner(self):
        """Its first pixel, as a number."""
        return self.element.evaluate(f"canvas => ({_COPY})(canvas)[0]")

    def click(self, place):
        self.element.click(position={"x": place["x"], "y": place["y"]})

    def hide(self, hidden=True):
        self.tab.evaluate(_HIDE, hidden)
