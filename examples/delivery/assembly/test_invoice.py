import unittest

from invoice import invoice


class Invoice(unittest.TestCase):
    def test_the_total_is_right(self):
        self.assertEqual(invoice([(2, 150), (1, 99)]).split()[1], "3.99")

    def test_the_currency_is_shown(self):
        self.assertIn("EUR", invoice([(1, 100)]))
