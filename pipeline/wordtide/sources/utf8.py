"""Reading and writing one letter of UTF-8, from numba kernels."""

from wordtide.sources.simd import Bytes, inlined


@inlined
def size_of(point: int) -> int:
    return 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)


@inlined
def letter_at(text: Bytes, at: int, end: int) -> tuple[int, int]:
    """A code point and its size in bytes; the size is 0 if the bytes are not UTF-8."""
    lead = int(text[at])
    if lead < 0x80:
        return lead, 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    if not 0xC0 <= lead < 0xF8 or at + size > end:
        return 0, 0
    point = lead & (0x7F >> size)
    for following in range(at + 1, at + size):
        if text[following] & 0xC0 != 0x80:
            return 0, 0
        point = point << 6 | text[following] & 0x3F
    if size_of(point) != size or 0xD800 <= point < 0xE000 or point > 0x10FFFF:
        return 0, 0
    return point, size


@inlined
def put_letter(point: int, text: Bytes, at: int) -> int:
    """Write a code point to `text[at:]`; return its end."""
    size = size_of(point)
    for place in range(size - 1, 0, -1):
        text[at + place] = 0x80 | point & 0x3F
        point >>= 6
    text[at] = point if size == 1 else (0xF00 >> size) & 0xFF | point
    return at + size
