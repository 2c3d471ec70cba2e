"""Draws where a delivery's CPU time goes."""

from collections.abc import Mapping

ROW, LABELS, BARS = 26, 110, 440


def draw(microseconds: Mapping[str, float]) -> str:
    """An SVG bar chart, with the baseline in grey."""
    rows = sorted(microseconds.items(), key=lambda row: -row[1])
    scale = BARS / rows[0][1]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LABELS + BARS + 70}"'
        f' height="{ROW * (len(rows) + 1) + 16}" font-family="sans-serif" font-size="14">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="22" font-weight="bold">CPU time for one delivery</text>',
    ]
    for number, (name, used) in enumerate(rows, 1):
        top, width = number * ROW + 10, used * scale
        colour = "#8b949e" if name == "baseline" else "#2f6feb"
        parts += [
            f'<text x="{LABELS - 8}" y="{top + 14}" text-anchor="end">{name}</text>',
            f'<rect x="{LABELS}" y="{top}" width="{width:.0f}" height="18" fill="{colour}"/>',
            f'<text x="{LABELS + width + 6:.0f}" y="{top + 14}">{used:.0f} µs</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
