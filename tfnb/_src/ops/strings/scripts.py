"""The writing system of each code point, by the numbers that ICU gives them."""

import functools

import torch

from tfnb._src.core.op_def import op
from tfnb._src.core.signature import Int32
from tfnb._src.ops.strings.elements import elementwise

# The ISO 15924 code for each of ICU's numbers. A dash is a number that no character has.
_SCRIPTS = """
    Zyyy Zinh Arab Armn Beng Bopo Cher Copt Cyrl Dsrt Deva Ethi Geor Goth Grek Gujr Guru Hani
    Hang Hebr Hira Knda Kana Khmr Laoo Latn Mlym Mong Mymr Ogam Ital Orya Runr Sinh Syrc Taml
    Telu Thaa Thai Tibt Cans Yiii Tglg Hano Buhd Tagb Brai Cprt Limb Linb Osma Shaw Tale Ugar -
    Bugi Glag Khar Sylo Talu Tfng Xpeo Bali Batk - Brah Cham - - - - Egyp - - - Hmng Hung - Java
    Kali - - Lepc Lina Mand - Mero Nkoo Orkh Perm Phag Phnx Plrd - - - - - - Vaii - Xsux - Zzzz
    Cari - Lana Lyci Lydi Olck Rjng Saur Sgnw Sund - Mtei Armi Avst Cakm - Kthi Mani Phli Phlp -
    Prti Samr Tavt - - Bamu Lisu - Sarb Bass Dupl Elba Gran - - Mend Merc Narb Nbat Palm Sind
    Wara - - Mroo Nshu Shrd Sora Takr Tang - Hluw Khoj Tirh Aghb Mahj Ahom Hatr Modi Mult Pauc
    Sidd Adlm Bhks Marc Newa Osge - - - Gonm Soyo Zanb Dogr Gong Maka Medf Rohg Sogd Sogo Elym
    Hmnp Nand Wcho Chrs Diak Kits Yezi
"""


@functools.cache
def _ranges() -> tuple[torch.Tensor, torch.Tensor]:
    """The first code point of each range, and its script's number: -1 outside of Unicode."""
    from fontTools.unicodedata import Scripts  # slow to import, and seldom needed

    numbers = {code: number for number, code in enumerate(_SCRIPTS.split())}
    scripts = [numbers.get(code, numbers["Zzzz"]) for code in Scripts.VALUES]
    starts = torch.tensor([*Scripts.RANGES, 0x110000], dtype=torch.int32)
    return starts, torch.tensor([-1, *scripts, -1], dtype=torch.int32)


@elementwise
@op(host_only=True)
def UnicodeScript(input: Int32) -> Int32:
    """The script of each code point: 25 for Latin, 17 for Han, 0 for what many share."""
    starts, scripts = _ranges()
    return scripts[torch.bucketize(input.contiguous(), starts, right=True)]
