import unittest

from totals import total


class Totals(unittest.TestCase):
    def test_lines_are_summed(self):
        self.assertEqual(total([(2, 150), (1, 99)]), 399)
