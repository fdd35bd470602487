from money import shown
from totals import total


def invoice(lines):
    return f"Total: {shown(total(lines))}"
