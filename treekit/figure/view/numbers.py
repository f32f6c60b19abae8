"""Numbers as a reader wants them."""

from treekit.model.values import rounded

_PERCENTS = [f"{whole}%" for whole in range(100)]


def percent(share: float) -> str:
    """Write a share as a whole percentage that is never a false 0 or 100.

    >>> [percent(share) for share in (0, 0.001, 0.384, 0.999, 1)]
    ['0%', '<1%', '38%', '>99%', '100%']
    """
    whole = round(share * 100)
    if 0 < whole < 100:
        return _PERCENTS[whole]
    if whole == 0 and share > 0:
        return "<1%"
    return ">99%" if whole == 100 and share < 1 - 1e-12 else f"{whole}%"


def grouped(number: float) -> str:
    """Write a number in full. Thousands are grouped from five digits on, which spares years.

    >>> grouped(2024.0), grouped(12345.5), grouped(1e-7), grouped(-0.0)
    ('2024', '12,345.5', '1e-07', '0')
    """
    return (f"{number:,}" if abs(number) >= 10_000 else repr(number + 0.0)).removesuffix(".0")


def count_text(count: float) -> str:
    """Write a number of rows, which has a fraction where rows were shared between branches.

    >>> count_text(1200), count_text(2.25), count_text(0.02)
    ('1,200', '2.2', '0.02')
    """
    if (whole := int(count)) == count:
        return str(whole) if whole < 1000 else f"{whole:,}"
    return f"{count:,.1f}".removesuffix(".0") if count >= 0.1 else f"{count:.1g}"


def measure(number: float, digits: int = 3) -> str:
    """Write a mean, with its trailing zeros so that a column of them reads evenly.

    >>> measure(1.5), measure(152.133), measure(0)
    ('1.50', '152', '0')
    """
    short = rounded(number, digits)
    if not 1e-4 <= abs(short) < 10 ** (digits - 1):
        return grouped(short)
    return f"{short:#,.{digits}g}".removesuffix(".")
