import unittest

from preview import Order, Previews

ORDER = Order(number=7, revision=1, cents=1250)


class PreviewTest(unittest.TestCase):
    def setUp(self):
        self.previews = {locale: Previews() for locale in ("en", "de")}

    def preview(self, order, locale):
        return self.previews[locale].of(order, locale)

    def test_each_locale_gets_its_own_format(self):
        assert self.preview(ORDER, "en") == "#7: €12.50"
        assert self.preview(ORDER, "de") == "#7: 12,50 €"

    def test_a_preview_is_rendered_once(self):
        self.preview(ORDER, "en")
        self.preview(ORDER, "en")
        assert self.previews["en"].renders == 1

    def test_a_new_revision_is_rendered_again(self):
        self.preview(ORDER, "en")
        assert self.preview(Order(number=7, revision=2, cents=900), "en") == "#7: €9.00"
