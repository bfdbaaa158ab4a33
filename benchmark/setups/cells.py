"""What a table's cell or a DICOM field means. Each parser raises ValueError with the cause."""

import math
import re

from benchmark.contracts.dataset import NEGATIVE, POSITIVE, UNCERTAIN
from benchmark.setups.tables import fold


def _words(meanings: dict) -> dict:
    return {word: meaning for meaning, words in meanings.items() for word in words.split(",")}


NOTHING = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "?", "unknown"))
_LABELS = _words({POSITIVE: "yes,y,true,t,positive,pos,present", NEGATIVE: "no,n,false,f,negative,neg,absent"})
_LABELS |= _words({UNCERTAIN: "u,uncertain"})
_SPLITS = _words({"train": "train,training", "val": "val,valid,validate,validation,dev", "test": "test,testing"})
_SEXES = _words({"M": "m,male,man", "F": "f,female,femal,woman"})
_VIEWS = _words(
    {
        "PA": "pa,p-a,p.a.,posteroanterior,postero-anterior",
        "AP": "ap,a-p,a.p.,anteroposterior,antero-posterior",
        "frontal": "frontal,front",
        "lateral": "lateral,lat,ll,rl",
    }
)
_PER_YEAR = {"y": 1, "m": 12, "w": 52.18, "d": 365.25}


def parse_label(text: str) -> float:
    word = fold(text)
    if word in NOTHING:
        return math.nan
    if word in _LABELS:
        return _LABELS[word]
    if number := re.fullmatch(r"([+-]?[01])(?:[.,]0*)?(?:e[+-]?0+)?", word.replace("−", "-")):
        return float(int(number[1]))
    raise ValueError("is not a label. Use 1 or yes, 0 or no, -1 for uncertain, or leave it empty")


def parse_id(text: str) -> str:
    """As typed, but for what becomes of a whole number that was once stored as a decimal one."""
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", text):
        raise ValueError("is an id that a spreadsheet has rounded. Store the column as text")
    if text.casefold() in NOTHING or re.fullmatch(r"#[A-Z/0]+[!?]", text):
        return ""
    whole = re.fullmatch(r"(\d+)[.,]0+", text)
    return whole[1] if whole else text


def parse_split(text: str) -> str:
    if fold(text) not in _SPLITS:
        raise ValueError("is not a split. Use train, val or test")
    return _SPLITS[fold(text)]


def parse_sex(text: str) -> str:
    """F, M, or empty for anything else."""
    return _SEXES.get(fold(text), "")


def parse_view(text: str) -> str:
    """PA, AP, frontal, lateral, or empty for anything else. Words such as "AP erect" count."""
    named = {_VIEWS[word] for word in re.split(r"[\s/,()]+", fold(text)) if word in _VIEWS}
    if named & {"PA", "AP"}:
        named.discard("frontal")
    return named.pop() if len(named) == 1 else ""


def parse_age(text: str) -> float:
    """Years, from forms such as 35, 35,5, 040Y, 16 months and 90+."""
    word = fold(text)
    if word in NOTHING or word == "-":
        return math.nan
    match = re.fullmatch(r">?=? ?(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)\+? ?([ymwd]?)[a-z]*", word)
    if not match:
        raise ValueError("is not an age")
    years = float(match[1].replace(",", ".")) / _PER_YEAR[match[2] or "y"]
    return years if years <= 130 else math.nan  # registers write 999, and NIH has ages over 400
