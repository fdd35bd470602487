import unittest

from money import shown


class Money(unittest.TestCase):
    def test_an_amount_has_its_currency(self):
        self.assertEqual(shown(3.5), "3.50 EUR")
